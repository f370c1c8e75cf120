#include "source/jvm/event_log/record.h"

#include "base/text.h"
#include "base/units.h"
#include "source/jvm/gc/title.h"

#include <math.h>

static void take_title(struct string_view text, struct record *record)
{
    record->done = string_view_ends_with(text, " done");
    text_copy_bytes(record->title, sizeof record->title, text.at,
                    text.length - (record->done ? strlen(" done") : 0));
}

static bool parse_operation(struct string_view text, struct record *record)
{
    string_view_take(&text, "safepoint ");
    if (!string_view_take(&text, "VM operation: ")) {
        return false;
    }
    const struct vm_operation *operation = title_find_operation(text);
    record->kind = RECORD_OPERATION;
    take_title(text, record);
    if (operation == NULL || operation->pause == NULL) {
        return operation == NULL;
    }
    record->role = operation->pause[0] != '\0' ? ROLE_PAUSE : ROLE_COLLECTION;
    record->takes_id = string_view_starts_with(text, "ZMarkStartYoung");
    record->starts_old = string_view_starts_with(text, "ZMarkStartYoungAndOld");
    record->for_allocation =
        record->role == ROLE_COLLECTION && !string_view_contains(text, "Full") &&
        !string_view_contains(text, "SystemGC") && !string_view_contains(text, "GCCollect") &&
        !string_view_starts_with(text, "CollectForMetadata");
    return true;
}

static void parse_step(struct string_view text, struct record *record)
{
    record->kind = RECORD_STEP;
    take_title(text, record);
    record->role = string_view_starts_with(text, "Pause ") ? ROLE_PAUSE : ROLE_OTHER;
    record->takes_id = string_view_equals(text, "Concurrent reset") ||
                       string_view_starts_with(text, "Concurrent reset (") ||
                       string_view_starts_with(text, "Pause Degenerated") ||
                       string_view_starts_with(text, "Pause Full");
}

/* A generation's line is indented by one blank, and those of its spaces by more. */
static double sum_generations(struct string_view text)
{
    double sum = NAN;
    while (string_view_take_through(&text, "\n")) {
        const char *end = memchr(text.at, '\n', text.length);
        struct string_view line = {text.at, end != NULL ? (size_t)(end - text.at) : text.length};
        string_view_take(&line, " ");
        if (line.length == 0 || line.at[0] == ' ' || string_view_starts_with(line, "Metaspace")) {
            continue;
        }
        if (end == NULL && line.at[0] != '}') {
            return NAN; /* the record was too short for it all */
        }
        if (string_view_take_through(&line, " used ")) {
            sum = (isnan(sum) ? 0 : sum) + string_view_take_size(&line);
        }
    }
    return sum;
}

/* "{Heap before GC invocations=11 (full 1):", with capitals that vary. */
static bool parse_heap(struct string_view text, struct record *record)
{
    string_view_take(&text, "{");
    if (!string_view_take(&text, "Heap ") && !string_view_take(&text, "heap ")) {
        return false;
    }
    record->kind = RECORD_HEAP;
    record->done = string_view_take(&text, "after GC") || string_view_take(&text, "After GC");
    if (!record->done && !string_view_take(&text, "before GC") &&
        !string_view_take(&text, "Before GC")) {
        return false;
    }
    record->full_collections =
        string_view_take_through(&text, "(full ") ? string_view_take_number(&text) : (double)NAN;
    record->heap_used = sum_generations(text);
    return true;
}

bool record_parse(struct string_view text, struct record *record)
{
    *record = (struct record){.time = record->time, .cycle = NAN};
    if (string_view_take(&text, "Executing ")) {
        string_view_take(&text, "coalesced ");
        return parse_operation(text, record);
    }
    if (string_view_starts_with(text, "Cancelling GC: ")) {
        record->kind = RECORD_STEP;
        record->cancels = true;
        return true;
    }
    if (string_view_starts_with(text, "Pause ") || string_view_starts_with(text, "Concurrent ") ||
        string_view_starts_with(text, "Coalescing ")) {
        parse_step(text, record);
        return true;
    }
    return parse_heap(text, record);
}

bool record_ends(const struct record *done, const struct record *begun)
{
    return text_equals(done->title, begun->title);
}

struct event record_pause(const char *name, double start, double end)
{
    return event_make(EVENT_PAUSE, name, round_to_microseconds(start),
                      round_to_microseconds(fmax(0, end - start)));
}

void record_give_cause(const struct record *operation, struct event *event)
{
    const char *open = strchr(operation->title, '(');
    if (open != NULL && text_ends_with(open, ")") && event->cause[0] == '\0') {
        text_copy_bytes(event->cause, sizeof event->cause, open + 1, strlen(open) - 2);
        event_classify(event);
    }
}

struct event record_safepoint(const struct record *operation, double end)
{
    struct event event = record_pause("", operation->time, end);
    event.kind = EVENT_SAFEPOINT;
    text_copy_bytes(event.name, sizeof event.name, operation->title,
                    strcspn(operation->title, " "));
    record_give_cause(operation, &event);
    return event;
}

struct event record_around_pause(double start, double end)
{
    return event_make(EVENT_SAFEPOINT, SAFEPOINT_AROUND_PAUSE, round_to_microseconds(start),
                      round_to_microseconds(end - start));
}

struct event record_event(const struct record *record, double start, double end)
{
    struct event event = record_pause("", start, end);
    if (record->kind == RECORD_STEP) {
        title_parse(string_view_of(record->title), &event);
        return event;
    }
    const struct vm_operation *operation = title_find_operation(string_view_of(record->title));
    if (operation != NULL && operation->pause != NULL) {
        event.generation = operation->generation;
        event_set_name(&event, operation->pause);
    }
    record_give_cause(record, &event);
    return event;
}
