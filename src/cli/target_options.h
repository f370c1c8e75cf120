/* The options that say how a target is watched. */
#pragma once

#include "cli/arguments.h"
#include "session/session.h"

extern const struct option_spec option_interval;
extern const struct option_spec option_duration;
extern const struct option_spec option_count;
extern const struct option_spec option_no_memory;
extern const struct option_spec option_attach;
extern const struct option_spec option_count_pacing;
extern const struct option_spec option_stacks;
extern const struct option_spec option_agent;
extern const struct option_spec option_agent_interval;
extern const struct option_spec option_barriers;
extern const struct option_spec option_show_secrets;
extern const struct option_spec option_any;

/* For the option list of every command that takes a TARGET. --duration and --count are extra. */
#define TARGET_OPTIONS                                                                             \
    &option_interval, &option_no_memory, &option_attach, &option_count_pacing, &option_stacks,     \
        &option_agent, &option_agent_interval, &option_barriers, &option_show_secrets, &option_any

/* Lays the shared flags over `options`. For a command that opens its sessions by itself. */
bool target_read_options(const struct arguments *arguments, struct session_options *options,
                         struct error *err);
