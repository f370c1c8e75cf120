#include "source/jvm/event_log/numbering.h"

#include <math.h>

static size_t count_starts(const struct event_decoder *decoder, const struct record *records,
                           size_t count)
{
    size_t starts = 0;
    for (size_t i = 0; i < count; i++) {
        starts += !records[i].numbered && decoder_starts_collection(decoder, &records[i]);
    }
    return starts;
}

static void assign(const struct event_decoder *decoder, struct record *records, size_t count,
                   double first, bool begins_marking)
{
    for (size_t i = 0; i < count; i++) {
        if (!records[i].numbered && decoder_starts_collection(decoder, &records[i])) {
            records[i].cycle = first++;
            records[i].begins_marking = begins_marking;
        }
        records[i].numbered = true;
    }
}

/* Returns the id of the first new collection. Once known, it only has to be counted on. */
static double count_on(struct numbering *numbering, double next, double starts, bool lost)
{
    const double unexplained = next - numbering->next_id - starts;
    const bool holds = !lost && !isnan(numbering->next_id) && !(unexplained < 0 || unexplained > 1);
    const double first = holds ? numbering->next_id : next - starts;
    numbering->next_id = first + starts;
    return first;
}

/* G1's concurrent cycle takes an id right after the pause that starts it, and leaves no record. */
static bool notice_marking(const struct numbering *numbering, double next, double starts,
                           struct event_decoder *decoder)
{
    const double unexplained = next - numbering->next_id - starts;
    if (decoder->is_told_of_marking) {
        return unexplained == 1 && starts == 1 && numbering->was_quiet;
    }
    if (unexplained == 1 && starts == 0) {
        decoder_begin_marking(decoder, next - 1);
    } else if (unexplained == 1 && starts == 1 && numbering->was_quiet) {
        return true;
    } else if (unexplained != 0) {
        decoder->cycles = (struct cycles){0};
    }
    return false;
}

void numbering_apply(struct numbering *numbering, double next, bool lost,
                     struct event_decoder *decoder, struct record *records, size_t count)
{
    const double starts = (double)count_starts(decoder, records, count);
    const bool begins_marking =
        decoder->style == STYLE_G1 && notice_marking(numbering, next, starts, decoder);
    double first = NAN;
    if (numbering->never_skips) {
        first = count_on(numbering, next, starts, lost);
    } else if (decoder->style == STYLE_GENERATIONAL_ZGC && starts == 1 &&
               next == numbering->next_id) {
        /* A major collection may start the young generation twice, under its one id. */
        first = next - 1;
    } else {
        first = begins_marking || next - starts == numbering->next_id ? numbering->next_id : NAN;
        numbering->next_id = next;
    }
    /* With nothing new, the latest id is that of the latest collection, if each leaves a record. */
    if (starts == 0 && decoder->style != STYLE_G1 && decoder->style != STYLE_CMS) {
        decoder->cycle = first > 0 ? first - 1 : (double)NAN;
    }
    assign(decoder, records, count, first >= 0 ? first : (double)NAN, begins_marking);
    numbering->was_quiet = starts == 0;
}
