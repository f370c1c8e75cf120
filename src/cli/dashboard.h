/* The commands that fill the terminal. */
#pragma once

#include "base/embedded.h"
#include "cli/command.h"
#include "cli/settings.h"
#include "cli/snapshot.h"

/* For the option list of each of them. */
#define SCREEN_OPTIONS &view_option, &theme_option, &ascii_option, &config_option

extern const struct command dashboard_command;
extern const struct command replay_command;
extern const struct command demo_command;

/* What to show, where that is not simply the command line's TARGET. */
struct showing {
    bool files_only;
    bool stays_on_target;                  /* there is no way on to the process list */
    const struct embedded_file *recording; /* in place of a TARGET; only for a terminal */
    double span;                           /* of the charts at the start; 0 for the config's */
    uint32_t requests;                     /* of the sources, besides those of the command line */
    const char *notice;                    /* shown at the start; may be NULL */
};

/* Runs the dashboard, or prints once what it would show when there is no terminal to run in. */
int command_show_dashboard(const struct arguments *arguments, const struct showing *showing,
                           struct error *err);
