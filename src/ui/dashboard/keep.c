/* The keys that keep something: a recording, and a named mark. */
#include "ui/dashboard/state.h"

#include "ui/dashboard/state_file.h"

static bool start_recording(struct dashboard *dashboard, struct error *err)
{
    const struct session_status status = session_status(dashboard->session);
    if (status.origin == ORIGIN_RECORDING) {
        return error_set(err, "this is a recording already: %s", status.name);
    }
    const char *name = frame_text(session_frame(dashboard->session), "process.name");
    return state_file_path(name != NULL ? name : "recording", "heaptop", dashboard->recording,
                           sizeof dashboard->recording, err) &&
           session_start_recording(dashboard->session, dashboard->recording, err);
}

void keep_finish(struct dashboard *dashboard)
{
    struct error err;
    if (dashboard->recording[0] == '\0') {
        return;
    }
    if (session_stop_recording(dashboard->session, &err)) {
        notices_say(dashboard->notices, "recorded to %s", dashboard->recording);
    } else {
        notices_complain(dashboard->notices, &err);
        console_remember(dashboard->console, "%s", error_line(&err).text);
    }
    console_remember(dashboard->console, "recorded to %s", dashboard->recording);
    dashboard->recording[0] = '\0';
}

void keep_recording(struct dashboard *dashboard, int direction)
{
    struct error err;
    (void)direction;
    if (dashboard->recording[0] != '\0') {
        keep_finish(dashboard);
        return;
    }
    if (!start_recording(dashboard, &err)) {
        dashboard->recording[0] = '\0';
        notices_complain(dashboard->notices, &err);
    } else if (session_status(dashboard->session).growing) {
        notices_say(dashboard->notices, "recording, with the history so far, to %s",
                    dashboard->recording);
    } else {
        keep_finish(dashboard);
    }
}

static void accept_mark(struct dashboard *dashboard, const char *text)
{
    const char *name = text[0] != '\0' ? text : "mark";
    struct error err;
    if (session_mark(dashboard->session, name, &err)) {
        notices_say(dashboard->notices, "marked the newest frame: %s", name);
    } else {
        notices_complain(dashboard->notices, &err);
    }
}

void keep_mark(struct dashboard *dashboard, int direction)
{
    static const struct prompt prompt = {.label = "Name of the mark", .accept = accept_mark};
    (void)direction;
    if (session_status(dashboard->session).growing) {
        prompt_open(dashboard, &prompt, "");
    } else {
        notices_say(dashboard->notices, "a mark needs a target that is still running");
    }
}
