#include "source/rings/record.h"

#include "base/text.h"
#include "source/gclog/title.h"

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
    return operation == NULL || operation->pause != NULL;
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
    if (piece_starts_with(text, "Pause ") || piece_starts_with(text, "Concurrent ") ||
        piece_starts_with(text, "Coalescing ")) {
        record->kind = RECORD_STEP;
        take_title(text, record);
        return true;
    }
    return parse_heap(text, record);
}
