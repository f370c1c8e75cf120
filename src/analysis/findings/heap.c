#include "analysis/findings/heap.h"

/* After this share of the growth, what a trace found is only a lower bound. */
#define OUTDATED 0.1

void finding_blame_what_stays(const struct analysis *analysis, const struct holder *holder,
                              const struct traced_heap *trace, double least, bool has_grown,
                              struct finding *finding)
{
    const struct suspects *suspects = &analysis->suspects;
    const struct top_contributors grown = suspects_growth(&suspects->classes, "");
    const struct top_contributors *classes = has_grown ? &grown : &suspects->classes.last;
    const bool has_site = suspects->live_site.amount >= HELD_SHARE * least;
    finding_blame(finding, "classes", UNIT_BYTES, classes);
    if (holder != NULL) {
        const bool is_outdated =
            has_grown && finding->to - trace->at > OUTDATED * (finding->to - finding->from);
        finding_culprit(finding, "%s holds %s%s of %s", holder->name, is_outdated ? "over " : "",
                        AS_SIZE(holder->bytes), suspects_short_class(holder->class));
        finding_say(&finding->measured, "A trace at %s reached %s.",
                    analysis_clock(analysis, trace->at, 0).text, AS_SIZE(trace->bytes));
    } else if (has_site) {
        finding_culprit(finding, "%s of %s stays alive", AS_SIZE(suspects->live_site.amount),
                        suspects->live_site.name);
    } else if (classes->count > 0 && classes->items[0].amount >= HELD_SHARE * least) {
        finding_culprit(
            finding, "%s takes %s", classes->items[0].name,
            AS_SIZE(top_contributors_amount(&suspects->classes.last, classes->items[0].name)));
    }
    if (has_site) {
        finding->stack = suspects->live_stack;
        finding_say(&finding->measured, "The agent found %s of %s alive.",
                    AS_SIZE(suspects->live_site.amount), suspects->live_site.name);
    }
    if (holder != NULL && strstr(holder->class, "ScheduledFutureTask") != NULL) {
        finding_say(&finding->advice,
                    "A cancelled task stays in %s until it is due. Call "
                    "setRemoveOnCancelPolicy(true) on its executor.",
                    holder->name);
    } else if (holder != NULL) {
        finding_say(&finding->advice, "Find why nothing is removed from %s, or give it a bound.",
                    holder->name);
    } else if (analysis_collector(analysis)->has_free_lists) {
        finding_advise(finding, analysis, ADVICE_HEAP_DUMP);
    } else if (analysis->exited) {
        finding_say(&finding->advice, "Next time, 'heaptop record PID --holders' names the field.");
    } else {
        finding_say(&finding->advice, "See which field holds it with 'heaptop heap PID --holders', "
                                      "which does not stop the JVM.");
    }
}
