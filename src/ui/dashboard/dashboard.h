/* The full-screen view of one session: draws it, and turns keys and clicks into actions. */
#pragma once

#include "ui/dashboard/console.h"

struct dashboard;

enum dashboard_exit { DASHBOARD_STAYS, DASHBOARD_QUIT, DASHBOARD_TO_PROCESSES };

/* The session has been started. `lists_processes`: the caller can show the process list. */
struct dashboard *dashboard_new(struct console *console, struct session *session, const char *view,
                                bool lists_processes);
/* Finishes a recording that a key began, and says where it is. `dashboard` may be NULL. */
void dashboard_free(struct dashboard *dashboard);

/* Until the user leaves. It may be run again, and carries on where it was. */
enum dashboard_exit dashboard_run(struct dashboard *dashboard);
