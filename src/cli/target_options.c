#include "cli/target_options.h"

#include "base/agent_format.h"
#include "cli/settings.h"
#include "source/jvm/agent/agent_launch.h"
#include "source/jvm/sources.h"

#define SHORTEST_INTERVAL 0.001

const struct option_spec option_interval = {"interval", 0, "D",
                                            "time between samples (default 100ms)"};
const struct option_spec option_duration = {"duration", 0, "D", "stop after this long"};
const struct option_spec option_count = {"count", 0, "N", "stop after N frames"};
const struct option_spec option_no_memory = {"no-memory", 0, NULL, "do not read the JVM's memory"};
const struct option_spec option_attach = {"attach", 0, NULL,
                                          "also send diagnostic commands, undone on exit"};
const struct option_spec option_count_pacing = {"count-pacing", 0, NULL,
                                                "count pacing exactly, by a hardware watchpoint"};
const struct option_spec option_stacks = {"stacks", 0, NULL,
                                          "read all threads' stacks each second"};
const struct option_spec option_agent = {
    "agent", 0, NULL, "sample allocations; slows virtual threads until the JVM ends"};
const struct option_spec option_agent_interval = {
    "agent-interval", 0, "SIZE", "mean bytes between the agent's samples (default 2MiB)"};
const struct option_spec option_barriers = {"barriers", 0, NULL, BARRIERS_SUMMARY};
const struct option_spec option_show_secrets = {"show-secrets", 0, NULL,
                                                "do not mask passwords, tokens and keys"};
const struct option_spec option_any = {"any", 0, NULL, "watch a process even if it is no JVM"};

static bool read_times(const struct arguments *arguments, struct session_options *options,
                       struct error *err)
{
    if (!arguments_duration(arguments, &option_interval, &options->interval, err) ||
        !arguments_duration(arguments, &option_duration, &options->duration, err) ||
        !arguments_count(arguments, &option_count, &options->count, err)) {
        return false;
    }
    if (arguments_has(arguments, &option_interval) && options->interval < SHORTEST_INTERVAL) {
        return error_set(err, "--interval must be at least 1ms");
    }
    if (arguments_has(arguments, &option_duration) && options->duration <= 0) {
        error_set(err, "--duration must be above 0");
        return error_advise(err, "leave it out for no limit");
    }
    return true;
}

static bool read_agent_options(const struct arguments *arguments, struct source_options *source,
                               struct error *err)
{
    source->requests |= arguments_has(arguments, &option_agent) ? REQUEST_AGENT : 0;
    source->requests |= arguments_has(arguments, &option_barriers) ? REQUEST_BARRIERS : 0;
    if (arguments_has(arguments, &option_barriers) &&
        !agent_launch_is_possible(arguments->launch)) {
        error_set(err, "--barriers works only on a JVM that heaptop starts itself, with no script");
        return error_advise(err, "end the command line with '-- java ...'");
    }
    const char *interval = arguments_text(arguments, &option_agent_interval);
    double bytes = 0;
    if (interval != NULL && (!unit_parse_size(interval, &bytes, err) ||
                             bytes < AGENT_LEAST_INTERVAL || bytes > AGENT_GREATEST_INTERVAL)) {
        return error_set(err, "--agent-interval takes a size from 1KiB to 1GiB, not '%s'",
                         interval);
    }
    source->agent_interval = (uint32_t)bytes;
    return true;
}

bool target_read_options(const struct arguments *arguments, struct session_options *options,
                         struct error *err)
{
    struct source_options *source = &options->source;
    source->requests |= REQUEST_READ_MEMORY;
    if (arguments_has(arguments, &option_no_memory)) {
        source->requests &= ~(uint32_t)REQUEST_READ_MEMORY;
    }
    source->requests |= arguments_has(arguments, &option_attach) ? REQUEST_ATTACH : 0;
    source->requests |= arguments_has(arguments, &option_count_pacing) ? REQUEST_COUNT_PACING : 0;
    source->requests |= arguments_has(arguments, &option_stacks) ? REQUEST_STACKS : 0;
    source->show_secrets |= arguments_has(arguments, &option_show_secrets);
    const char *view = arguments_text(arguments, &view_option);
    source->any_process |=
        arguments_has(arguments, &option_any) || (view != NULL && text_equals(view, "native"));
    if (arguments_has(arguments, &option_no_memory) &&
        arguments_has(arguments, &option_count_pacing)) {
        error_set(err, "--count-pacing has to read the JVM's memory");
        return error_advise(err, "leave out --no-memory");
    }
    return read_agent_options(arguments, source, err) && read_times(arguments, options, err);
}
