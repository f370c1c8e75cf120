#include "analysis/findings/detector.h"

#define LEAST_SECONDS 1.0
#define WARNING_SECONDS 3.0
/* Tomcat spends about 40% of its start on classes, which on a busy host is over 3 s. */
#define MOST_OF_IT 0.5

static void advise(const struct analysis *analysis, struct finding *finding)
{
    const struct startup_totals *totals = &analysis->startup.totals;
    const double quarter = totals->class_time / 4;
    finding_advise(finding, analysis, ADVICE_CLASS_SHARING);
    if (totals->initialisers >= quarter) {
        finding_say(&finding->advice, "Move slow work out of static initialisers.");
    }
    if (totals->jar_time >= quarter) {
        finding_say(&finding->advice, "Put fewer jars on the class path, on a local disk.");
    }
    if (totals->jit_time >= totals->uptime / 2) {
        finding_advise(finding, analysis, ADVICE_SHORT_LIVED);
    }
}

bool detect_slow_start(const struct analysis *analysis, struct finding *finding)
{
    const struct startup *startup = &analysis->startup;
    const struct startup_totals *totals = &startup->totals;
    const double seconds = totals->class_time + fmax(totals->jar_time, 0);
    if (!startup->watched || !(seconds >= LEAST_SECONDS)) {
        return false;
    }
    struct top_contributors parts = {0};
    for (size_t i = 0; i < STARTUP_PARTS; i++) {
        const struct startup_part part = startup_part(startup, i);
        top_contributors_add(&parts, part.label, part.seconds);
        finding_figure(finding, part.key, part.seconds);
    }
    finding_figure(finding, "duration", totals->uptime);
    finding_blame(finding, "parts", UNIT_SECONDS, &parts);
    finding->at = finding->to = totals->uptime;
    finding->cost = fmin(seconds, totals->uptime) / fmax(analysis->end, LEAST_SECONDS);
    finding_warn_if(finding, seconds >= WARNING_SECONDS && seconds >= MOST_OF_IT * totals->uptime);
    finding_title(finding, "Start-up %s %s, with %s spent on %s classes",
                  startup->over || analysis->exited ? "took" : "has taken", AS_TIME(totals->uptime),
                  AS_TIME(seconds), AS_COUNT(totals->classes));
    finding_say(&finding->measured, "The parts are the JVM's own timers, summed over threads. The "
                                    "JIT runs beside the application, on threads of its own.");
    finding_say(&finding->inferred,
                "Start-up is taken to end when classes stop being loaded in numbers.");
    finding_culprit(finding, "%s, %s", parts.items[0].name, AS_TIME(parts.items[0].amount));
    advise(analysis, finding);
    return true;
}
