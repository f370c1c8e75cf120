#include "analysis/startup.h"

#include <math.h>

#define OLDEST_YOUNG_JVM 120.0
/* Start-up goes on while this many classes come within that many seconds. */
#define STEP_CLASSES 100.0
#define STEP_SECONDS 3.0

static struct startup_totals totals_of(const struct frame *frame)
{
    return (struct startup_totals){
        .uptime = frame->uptime,
        .classes = frame_number(frame, "class.loaded"),
        .class_time = frame_number(frame, "class.load.time"),
        .verification = frame_number(frame, "class.verify.time"),
        .initialisers = frame_number(frame, "class.init.time"),
        .jars = frame_number(frame, "jar.opened"),
        .jar_time = frame_number(frame, "jar.open.time"),
        .jit_time = frame_number(frame, "jit.time"),
    };
}

void startup_add(struct startup *startup, const struct frame *frame)
{
    if (startup->over) {
        return;
    }
    if (!startup->known && !(frame->uptime < OLDEST_YOUNG_JVM)) {
        startup->over = true;
        return;
    }
    const struct startup_totals now = totals_of(frame);
    if (isnan(now.classes) || isnan(now.class_time)) {
        return;
    }
    const bool many_classes = now.classes - startup->step_classes >= STEP_CLASSES;
    /* One slow initialiser holds start-up as well as many classes do. */
    const bool much_time = now.class_time - startup->totals.class_time >=
                           fmax(0.1, (now.uptime - startup->step_at) / 2);
    if (!startup->known || many_classes || much_time) {
        startup->watched = startup->known;
        startup->known = true;
        startup->totals = now;
        startup->step_at = now.uptime;
        startup->step_classes = now.classes;
    }
    startup->over = now.uptime - startup->step_at > STEP_SECONDS;
}

struct startup_part startup_part(const struct startup *startup, size_t index)
{
    const struct startup_totals *totals = &startup->totals;
    const double loading =
        totals->class_time - fmax(totals->verification, 0) - fmax(totals->initialisers, 0);
    const struct startup_part parts[STARTUP_PARTS] = {
        {"class_loading", "class loading", round_to_microseconds(fmax(loading, 0))},
        {"verification", "verification", totals->verification},
        {"initialisers", "static initialisers", totals->initialisers},
        {"jar_opening", "jar opening", totals->jar_time},
        {"jit", "JIT", totals->jit_time},
    };
    return parts[index];
}
