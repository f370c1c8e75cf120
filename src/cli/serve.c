#include "base/stop.h"
#include "cli/command.h"
#include "cli/target_options.h"
#include "export/metrics.h"
#include "export/server.h"
#include "host/host.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_ADDRESS "127.0.0.1:9464"

static const struct option_spec option_listen = {
    .name = "listen", .value = "ADDRESS", .help = "where to listen (default " DEFAULT_ADDRESS ")"};
static const struct option_spec option_period = {
    .name = "interval", .value = "D", .help = "time between samples (default 2s)"};
static const struct option_spec option_show_names = {
    .name = "show-names", .help = "also publish names that /proc hides from other users"};

static void publish_round(const struct host_round *round, void *context)
{
    static const struct family_spec counts = {"processes", UNIT_COUNT, KIND_GAUGE,
                                              "processes found, by whether heaptop can read them"};
    struct exposition *exposition = exposition_new();
    const size_t found = frame_table(round->frame, "processes")->row_count;
    exposition_add(exposition, &counts, ",readable=\"true\"", (double)round->process_count, 0);
    exposition_add(exposition, &counts, ",readable=\"false\"",
                   (double)(found - round->process_count), 0);
    for (size_t i = 0; i < round->process_count; i++) {
        metrics_add_frame(exposition, round->processes[i], false);
    }
    server_publish(context, exposition);
}

static enum status serve(const struct listen_address *address,
                         const struct session_options *options, struct error *err)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    signal(SIGPIPE, SIG_IGN);
    struct server *server = server_start(address, err);
    struct host *host = server != NULL ? host_start(options, publish_round, server, err) : NULL;
    if (host != NULL) {
        char line[ERROR_PART_SIZE];
        snprintf(line, sizeof line, "serving %s\n", server_url(server));
        stop_write(STDOUT_FILENO, line, strlen(line));
        int received = 0;
        sigwait(&stops, &received);
        host_stop(host);
    }
    if (server != NULL) {
        server_stop(server);
    }
    return host != NULL ? STATUS_DONE : STATUS_UNREADABLE;
}

static int run(const struct arguments *arguments, struct error *err)
{
    const char *text = arguments_text(arguments, &option_listen);
    struct listen_address address;
    struct session_options options = {0};
    if (!listen_address_parse(text != NULL ? text : DEFAULT_ADDRESS, &address, err) ||
        !arguments_duration(arguments, &option_period, &options.interval, err) ||
        !target_read_options(arguments, &options, err)) {
        return STATUS_USAGE;
    }
    /* Any user of the host can scrape it. */
    if (!arguments_has(arguments, &option_show_names)) {
        options.source.requests |= REQUEST_PUBLIC_NAMES;
    }
    return (int)serve(&address, &options, err);
}

const struct command serve_command = {
    .name = "serve",
    .operands = "",
    .summary = "serve /metrics for every process on the host",
    .options = (const struct option_spec *const[]){&option_listen, &option_period,
                                                   &option_no_memory, &option_show_names, NULL},
    .run = run,
};
