#include "source/jvm/event_log/record.h"

#include "base/text.h"
#include "base/units.h"
#include "source/jvm/gc/title.h"

#include <math.h>

static void take_title(struct piece text, struct record *record)
{
    record->done = piece_ends_with(text, " done");
    text_copy_bytes(record->title, sizeof record->title, text.at,
                    text.length - (record->done ? strlen(" done") : 0));
}

static bool parse_operation(struct piece text, struct record *record)
{
    piece_take(&text, "safepoint ");
    if (!piece_take(&text, "VM operation: ")) {
        return false;
    }
    const struct operation *operation = operation_find(text);
    record->kind = RECORD_OPERATION;
    take_title(text, record);
    if (operation == NULL || operation->pause == NULL) {
        return operation == NULL;
    }
    record->role = operation->pause[0] != '\0' ? ROLE_PAUSE : ROLE_COLLECTION;
    record->takes_id = piece_starts_with(text, "ZMarkStartYoung");
    record->starts_old = piece_starts_with(text, "ZMarkStartYoungAndOld");
    record->for_allocation = record->role == ROLE_COLLECTION && !piece_contains(text, "Full") &&
                             !piece_contains(text, "SystemGC") &&
                             !piece_contains(text, "GCCollect") &&
                             !piece_starts_with(text, "CollectForMetadata");
    return true;
}

static void parse_step(struct piece text, struct record *record)
{
    record->kind = RECORD_STEP;
    take_title(text, record);
    record->role = piece_starts_with(text, "Pause ") ? ROLE_PAUSE : ROLE_OTHER;
    record->takes_id =
        piece_equals(text, "Concurrent reset") || piece_starts_with(text, "Concurrent reset (") ||
        piece_starts_with(text, "Pause Degenerated") || piece_starts_with(text, "Pause Full");
}

/* A generation's line is indented by one blank, and those of its spaces by more. */
static double sum_generations(struct piece text)
{
    double sum = NAN;
    while (piece_take_through(&text, "\n")) {
        const char *end = memchr(text.at, '\n', text.length);
        struct piece line = {text.at, end != NULL ? (size_t)(end - text.at) : text.length};
        piece_take(&line, " ");
        if (line.length == 0 || line.at[0] == ' ' || piece_starts_with(line, "Metaspace")) {
            continue;
        }
        if (end == NULL && line.at[0] != '}') {
            return NAN; /* the record was too short for it all */
        }
        if (piece_take_through(&line, " used ")) {
            sum = (isnan(sum) ? 0 : sum) + piece_take_size(&line);
        }
    }
    return sum;
}

/* "{Heap before GC invocations=11 (full 1):", with capitals that vary. */
static bool parse_heap(struct piece text, struct record *record)
{
    piece_take(&text, "{");
    if (!piece_take(&text, "Heap ") && !piece_take(&text, "heap ")) {
        return false;
    }
    record->kind = RECORD_HEAP;
    record->done = piece_take(&text, "after GC") || piece_take(&text, "After GC");
    if (!record->done && !piece_take(&text, "before GC") && !piece_take(&text, "Before GC")) {
        return false;
    }
    record->full_collections =
        piece_take_through(&text, "(full ") ? piece_take_number(&text) : (double)NAN;
    record->heap_used = sum_generations(text);
    return true;
}

bool record_parse(struct piece text, struct record *record)
{
    *record = (struct record){.time = record->time, .cycle = NAN};
    if (piece_take(&text, "Executing ")) {
        piece_take(&text, "coalesced ");
        return parse_operation(text, record);
    }
    if (piece_starts_with(text, "Cancelling GC: ")) {
        record->kind = RECORD_STEP;
        record->cancels = true;
        return true;
    }
    if (piece_starts_with(text, "Pause ") || piece_starts_with(text, "Concurrent ") ||
        piece_starts_with(text, "Coalescing ")) {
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

struct event record_event(const struct record *record, double start, double end)
{
    struct event event = record_pause("", start, end);
    if (record->kind == RECORD_STEP) {
        title_parse(piece_of(record->title), &event);
        return event;
    }
    const struct operation *operation = operation_find(piece_of(record->title));
    if (operation != NULL && operation->pause != NULL) {
        event.generation = operation->generation;
        event_set_name(&event, operation->pause);
    }
    record_give_cause(record, &event);
    return event;
}
