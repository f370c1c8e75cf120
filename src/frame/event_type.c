#include "frame/event.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <strings.h>

/* In lower case. `$` ties a part to the end of the name, and `^` to its start. */
struct sign {
    const char *part;
    uint8_t class;
};

/* The first that fits wins: "Concurrent Cleanup for Next Mark" is no marking. */
static const struct sign phase_signs[] = {
    {" or ", PHASE_UNKNOWN},
    {"^young", PHASE_YOUNG},
    {"^mixed", PHASE_MIXED},
    {"degen", PHASE_DEGENERATED},
    {"full", PHASE_FULL},
    {"undo", PHASE_UNDO},
    {"uncommit", PHASE_UNCOMMIT},
    {"next mark", PHASE_OTHER},
    {"claimed", PHASE_OTHER},
    {"final roots", PHASE_FINISH},
    {"reset after collect", PHASE_FINISH},
    {"reset$", PHASE_RESET},
    {"mark start", PHASE_MARK_START},
    {"init mark", PHASE_MARK_START},
    {"initial mark", PHASE_MARK_START},
    {"mark end", PHASE_MARK_END},
    {"final mark", PHASE_MARK_END},
    {"remark", PHASE_MARK_END},
    {"mark", PHASE_MARK},
    {"evac", PHASE_EVACUATE},
    {"relocate start", PHASE_RELOCATE_START},
    {"relocate", PHASE_RELOCATE},
    {"init update", PHASE_UPDATE_REFS_START},
    {"final update", PHASE_UPDATE_REFS_END},
    {"update", PHASE_UPDATE_REFS},
    {"cleanup", PHASE_CLEANUP},
    {"^collection$", PHASE_UNKNOWN},
    {"^cycle pause", PHASE_UNKNOWN},
    {"^pause", PHASE_UNKNOWN},
    {"", PHASE_OTHER},
};

static const struct sign cause_signs[] = {
    {"system.gc", CAUSE_SYSTEM_GC},
    {"explicit gc", CAUSE_SYSTEM_GC},
    {"heap inspection", CAUSE_HISTOGRAM},
    {"heap dump", CAUSE_HEAP_DUMP},
    {"diagnostic command", CAUSE_COMMAND},
    {"metadata", CAUSE_METADATA},
    {"last ditch", CAUSE_METADATA},
    {"humongous", CAUSE_HUMONGOUS},
    {"allocation stall", CAUSE_STALL},
    {"allocation failure", CAUSE_ALLOCATION},
    {"evacuation pause", CAUSE_ALLOCATION},
    {"compaction pause", CAUSE_ALLOCATION},
    {"gclocker", CAUSE_GC_LOCKER},
    {"ergonomics", CAUSE_ALLOCATION},
    {"allocation rate", CAUSE_HEURISTIC},
    {"threshold", CAUSE_HEURISTIC},
    {"high usage", CAUSE_HEURISTIC},
    {"timer", CAUSE_HEURISTIC},
    {"warmup", CAUSE_HEURISTIC},
    {"proactive", CAUSE_HEURISTIC},
    {"preventive", CAUSE_HEURISTIC},
    {"periodic", CAUSE_HEURISTIC},
    {"learning", CAUSE_HEURISTIC},
    {"concurrent gc", CAUSE_HEURISTIC},
    {"", CAUSE_OTHER},
};

/* An empty text is of class 0, which stands for unknown. */
static uint8_t search_class(const char *text, const struct sign *signs)
{
    char tied[sizeof((struct event){0}).name + 2] = "^";
    size_t length = 1;
    for (; *text != '\0' && length + 2 < sizeof tied; text++) {
        tied[length++] = (char)tolower((unsigned char)*text);
    }
    tied[length] = '$';
    while (length > 1 && strstr(tied, signs->part) == NULL) {
        signs++;
    }
    return length > 1 ? signs->class : 0;
}

/* A long log has a few names, millions of times. */
static uint8_t class_of(const char *text, const struct sign *signs)
{
    enum { REMEMBERED = 128 };
    static _Thread_local struct {
        uint64_t key;
        uint8_t class;
    } memory[REMEMBERED];
    if (text[0] == '\0') {
        return 0;
    }
    const uint64_t key = text_hash(text) + (signs == cause_signs);
    if (memory[key % REMEMBERED].key != key) {
        memory[key % REMEMBERED].key = key;
        memory[key % REMEMBERED].class = search_class(text, signs);
    }
    return memory[key % REMEMBERED].class;
}

enum phase_class phase_class_of(const char *name)
{
    return class_of(name, phase_signs);
}

enum cause_class cause_class_of(const char *cause)
{
    return class_of(cause, cause_signs);
}

static uint8_t flags_of_stop(const struct event *event)
{
    static const struct sign signs[] = {
        {DETAIL_CONCURRENT_START, EVENT_CONCURRENT_START},
        {DETAIL_EVACUATION_FAILED, EVENT_EVACUATION_FAILED},
        {DETAIL_UPGRADED, EVENT_UPGRADED},
        {DETAIL_AFTER_YOUNG, EVENT_AFTER_YOUNG},
        {DETAIL_HELD_UP, EVENT_HELD_UP},
    };
    uint8_t flags = 0;
    for (size_t i = 0; i < COUNT_OF(signs) && event->detail[0] != '\0'; i++) {
        flags |= strstr(event->detail, signs[i].part) != NULL ? signs[i].class : 0;
    }
    return flags;
}

void event_classify(struct event *event)
{
    struct event_type type = {0};
    if (event_is_pause_time(event) || event->kind == EVENT_PHASE || event->kind == EVENT_CYCLE) {
        type.phase = (uint8_t)phase_class_of(event->name);
        type.cause = (uint8_t)cause_class_of(event->cause);
    }
    if (event_is_pause_time(event) || event->kind == EVENT_SAFEPOINT) {
        type.flags = flags_of_stop(event);
    }
    if (type.cause == CAUSE_METADATA && (strstr(event->cause, "Soft References") != NULL ||
                                         text_starts_with(event->cause, "Last ditch"))) {
        type.flags |= EVENT_LAST_DITCH;
    }
    if (type.phase == PHASE_YOUNG && text_starts_with(event->detail, DETAIL_MIXED)) {
        type.phase = PHASE_MIXED;
    } else if (event->kind == EVENT_STALL && text_starts_with(event->name, "Relocation")) {
        type.flags = EVENT_RELOCATION;
    } else if (event->kind == EVENT_MARK && text_equals(event->name, MARK_RESTART)) {
        type.flags = EVENT_RESTART;
    }
    event->type = type;
}

bool event_is_full_or_degenerated(const struct event *event)
{
    return event_is_full(event) ||
           (event_is_pause_time(event) && event->type.phase == PHASE_DEGENERATED);
}

bool event_is_out_of_memory(const struct event *event)
{
    return event->kind == EVENT_MARK && event->thread[0] != '\0' &&
           text_equals(event->name, MARK_OUT_OF_MEMORY);
}

bool event_is_clean_exit(const struct event *event)
{
    return event->kind == EVENT_EXIT && text_equals(event->cause, "exit status 0");
}

static bool has_exit_cause(const struct event *event, const char *causes)
{
    char tied[sizeof event->cause + 2];
    snprintf(tied, sizeof tied, "|%s|", event->cause);
    return event->kind == EVENT_EXIT && strstr(causes, tied) != NULL;
}

/* A JVM catches these signals, and exits with 128 more. */
bool event_is_asked_exit(const struct event *event)
{
    return has_exit_cause(event,
                          "||killed by SIGTERM|killed by SIGINT|killed by SIGHUP|exit status 143|"
                          "exit status 130|exit status 129|");
}

bool event_is_fatal_signal(const struct event *event)
{
    return has_exit_cause(event,
                          "|killed by SIGSEGV|killed by SIGABRT|killed by SIGBUS|killed by SIGILL|"
                          "killed by SIGFPE|exit status 134|");
}

bool event_is_oom_kill(const struct event *event)
{
    return has_exit_cause(event, "|" EXIT_OOM_KILL "|");
}

bool event_is_around_pause(const struct event *event)
{
    return event->kind == EVENT_SAFEPOINT && text_equals(event->name, SAFEPOINT_AROUND_PAUSE);
}

bool event_is_gc_operation(const struct event *event)
{
    return event->kind == EVENT_SAFEPOINT && text_equals(event->name, SAFEPOINT_OF_GC);
}

bool event_is_missing_log(const struct event *event)
{
    return event->kind == EVENT_GAP && text_equals(event->name, GAP_IN_LOG);
}

bool event_name_is_kind(const struct event *event)
{
    const char *kind = event->kind == EVENT_PAUSE_SUM ? "pauses" : event_kind_name(event->kind);
    return event->name[0] == '\0' || strcasecmp(event->name, kind) == 0;
}

const char *event_short_name(const struct event *event)
{
    const char *rest = text_after(event->name, "Concurrent ");
    return rest != NULL ? rest : event->name;
}

const char *phase_class_name(enum phase_class phase)
{
    static const char *const names[PHASE_CLASS_LIMIT] = {
        [PHASE_UNKNOWN] = "",
        [PHASE_YOUNG] = "young",
        [PHASE_MIXED] = "mixed",
        [PHASE_FULL] = "full",
        [PHASE_DEGENERATED] = "degenerated",
        [PHASE_RESET] = "reset",
        [PHASE_MARK_START] = "mark-start",
        [PHASE_MARK] = "mark",
        [PHASE_MARK_END] = "mark-end",
        [PHASE_EVACUATE] = "evacuate",
        [PHASE_RELOCATE_START] = "relocate-start",
        [PHASE_RELOCATE] = "relocate",
        [PHASE_UPDATE_REFS_START] = "update-refs-start",
        [PHASE_UPDATE_REFS] = "update-refs",
        [PHASE_UPDATE_REFS_END] = "update-refs-end",
        [PHASE_CLEANUP] = "cleanup",
        [PHASE_FINISH] = "finish",
        [PHASE_UNCOMMIT] = "uncommit",
        [PHASE_UNDO] = "undo",
        [PHASE_OTHER] = "other",
    };
    return names[phase];
}

const char *cause_class_name(enum cause_class cause)
{
    static const char *const names[CAUSE_CLASS_LIMIT] = {
        [CAUSE_UNKNOWN] = "",
        [CAUSE_ALLOCATION] = "allocation",
        [CAUSE_STALL] = "stall",
        [CAUSE_GC_LOCKER] = "gc-locker",
        [CAUSE_HUMONGOUS] = "humongous",
        [CAUSE_METADATA] = "metadata",
        [CAUSE_HEURISTIC] = "heuristic",
        [CAUSE_SYSTEM_GC] = "system-gc",
        [CAUSE_HISTOGRAM] = "histogram",
        [CAUSE_HEAP_DUMP] = "heap-dump",
        [CAUSE_COMMAND] = "command",
        [CAUSE_OTHER] = "other",
    };
    return names[cause];
}

const char *event_kind_name(enum event_kind kind)
{
    static const char *const names[EVENT_KIND_LIMIT] = {
        [EVENT_PAUSE] = "pause",         [EVENT_PHASE] = "phase", [EVENT_PACING] = "pacing",
        [EVENT_STALL] = "stall",         [EVENT_ALERT] = "alert", [EVENT_MARK] = "mark",
        [EVENT_SAFEPOINT] = "safepoint", [EVENT_EXIT] = "exit",   [EVENT_CYCLE] = "cycle",
        [EVENT_THROTTLE] = "throttle",   [EVENT_GAP] = "gap",     [EVENT_PAUSE_SUM] = "pause",
        [EVENT_LOCK] = "lock",
    };
    return names[kind];
}
