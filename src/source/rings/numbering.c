#include "source/rings/numbering.h"

#include <math.h>

static size_t count_starts(const struct story *story, const struct record *records, size_t count)
{
    size_t starts = 0;
    for (size_t i = 0; i < count; i++) {
        starts += !records[i].numbered && story_starts_collection(story, &records[i]);
    }
    return starts;
}

static void assign(const struct story *story, struct record *records, size_t count, double first,
                   bool begins_marking)
{
    for (size_t i = 0; i < count; i++) {
        if (!records[i].numbered && story_starts_collection(story, &records[i])) {
            records[i].cycle = first++;
            records[i].begins_marking = begins_marking;
        }
        records[i].numbered = true;
    }
}

void numbering_apply(struct numbering *numbering, struct id_reading reading, bool lost,
                     struct story *story, struct record *records, size_t count)
{
    const double next = reading.before == reading.after ? reading.after : (double)NAN;
    const double starts = (double)count_starts(story, records, count);
    const double previous = numbering->has_read ? numbering->next_id : 0;
    const double unexplained = next - previous - starts;
    /* G1's and CMS's concurrent cycles take ids of their own, and leave no record. */
    const bool hides_cycles = story->style == STYLE_G1 || story->style == STYLE_CMS;
    double first = NAN;
    bool begins_marking = false;
    if (unexplained == 0 || (numbering->counts_back && (lost || !numbering->has_read))) {
        first = next - starts;
    } else if (story->style == STYLE_G1 && unexplained == 1 && starts == 0) {
        story_begin_marking(story, next - 1);
    } else if (story->style == STYLE_G1 && unexplained == 1 && starts == 1 &&
               numbering->was_quiet) {
        first = previous;
        begins_marking = true;
    } else if (story->style == STYLE_G1) {
        story->work[GENERATION_NONE] = (struct concurrent_work){0};
    }
    /* With nothing new for a whole frame, the latest id is that of the latest collection. */
    if (starts == 0 && !hides_cycles && next > 0) {
        story->cycle = unexplained == 0 ? next - 1 : (double)NAN;
    }
    assign(story, records, count, first >= 0 ? first : (double)NAN, begins_marking);
    numbering->next_id = next;
    numbering->was_quiet = starts == 0;
    numbering->has_read = true;
}
