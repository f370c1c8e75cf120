/* Whatever does more to the target than read it is asked for twice: by its key, and by "y". */
#include "base/clock.h"
#include "ui/dashboard/state.h"

#include "base/memory.h"
#include "source/jvm/sources.h"
#include "ui/dashboard/overlay.h"

#include <math.h>

/* The question is drawn once the keys have rested this long, so that no run of text answers it. */
#define QUIET_SECONDS 0.25

struct consent {
    enum action action;
    enum request request;
    const char *name;
    const char *title;
    const char *explanation; /* what it does to the target, and what that brings */
};

static const struct consent consents[] = {
    {
        ACTION_ATTACH,
        REQUEST_ATTACH,
        "attach",
        "Attach to this JVM?",
        "Attaching may send the JVM one SIGQUIT, which opens its attach socket, and turns on GC "
        "logging to a file of heaptop's own. That gives exact pauses, pacing and stalls. The same "
        "key, or quitting, turns the logging off again.",
    },
    {
        ACTION_AGENT,
        REQUEST_AGENT,
        "the agent",
        "Load the agent into this JVM?",
        "This attaches to the JVM and loads a small library, which samples what is allocated and "
        "where. JDK 21 and later print a warning on their console. The same key, or quitting, "
        "stops the sampling. Until the JVM ends, the library stays, idle, and each switch of a "
        "virtual thread takes about 0.1 microseconds longer, up to 75% more.",
    },
    {
        ACTION_NMT_DETAIL,
        REQUEST_NMT_DETAIL,
        "NMT detail",
        "Ask for NMT's detail? It can pause the JVM.",
        "While the JVM writes this report it holds up any safepoint, so the program may stop for "
        "100 to 300 ms. Asking may also send it one SIGQUIT, which opens its attach socket. It is "
        "asked once. The JVM must have been started with " NMT_DETAIL_FLAG ". The "
        "Native view then shows its regions and call sites, until the same key puts them away.",
    },
    {
        ACTION_HOLDERS,
        REQUEST_HOLDERS,
        "the trace",
        "Trace who holds the heap?",
        "This only reads the JVM's memory, and never stops it. It runs at low priority, for up to "
        "a second for each million objects, and once more if the heap then grows. The same key "
        "cancels it, or puts the result away.",
    },
};

static void request(struct dashboard *dashboard, const struct consent *consent, bool wanted)
{
    struct error err;
    if (session_request(dashboard->session, consent->request, wanted, &err)) {
        notices_say(dashboard->notices, "turning %s %s", consent->name, wanted ? "on" : "off");
    } else {
        notices_complain(dashboard->notices, &err);
    }
}

void consent_ask(struct dashboard *dashboard, enum action action)
{
    const struct session_status status = session_status(dashboard->session);
    for (const struct consent *consent = consents; consent < consents + COUNT_OF(consents);
         consent++) {
        if (consent->action != action) {
            continue;
        }
        if (status.origin != ORIGIN_PROCESS || !status.growing || shows_list(dashboard)) {
            notices_say(dashboard->notices, "%s needs a running process", consent->name);
        } else if ((session_requests(dashboard->session) & consent->request) != 0) {
            request(dashboard, consent, false);
        } else {
            dashboard->question = consent;
            dashboard->question_due = clock_monotonic() + QUIET_SECONDS;
        }
    }
}

void consent_answer(struct dashboard *dashboard, uint32_t key)
{
    const bool agrees = key == 'y' || key == 'Y';
    if (agrees && isfinite(dashboard->question_due)) {
        dashboard->question_due = clock_monotonic() + QUIET_SECONDS;
        return;
    }
    if (agrees && !terminal_has_shown(dashboard->console->terminal)) {
        return;
    }
    if (agrees) {
        request(dashboard, dashboard->question, true);
    } else {
        notices_say(dashboard->notices, "%s stays off", dashboard->question->name);
    }
    dashboard->question = NULL;
}

double consent_timeout(const struct dashboard *dashboard)
{
    return dashboard->question != NULL ? dashboard->question_due - clock_monotonic()
                                       : (double)INFINITY;
}

void consent_show(struct dashboard *dashboard, struct canvas *canvas)
{
    const struct consent *question = dashboard->question;
    const bool is_new = consent_timeout(dashboard) <= 0;
    if (is_new) {
        dashboard->question_due = INFINITY;
    }
    if (question != NULL && isinf(dashboard->question_due)) {
        char text[1024];
        const double need =
            jvm_trace_need(frame_number(session_frame(dashboard->session), "heap.used"));
        const int length = snprintf(text, sizeof text, "%s", question->explanation);
        if (question->request == REQUEST_HOLDERS && !isnan(need)) {
            snprintf(text + length, sizeof text - (size_t)length,
                     " Meanwhile heaptop takes up to %s more memory.",
                     unit_format(need, UNIT_BYTES).text);
        }
        overlay_question(canvas, question->title, text);
    }
    (is_new ? terminal_show_first : terminal_show)(dashboard->console->terminal);
}
