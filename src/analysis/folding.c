#include "analysis/folding.h"

#include "analysis/findings/detector.h"
#include "base/memory.h"

/* A leak that has taken so much of the heap makes the collector work hard. */
#define TIGHT_HEAP 0.6
/* A thread that waits for memory keeps its locks. */
#define HOLDS_UP_OWNERS 0.1
#define MOST_OF 0.4

#define SHORTAGE                                                                                   \
    "long-pause gc-overhead evacuation-failure constant-marking pacing allocation-stall "          \
    "hot-allocator"

typedef bool relation(const struct analysis *analysis, const struct finding *cause,
                      const struct finding *symptom);

static bool always(const struct analysis *analysis, const struct finding *cause,
                   const struct finding *symptom)
{
    (void)analysis, (void)cause, (void)symptom;
    return true;
}

static bool is_tight(const struct analysis *analysis, const struct finding *cause,
                     const struct finding *symptom)
{
    (void)cause, (void)symptom;
    const double most =
        fmax(analysis->gauges[GAUGE_HEAP_MAX].last, analysis->gauges[GAUGE_HEAP_COMMITTED].last);
    return analysis->gauges[GAUGE_HEAP_LIVE].last >= TIGHT_HEAP * most;
}

static bool lacks_room(const struct analysis *analysis, const struct finding *cause,
                       const struct finding *symptom)
{
    (void)cause, (void)symptom;
    return detector_full_gcs_lack_room(analysis);
}

/* Of the class of cause that the finding's own collections have. */
static bool has_its_cause(const struct analysis *analysis, const struct finding *cause,
                          const struct finding *symptom)
{
    (void)symptom;
    return detector_full_gc_cause(analysis) ==
           (text_equals(cause->id, "metaspace-full") ? CAUSE_METADATA : CAUSE_SYSTEM_GC);
}

/* A dump or a histogram collects first, and goes on in the same stop. */
static bool is_one_request(const struct analysis *analysis, const struct finding *cause,
                           const struct finding *symptom)
{
    (void)cause, (void)symptom;
    const enum cause_class asked = detector_full_gc_cause(analysis);
    return (asked == CAUSE_HEAP_DUMP || asked == CAUSE_HISTOGRAM) &&
           analysis->waits[WAIT_LONG_OPERATION].total > analysis->waits[WAIT_LONG_SYNC].total;
}

static bool has_most_growth(const struct analysis *analysis, const struct finding *cause,
                            const struct finding *symptom)
{
    const struct top_contributors areas = suspects_growth(&analysis->suspects.resident, "heap");
    const struct followed *direct = &analysis->gauges[GAUGE_DIRECT];
    const double own =
        text_equals(cause->id, "direct-memory-full") ? direct->last - fmax(direct->first, 0)
        : text_equals(cause->id, "thread-leak")      ? top_contributors_amount(&areas, "stacks")
                                                     : top_contributors_amount(&areas, "metaspace");
    return own >= MOST_OF * finding_number(symptom, "growth") / 2;
}

static bool is_of_classes(const struct analysis *analysis, const struct finding *cause,
                          const struct finding *symptom)
{
    (void)analysis, (void)symptom;
    return cause->contributor_count > 0 && text_equals(cause->contributors[0].name, "metaspace");
}

/* A class has some objects on the heap too, and so has a thread. */
static bool outweighs_the_heap(const struct analysis *analysis, const struct finding *cause,
                               const struct finding *symptom)
{
    const struct top_contributors areas = suspects_growth(&analysis->suspects.resident, "heap");
    const char *area = text_equals(cause->id, "thread-leak") ? "stacks" : "metaspace";
    return top_contributors_amount(&areas, area) >= MOST_OF * finding_number(symptom, "growth");
}

static bool holds_up_owners(const struct analysis *analysis, const struct finding *cause,
                            const struct finding *symptom)
{
    (void)cause;
    const double lost = time_slices_read_between(&analysis->over_time, TRACK_STOPPED,
                                                 symptom->from - 1, symptom->to) +
                        fmax(time_slices_read_between(&analysis->over_time, TRACK_HELD,
                                                      symptom->from - 1, symptom->to),
                             0);
    return lost >= HOLDS_UP_OWNERS;
}

static bool owns_the_lock(const struct analysis *analysis, const struct finding *cause,
                          const struct finding *symptom)
{
    (void)cause, (void)symptom;
    char member[CONTRIBUTOR_NAME_SIZE + sizeof " at "];
    snprintf(member, sizeof member, "%s at ",
             suspects_worst_lock(&analysis->suspects, NULL)->owner);
    return strstr(analysis->suspects.deadlock.members, member) != NULL;
}

static bool has_reached_it(const struct analysis *analysis, const struct finding *cause,
                           const struct finding *symptom)
{
    (void)analysis, (void)cause;
    return symptom->cost == 1;
}

/* The first row that holds decides, so deeper causes come first. */
static const struct {
    const char *causes;
    const char *symptoms;
    relation *holds;
    bool stays_apart; /* it has a remedy of its own, and only ranks below */
} relations[] = {
    {"metaspace-full thread-leak native-growth", "heap-leak", outweighs_the_heap, false},
    {"metaspace-full direct-memory-full thread-leak", "native-growth", has_most_growth, false},
    {"metaspace-full direct-memory-full", "full-gc", has_its_cause, false},
    {"native-growth", "slow-start", is_of_classes, false},
    {"metaspace-full", "slow-start constant-marking", always, false},
    {"heap-leak direct-memory-full thread-leak native-growth", "memory-limit", has_reached_it,
     true},
    {"heap-leak", "heap-full", always, false},
    {"heap-leak", "full-gc", lacks_room, false},
    {"heap-leak", SHORTAGE " humongous", is_tight, false},
    {"heap-full", "full-gc", lacks_room, false},
    {"heap-full", SHORTAGE " humongous", always, false},
    {"humongous", "evacuation-failure", always, true},
    {"humongous", "full-gc", lacks_room, false},
    {"humongous evacuation-failure", "gc-overhead constant-marking hot-allocator", always, false},
    {"evacuation-failure", "long-pause", always, false},
    {"evacuation-failure pacing", "full-gc", lacks_room, false},
    {"pacing full-gc", "allocation-stall", always, false},
    {"full-gc", "slow-safepoint", is_one_request, false},
    {"hot-allocator", "gc-overhead", always, false},
    {"deadlock", "lock-contention", owns_the_lock, false},
    {"heap-leak heap-full humongous evacuation-failure pacing allocation-stall full-gc "
     "slow-safepoint",
     "lock-contention", holds_up_owners, false},
};

static bool lists(const char *ids, const char *id)
{
    const char *at = strstr(ids, id);
    return at != NULL && (at == ids || at[-1] == ' ');
}

static struct finding *root_of(struct findings *findings, struct finding *finding)
{
    for (size_t i = 0; finding->cause != NULL; i = (i + 1) % findings->total) {
        finding = findings->items[i].id == finding->cause ? &findings->items[i] : finding;
    }
    return finding;
}

/* What grew ranks first, so its title has to tell how that ended. */
static void tell_of_kill(struct finding *cause, const struct finding *symptom)
{
    if (text_starts_with(symptom->title, KILLED_TITLE) &&
        !text_starts_with(cause->title, KILLED_TITLE)) {
        char title[sizeof cause->title];
        text_copy(title, sizeof title, cause->title);
        finding_title(cause, KILLED_TITLE ": %s", title);
    }
}

static void link_one(struct findings *findings, struct finding *cause, struct finding *symptom,
                     bool stays_apart)
{
    struct finding *root = root_of(findings, cause);
    if (root == symptom) {
        return;
    }
    tell_of_kill(root, symptom);
    root->rank = fmax(root->rank, nextafter(symptom->rank, INFINITY));
    root->severity = symptom->severity > root->severity ? symptom->severity : root->severity;
    for (size_t i = 0; i < findings->total && !stays_apart; i++) {
        struct finding *other = &findings->items[i];
        other->cause = other == symptom || other->cause == symptom->id ? root->id : other->cause;
    }
}

void folding_link(struct findings *findings, const struct analysis *analysis)
{
    struct finding *const end = findings->items + findings->total;
    for (size_t i = 0; i < COUNT_OF(relations); i++) {
        for (struct finding *cause = findings->items; cause < end; cause++) {
            for (struct finding *symptom = findings->items; symptom < end; symptom++) {
                if (cause->severity != FINDING_NOTE && symptom->cause == NULL &&
                    lists(relations[i].causes, cause->id) &&
                    lists(relations[i].symptoms, symptom->id) &&
                    relations[i].holds(analysis, cause, symptom)) {
                    link_one(findings, cause, symptom, relations[i].stays_apart);
                }
            }
        }
    }
}
