/* Threads that multiply, queue for a lock, or wait for each other. */
#include "analysis/findings/detector.h"
#include "analysis/trend.h"

#define LEAST_NEW_THREADS 100.0
/* With no limit known, the harm is taken to come at this many. */
#define THREADS_THAT_HURT 10000.0
/* Of two or more threads at one lock: one stretch, or a share of the time. */
#define NOTED_QUEUE 0.5
#define WARNING_QUEUE_SHARE 0.5
/* Of one thread or more, in all. */
#define LONE_WAIT 5.0
#define WARNING_LONE_SHARE 0.75
/* A circle that comes apart again was of waits with a time-out. */
#define LASTING_DEADLOCK 1.0

bool detect_thread_leak(const struct analysis *analysis, struct finding *finding)
{
    const struct trend trend = trend_of(&analysis->over_time, TRACK_THREADS);
    const struct breakdown *pools = &analysis->suspects.pools;
    const struct top_contributors grown = suspects_growth(pools, "");
    if (!trend.goes_on || trend.last - trend.first < LEAST_NEW_THREADS) {
        return false;
    }
    finding->severity = FINDING_WARNING;
    finding_from_trend(finding, &trend, NAN);
    finding_foresee(finding, fmax(THREADS_THAT_HURT - trend.last, 0) / trend.slope);
    finding_blame(finding, "pools", UNIT_COUNT, &grown);
    if (grown.count > 0 && grown.items[0].amount >= (trend.last - trend.first) / 4) {
        finding_culprit(finding, "%s threads named %s",
                        AS_COUNT(top_contributors_amount(&pools->last, grown.items[0].name)),
                        grown.items[0].name);
    } else if (pools->last.count > 0) {
        finding_culprit(finding, "threads of many names, such as %s",
                        pools->last.items[pools->last.count - 1].name);
    }
    finding_title(finding, "Threads have grown by %s a second since %s, to %s%s%s",
                  AS_COUNT(round_rate(trend.slope)), analysis_clock(analysis, trend.from, 0).text,
                  AS_COUNT(analysis->gauges[GAUGE_THREADS].last),
                  finding->culprit[0] != '\0' ? ": " : "", finding->culprit);
    finding_say(&finding->measured, "They rose from %s to %s in %s.", AS_COUNT(trend.first),
                AS_COUNT(trend.last), AS_TIME(trend.to - trend.from));
    finding_say(&finding->inferred,
                "Threads are started and never end, or a pool has no bound. Each keeps a stack.");
    finding_say(&finding->advice,
                "See where they stand with 'heaptop stacks PID', and shut their executor down.");
    return true;
}

bool detect_lock_contention(const struct analysis *analysis, struct finding *finding)
{
    const struct suspects *suspects = &analysis->suspects;
    const struct contended_lock *lock = suspects_worst_lock(suspects, NULL);
    if (contended_lock_queue(lock) < NOTED_QUEUE && lock->waited < LONE_WAIT) {
        return false;
    }
    const struct wait_stats *waits = &analysis->waits[WAIT_LOCK];
    const bool has_queued = contended_lock_queue(lock) > 0;
    finding->from = has_queued ? lock->longest_from : analysis->start;
    finding->to = has_queued ? lock->longest_to : analysis->end;
    finding->at = (finding->from + finding->to) / 2;
    const double watched = fmax(analysis_watched(analysis), 1);
    finding->cost =
        fmin(1, fmax(lock->queued, lock->waited / fmax(lock->most_waiters, 1)) / watched);
    finding->stack = lock->stack != NO_STACK ? lock->stack : waits->stack;
    finding_warn_if(finding, contended_lock_queue(lock) >= WARNING_QUEUE ||
                                 lock->queued >= WARNING_QUEUE_SHARE * watched ||
                                 lock->waited >= fmax(LONE_WAIT, WARNING_LONE_SHARE * watched));
    finding_figure(finding, "total", lock->waited);
    finding_figure(finding, "longest_queue", contended_lock_queue(lock));
    finding_figure(finding, "waiters", lock->most_waiters);
    finding_blame(finding, "sites", UNIT_SECONDS, &waits->sites);
    const bool is_placed = lock->site[0] != '\0';
    finding_culprit(finding, "%s, %s at %s%s%s", suspects_short_class(lock->class),
                    is_placed ? "held" : "wanted", is_placed ? lock->site : lock->wait_site,
                    lock->owner[0] == '\0' ? ""
                    : is_placed            ? " by "
                                           : " and held by ",
                    lock->owner);
    if (lock->most_waiters > 1) {
        finding_title(finding, "Up to %s threads waited for %s", AS_COUNT(lock->most_waiters),
                      finding->culprit);
    } else {
        finding_title(finding, "One thread at a time waited for %s", finding->culprit);
    }
    finding_say(&finding->measured, "Threads waited about %s in all, at %s.", AS_TIME(lock->waited),
                lock->wait_site);
    if (has_queued) {
        finding_say(&finding->measured, "Two or more waited for %s, with hardly a break.",
                    AS_TIME(contended_lock_queue(lock)));
    }
    const struct contended_lock *next = suspects_worst_lock(suspects, lock);
    if (next->waited >= LONE_WAIT) {
        finding_say(&finding->measured, "They also waited about %s for another lock, %s, at %s.",
                    AS_TIME(next->waited), suspects_short_class(next->class), next->wait_site);
    }
    finding_say(&finding->inferred,
                "Only one thread at a time gets past this lock, and its owner is slow to let go.");
    finding_say(&finding->advice, "Move slow work out from under the lock, or split it.");
    return true;
}

bool detect_deadlock(const struct analysis *analysis, struct finding *finding)
{
    const struct deadlock *deadlock = &analysis->suspects.deadlock;
    if (deadlock->threads == 0) {
        return false;
    }
    const bool lasts = analysis->end - deadlock->to < LASTING_DEADLOCK || analysis->exited ||
                       deadlock->to - deadlock->from >= LASTING_DEADLOCK;
    finding_warn_if(finding, lasts);
    finding->from = deadlock->from;
    finding->at = finding->to = deadlock->to;
    finding->stack = deadlock->stack;
    finding_foresee(finding, 0);
    finding_figure(finding, "threads", deadlock->threads);
    finding_culprit(finding, "%s", deadlock->members);
    finding_title(finding, "%s threads wait for each other: %s", AS_COUNT(deadlock->threads),
                  deadlock->members);
    finding_say(&finding->measured, "Each holds a lock that the next wants: %s.", deadlock->locks);
    finding_say(&finding->inferred,
                "Unless one of the waits has a time-out, only a restart ends it.");
    finding_say(&finding->advice,
                "Keep 'heaptop stacks PID' before the restart, and take the locks in one order.");
    return true;
}
