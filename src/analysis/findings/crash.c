/* A process that did not end of its own will. The kernel's OOM killer is memory-limit's. */
#include "analysis/findings/detector.h"

bool detect_crash(const struct analysis *analysis, struct finding *finding)
{
    const char *report = analysis_identity(analysis, IDENTITY_CRASH);
    const struct event *exit = &analysis->exit;
    const bool has_crashed = report[0] != '\0' || event_is_fatal_signal(exit);
    if (!analysis->exited || !has_crashed) {
        return false;
    }
    finding->severity = FINDING_WARNING;
    finding->from = finding->at = finding->to = exit->start;
    finding_foresee(finding, 0);
    finding_culprit(finding, "%s", report[0] != '\0' ? report : exit->cause);
    finding_title(finding, "The process crashed: %s", finding->culprit);
    finding_say(&finding->measured, "%s",
                report[0] != '\0' ? "The JVM wrote a crash report as it ended."
                                  : "It was ended by a signal that stands for a fault.");
    finding_say(&finding->inferred,
                "Java code alone cannot do that: suspect native code, Unsafe, a lack "
                "of memory outside the heap, or the JVM itself.");
    finding_say(&finding->advice,
                "Read its hs_err_pid%d.log, which is usually in its working directory.",
                analysis->pid);
    return true;
}
