/*
 * Stops that no pause figure shows: the wait for the last thread, operations that are no GC, and
 * the time around a pause.
 */
#include "analysis/findings/detector.h"

/* Events say which safepoint it was, so they are taken unless they miss much. */
#define ENOUGH_COVER 0.7

static void describe_sync(const struct analysis *analysis, const struct wait_stats *sync,
                          struct finding *finding)
{
    const struct wait_stats *told = &analysis->waits[WAIT_LONG_SYNC];
    const bool is_named = told->thread[0] != '\0';
    finding->stack = told->stack;
    finding_culprit(finding, "%s%s%s", is_named ? told->thread : "",
                    told->stack != NO_STACK ? ", in a loop just before " : "",
                    stack_site(told->stack));
    finding_title(finding, "%s took up to %s to stop for a safepoint",
                  is_named ? told->thread : "Threads", AS_TIME(sync->longest));
    finding_say(
        &finding->measured, "%s safepoint%s waited %s or more for the last thread, %s in all.",
        AS_COUNT(sync->count), PLURAL(sync->count), AS_TIME(LONG_WAIT), AS_TIME(sync->total));
    finding_say(&finding->inferred,
                "One thread ran on without a safepoint check while all others waited: a long "
                "counted loop, a huge array copy, a page fault, or no CPU to run on.");
    if (is_named) {
        finding_say(&finding->advice, "Break up what %s does in one go.", told->thread);
    } else {
        finding_advise(finding, analysis, ADVICE_SAFEPOINT_TIMEOUT);
    }
    finding_advise(finding, analysis, ADVICE_COUNTED_LOOPS);
}

static void describe_operations(const struct wait_stats *operations, struct finding *finding)
{
    finding_say(&finding->measured, "%s operation%s other than GC took %s or more, %s in all.",
                AS_COUNT(operations->count), PLURAL(operations->count), AS_TIME(LONG_WAIT),
                AS_TIME(operations->total));
    finding_tell_longest(finding, operations);
    finding_say(&finding->inferred, "Thread dumps, heap inspections and class redefinitions "
                                    "usually come from a monitoring tool or an agent.");
    finding_say(&finding->advice, "Find what asks for %s, and have it ask less often.",
                operations->worst.name);
}

static void describe_around(const struct analysis *analysis, const struct wait_stats *around,
                            struct finding *finding)
{
    finding_say(
        &finding->measured, "%s stop%s just before or after a GC pause took %s or more, %s in all.",
        AS_COUNT(around->count), PLURAL(around->count), AS_TIME(LONG_WAIT), AS_TIME(around->total));
    finding_say(&finding->inferred, "The JVM writes its GC log then, so a busy disk or a full pipe "
                                    "stops the application. Swapping or a lack of CPU does too.");
    finding_say(&finding->advice, "If it has a GC log, see what holds up the writes.");
    finding_advise(finding, analysis, ADVICE_BLOCKED_LOG);
}

bool detect_slow_safepoint(const struct analysis *analysis, struct finding *finding)
{
    const struct wait_stats *told = &analysis->waits[WAIT_LONG_SYNC];
    const struct wait_stats *polled = &analysis->waits[WAIT_POLLED_SYNC];
    const struct wait_stats *sync = told->total >= ENOUGH_COVER * polled->total ? told : polled;
    const struct wait_stats *operations = &analysis->waits[WAIT_LONG_OPERATION];
    const struct wait_stats *around = &analysis->waits[WAIT_AROUND_PAUSE];
    if (sync->count + operations->count + around->count == 0) {
        return false;
    }
    const struct wait_stats *greater = sync->total >= operations->total ? sync : operations;
    greater = around->total > greater->total ? around : greater;
    finding_from_waits(finding, analysis, greater);
    finding->cost =
        analysis_share(analysis, greater, sync->total + operations->total + around->total);
    const double longest = fmax(fmax(sync->longest, operations->longest), around->longest);
    finding_warn_if(finding, longest >= WARNING_WAIT ||
                                 (finding->cost >= WARNING_SHARE && greater->count > 2));
    finding_blame(finding, "operations", UNIT_SECONDS, &greater->contributors);
    if (sync->count > 0) {
        describe_sync(analysis, sync, finding);
    }
    if (operations->count > 0) {
        describe_operations(operations, finding);
    }
    if (around->count > 0) {
        describe_around(analysis, around, finding);
    }
    if (greater == around) {
        finding->stack = NO_STACK;
        finding_culprit(finding, "the GC log's writes, or the host");
        finding_title(finding, "The application was held for up to %s around a GC pause",
                      AS_TIME(around->longest));
    } else if (greater == operations) {
        finding->stack = operations->stack;
        finding_culprit(finding, "the operation %s%s%s", operations->worst.name,
                        operations->stack != NO_STACK ? ", asked for at " : "",
                        stack_site(operations->stack));
        finding_title(finding, "%s stopped the application for up to %s", operations->worst.name,
                      AS_TIME(operations->longest));
    }
    return true;
}
