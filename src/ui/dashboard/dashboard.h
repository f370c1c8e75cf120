/* The full-screen view of one session: draws it, and turns keys and clicks into actions. */
#pragma once

#include "ui/dashboard/console.h"

struct dashboard;

/* What it shows, and where the user can go from it. */
enum dashboard_place {
    PLACE_TARGET,
    PLACE_TARGET_UNDER_LIST,
    PLACE_TARGET_FROM_LIST, /* so Esc leads back there */
    PLACE_LIST,             /* of processes */
    PLACE_LIST_OVER_TARGET,
};

enum dashboard_exit {
    DASHBOARD_STAYS,
    DASHBOARD_QUIT,
    DASHBOARD_SWITCHES, /* from the target to the list, or back */
    DASHBOARD_CHOSE,    /* a process in the list */
};

/* The session has been started, or is fed. */
struct dashboard *dashboard_new(struct console *console, struct session *session, const char *view);
/* Finishes a recording that a key began, and says where it is. `dashboard` may be NULL. */
void dashboard_free(struct dashboard *dashboard);

/* Until the user leaves. It may be run again, and carries on where it was. */
enum dashboard_exit dashboard_run(struct dashboard *dashboard, enum dashboard_place place);
/* After DASHBOARD_CHOSE. */
pid_t dashboard_choice(const struct dashboard *dashboard);
