/* The processes that can be watched, printed once. */
#include "base/units.h"
#include "cli/command.h"
#include "export/json.h"
#include "host/discovery.h"

#include <string.h>

enum format { FORMAT_TEXT, FORMAT_JSON };

static const struct option_spec option_format = {
    .name = "format",
    .value = "text|json",
    .help = "a table (the default), or an array of objects"};

static const char *or_unknown(const char *text)
{
    return text[0] != '\0' ? text : "n/a";
}

enum { LEAST_WIDTH = 10 };

static int widest(int width, const char *text)
{
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static void add_text(struct buffer *out, const struct candidates *found)
{
    /* What tells processes apart comes first, where a narrow terminal shows it. */
    static const char row[] = "%7s  %-*s %-*s %-*s %-*s %-10s %8s %9s %9s %9s  %s\n";
    int instance_width = LEAST_WIDTH;
    int ports_width = LEAST_WIDTH;
    int user_width = LEAST_WIDTH;
    int version_width = LEAST_WIDTH;
    for (size_t i = 0; i < found->count; i++) {
        instance_width = widest(instance_width, aliases_instance(&found->items[i].aliases));
        ports_width = widest(ports_width, ports_format(&found->items[i].ports).text);
        user_width = widest(user_width, found->items[i].user);
        version_width = widest(version_width, found->items[i].version);
    }
    buffer_printf(out, row, "PID", instance_width, "INSTANCE", ports_width, "PORTS", user_width,
                  "USER", version_width, "JDK", "COLLECTOR", "UPTIME", "HEAP", "MAX", "RSS",
                  "NAME");
    for (size_t i = 0; i < found->count; i++) {
        const struct candidate *item = &found->items[i];
        buffer_printf(out, row, unit_format(item->pid, UNIT_NONE).text, instance_width,
                      or_unknown(aliases_instance(&item->aliases)), ports_width,
                      or_unknown(ports_format(&item->ports).text), user_width, item->user,
                      version_width, or_unknown(item->version), or_unknown(item->collector),
                      unit_format(item->uptime, UNIT_SECONDS).text,
                      unit_format(item->heap_used, UNIT_BYTES).text,
                      unit_format(item->heap_max, UNIT_BYTES).text,
                      unit_format(item->rss, UNIT_BYTES).text, item->name);
        if (item->problem.cause[0] != '\0') {
            buffer_printf(out, "%9s%s%s\n", "", item->readable ? "read from its memory: " : "",
                          error_line(&item->problem).text);
        }
    }
    if (found->count == 0) {
        buffer_add_text(out, "No JVM is running here. 'heaptop demo' starts one.\n");
    }
}

static void add_json_aliases(struct buffer *out, const struct candidate *item)
{
    json_put_filled_text(out, "instance", aliases_instance(&item->aliases));
    for (enum alias i = 0; i < ALIAS_LIMIT; i++) {
        json_put_filled_text(out, aliases_keys[i], item->aliases.names[i]);
    }
    json_open_array(out, "ports");
    for (size_t i = 0; i < item->ports.count; i++) {
        json_put_integer(out, NULL, item->ports.numbers[i]);
    }
    json_close_array(out);
}

static void add_json(struct buffer *out, const struct candidates *found)
{
    json_open_array(out, NULL);
    for (size_t i = 0; i < found->count; i++) {
        const struct candidate *item = &found->items[i];
        json_open_object(out, NULL);
        json_put_integer(out, "pid", item->pid);
        json_put_text(out, "name", item->name);
        add_json_aliases(out, item);
        json_put_text(out, "user", item->user);
        json_put_filled_text(out, "version", item->version);
        json_put_filled_text(out, "collector", item->collector);
        json_put_number(out, "uptime", item->uptime);
        json_put_number(out, "heap_used", item->heap_used);
        json_put_number(out, "heap_max", item->heap_max);
        json_put_number(out, "rss", item->rss);
        json_put_bool(out, "readable", item->readable);
        json_put_filled_text(out, "problem", item->problem.cause);
        json_put_filled_text(out, "remedy", item->problem.remedy);
        json_close_object(out);
    }
    json_close_array(out);
    buffer_add_byte(out, '\n');
}

static enum status print(enum format format, struct error *err)
{
    struct candidates found = {0};
    struct buffer out = {0};
    discovery_scan(&found);
    (format == FORMAT_JSON ? add_json : add_text)(&out, &found);
    enum status status = STATUS_DONE;
    command_flush(&out, &status, err);
    buffer_free(&out);
    candidates_free(&found);
    return status;
}

enum status list_print(struct error *err)
{
    return print(FORMAT_TEXT, err);
}

static int run(const struct arguments *arguments, struct error *err)
{
    size_t format = FORMAT_TEXT;
    if (!arguments_choice(arguments, &option_format, &format, err)) {
        return STATUS_USAGE;
    }
    return (int)print((enum format)format, err);
}

const struct command list_command = {
    .name = "list",
    .operands = "",
    .summary = "list the processes that can be watched",
    .options = (const struct option_spec *const[]){&option_format, NULL},
    .run = run,
};
