#include "analysis/lives.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static void add_lesser(struct findings *findings, struct findings *lesser)
{
    static const char mark[] = ", in another life of the JVM";
    for (size_t i = 0; i < lesser->total; i++) {
        char *title = lesser->items[i].title;
        const size_t length = strlen(title);
        text_copy(title + length, FINDING_LINE_SIZE - length,
                  text_ends_with(title, mark) ? "" : mark);
    }
    findings_merge(findings, lesser);
}

/* Of two lives that are as bad, the longer says more. */
static void judge_current(struct lives *lives)
{
    struct findings *own = memory_alloc(1, sizeof *own);
    findings_draw(own, lives->current);
    const bool is_shorter = analysis_watched(lives->current) < analysis_watched(lives->worst);
    if (is_shorter ? !findings_rank_below(lives->findings, own)
                   : findings_rank_below(own, lives->findings)) {
        add_lesser(lives->findings, own);
    } else {
        add_lesser(own, lives->findings);
        *lives->findings = *own;
        struct analysis *const earlier = lives->worst;
        lives->worst = lives->current;
        lives->current = earlier;
    }
    lives->count++;
    free(own);
}

static void end_life(struct lives *lives, const struct analysis *whole)
{
    if (lives->current == NULL) {
        lives->current = analysis_copy(whole);
        lives->worst = analysis_new(false);
        lives->findings = memory_alloc(1, sizeof *lives->findings);
    }
    lives->current->exited = true;
    judge_current(lives);
    analysis_reset(lives->current, whole->from, whole->to);
}

void lives_add(struct lives *lives, const struct analysis *whole, const struct frame *frame)
{
    if (analysis_begins_life(frame) && whole->frames > 0 &&
        !(analysis_time_of(frame) > whole->to)) {
        end_life(lives, whole);
    }
    if (lives->current != NULL) {
        analysis_add(lives->current, frame);
    }
}

const struct analysis *lives_conclude(struct lives *lives, const struct analysis *whole,
                                      struct findings *findings)
{
    if (lives->current == NULL) {
        findings_draw(findings, whole);
        return whole;
    }
    judge_current(lives);
    *findings = *lives->findings;
    return lives->worst;
}

void lives_free(struct lives *lives)
{
    analysis_free(lives->current);
    analysis_free(lives->worst);
    free(lives->findings);
}
