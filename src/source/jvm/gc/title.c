#include "source/jvm/gc/title.h"

#include "base/memory.h"
#include "base/text.h"

static bool starts_with_any(struct string_view piece, const char *const *prefixes)
{
    for (; *prefixes != NULL; prefixes++) {
        if (piece.length > 0 && piece.at[0] == (*prefixes)[0] &&
            string_view_starts_with(piece, *prefixes)) {
            return true;
        }
    }
    return false;
}

/* Takes "(...)", which may hold brackets of its own, and returns what is inside. */
static struct string_view take_group(struct string_view *rest)
{
    size_t depth = 0;
    size_t length = 0;
    do {
        depth += rest->at[length] == '(';
        depth -= rest->at[length] == ')';
        length++;
    } while (depth > 0 && length < rest->length);
    const struct string_view group = {rest->at + 1, length - (depth == 0 ? 2 : 1)};
    string_view_skip(rest, length);
    string_view_skip_blanks(rest);
    return group;
}

static void add_detail(struct event *event, struct string_view text)
{
    size_t used = strlen(event->detail);
    if (used > 0) {
        used += text_copy(event->detail + used, sizeof event->detail - used, ", ");
    }
    text_copy_bytes(event->detail + used, sizeof event->detail - used, text.at, text.length);
}

static void read_group(struct string_view group, struct event *event)
{
    static const char *const routine[] = {"Normal",      "unload classes", "process weakrefs",
                                          "update refs", "Major",          NULL};
    static const char *const qualifiers[] = {"Concurrent Start", "Concurrent End",     "Mixed",
                                             "Prepare Mixed",    "Evacuation Failure", NULL};
    if (group.length == 0 || ascii_is_digit(group.at[0]) || starts_with_any(group, routine)) {
        return;
    }
    if (string_view_equals(group, "Young")) {
        event->generation = GENERATION_YOUNG;
    } else if (string_view_equals(group, "Old")) {
        event->generation = GENERATION_OLD;
    } else if (string_view_equals(group, "Global")) {
        event->generation = GENERATION_GLOBAL;
    } else if (event->kind == EVENT_PHASE || event->cause[0] != '\0' ||
               starts_with_any(group, qualifiers) || event->type.phase == PHASE_DEGENERATED) {
        add_detail(event, group);
    } else {
        text_copy_bytes(event->cause, sizeof event->cause, group.at, group.length);
    }
}

static void classify(struct string_view *name, struct event *event)
{
    static const char *const cycles[] = {"Concurrent Cycle", "Concurrent Mark Cycle",
                                         "Concurrent Undo Cycle", "Garbage Collection", NULL};
    if (string_view_take(name, "Pause ")) {
        event->kind = EVENT_PAUSE;
        if (string_view_equals(*name, "Young") || string_view_equals(*name, "Mixed")) {
            event->generation = GENERATION_YOUNG;
        } else if (string_view_equals(*name, "Full")) {
            event->generation = GENERATION_GLOBAL;
        }
    } else if (string_view_equals(*name, "Minor Collection")) {
        event->kind = EVENT_CYCLE;
        event->generation = GENERATION_YOUNG;
    } else if (string_view_equals(*name, "Major Collection")) {
        event->kind = EVENT_CYCLE;
        event->generation = GENERATION_OLD;
    } else {
        event->kind = starts_with_any(*name, cycles) ? EVENT_CYCLE : EVENT_PHASE;
    }
}

void title_parse(struct string_view title, struct event *event)
{
    const char *bracket = memchr(title.at, '(', title.length);
    struct string_view name = {title.at,
                               bracket != NULL ? (size_t)(bracket - title.at) : title.length};
    string_view_skip(&title, name.length);
    string_view_trim_end(&name);
    classify(&name, event);
    text_copy_bytes(event->name, sizeof event->name, name.at, name.length);
    event_classify(event);
    while (title.length > 0 && title.at[0] == '(') {
        read_group(take_group(&title), event);
    }
    /* G1's name on JDK 9 and 10 for a young pause that starts a marking. CMS's has no cause. */
    if (event->kind == EVENT_PAUSE && string_view_equals(name, "Initial Mark") &&
        event->cause[0] != '\0') {
        event->generation = GENERATION_YOUNG;
        event_set_name(event, "Young");
        event_add_detail(event, DETAIL_CONCURRENT_START);
    }
    event_classify(event);
}

const char *title_collector(const struct event *event)
{
    static const struct {
        const char *name;
        const char *collector;
    } signs[] = {
        {"Init Mark", "Shenandoah"},
        {"Final Mark", "Shenandoah"},
        {"Init Update Refs", "Shenandoah"},
        {"Final Update Refs", "Shenandoah"},
        {"Degenerated GC", "Shenandoah"},
        {"Concurrent reset", "Shenandoah"},
        {"Concurrent marking", "Shenandoah"},
        {"Concurrent evacuation", "Shenandoah"},
        {"Garbage Collection", "ZGC"},
        {"Minor Collection", "ZGC"},
        {"Major Collection", "ZGC"},
        {"Mark Start", "ZGC"},
        {"Mark End", "ZGC"},
        {"Relocate Start", "ZGC"},
        {"Allocation Stall", "ZGC"},
        {"Concurrent Cycle", "G1"},
        {"Concurrent Mark Cycle", "G1"},
        {"Concurrent Sweep", "CMS"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (text_equals(event->name, signs[i].name)) {
            return signs[i].collector;
        }
    }
    return text_starts_with(event->cause, "G1 ")     ? "G1"
           : text_starts_with(event->cause, "CMS ")  ? "CMS"
           : text_equals(event->cause, "Ergonomics") ? "Parallel"
                                                     : NULL;
}

const struct vm_operation *title_find_operation(struct string_view name)
{
    /* By prefix, and the first match wins. */
    static const struct vm_operation operations[] = {
        {"ShenandoahInitMark", "Init Mark", GENERATION_NONE},
        {"ShenandoahFinalMark", "Final Mark", GENERATION_NONE},
        {"ShenandoahFinalEvac", "Final Evac", GENERATION_NONE},
        {"ShenandoahInitUpdateRefs", "Init Update Refs", GENERATION_NONE},
        {"ShenandoahFinalUpdateRefs", "Final Update Refs", GENERATION_NONE},
        {"ShenandoahFinalRoots", "Final Roots", GENERATION_NONE},
        {"ShenandoahDegeneratedGC", "Degenerated GC", GENERATION_NONE},
        {"ShenandoahFullGC", "Full", GENERATION_GLOBAL},
        {"Shenandoah Init Marking", "Init Mark", GENERATION_NONE},
        {"Shenandoah Final Mark", "Final Mark", GENERATION_NONE},
        {"Shenandoah Init Update", "Init Update Refs", GENERATION_NONE},
        {"Shenandoah Final Update", "Final Update Refs", GENERATION_NONE},
        {"Shenandoah Final Roots", "Final Roots", GENERATION_NONE},
        {"Shenandoah Degenerated", "Degenerated GC", GENERATION_NONE},
        {"Shenandoah Full", "Full", GENERATION_GLOBAL},
        {"ZMarkStartYoung", "Mark Start", GENERATION_YOUNG},
        {"ZMarkEndYoung", "Mark End", GENERATION_YOUNG},
        {"ZRelocateStartYoung", "Relocate Start", GENERATION_YOUNG},
        {"ZMarkEndOld", "Mark End", GENERATION_OLD},
        {"ZRelocateStartOld", "Relocate Start", GENERATION_OLD},
        {"ZMarkStart", "Mark Start", GENERATION_NONE},
        {"ZMarkEnd", "Mark End", GENERATION_NONE},
        {"ZRelocateStart", "Relocate Start", GENERATION_NONE},
        {"XMarkStart", "Mark Start", GENERATION_NONE},
        {"XMarkEnd", "Mark End", GENERATION_NONE},
        {"XRelocateStart", "Relocate Start", GENERATION_NONE},
        {"ZOperation", "Cycle Pause", GENERATION_NONE},
        {"G1PauseRemark", "Remark", GENERATION_NONE},
        {"G1PauseCleanup", "Cleanup", GENERATION_NONE},
        {"G1Concurrent", "Remark or Cleanup", GENERATION_NONE},
        {"CGC_Operation", "Remark or Cleanup", GENERATION_NONE},
        {"CMS_Initial_Mark", "Initial Mark", GENERATION_NONE},
        {"CMS_Final_Remark", "Remark", GENERATION_NONE},
        {"G1CollectFor", "", GENERATION_NONE},
        {"G1CollectFull", "", GENERATION_NONE},
        {"G1IncCollectionPause", "", GENERATION_NONE},
        {"G1TryInitiateConcMark", "", GENERATION_NONE},
        {"GenCollect", "", GENERATION_NONE},
        {"SerialCollect", "", GENERATION_NONE},
        {"SerialGCCollect", "", GENERATION_NONE},
        {"ParallelCollect", "", GENERATION_NONE},
        {"ParallelGC", "", GENERATION_NONE},
        {"CollectForMetadataAllocation", "", GENERATION_NONE},
        /* These run on the VM thread and stop nothing. */
        {"Handshake", NULL, GENERATION_NONE},
        {"ZMarkFlush", NULL, GENERATION_NONE},
        {"ZRendezvous", NULL, GENERATION_NONE},
        {"RendezvousGCThreads", NULL, GENERATION_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (name.length > 1 && name.at[0] == operations[i].name[0] &&
            name.at[1] == operations[i].name[1] &&
            string_view_starts_with(name, operations[i].name)) {
            return &operations[i];
        }
    }
    return NULL;
}
