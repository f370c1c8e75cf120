#include "source/jvm/gclog/log_survey.h"

#include "base/memory.h"
#include "base/text.h"
#include "source/jvm/gclog/mixing.h"
#include "source/jvm/gclog/other_kinds.h"
#include "source/jvm/gclog/rotation.h"
#include "source/jvm/gclog/wrappers.h"

#include <math.h>
#include <stdlib.h>

/* Of the whole work on a log. */
#define SURVEY_SHARE 0.1

struct log_survey {
    struct file_set *set;
    const struct decoders *decoders;
    struct members *members;
    uint64_t total_bytes;
    bool is_in_member;
    uint64_t offset;  /* in the member, of what the splitter has been given */
    uint64_t heading; /* of JDK 8's heading, if no record has followed it; else 0 */
    struct log_piece piece;
    struct log_pieces pieces;
    struct mixing mixing;
    struct error damage;
    struct error other_kind; /* why there is no log, if there is none */
    size_t member_count;
    struct line_splitter lines;
    char room[LINE_LIMIT];
};

struct log_survey *log_survey_new(struct file_set *set, const struct decoders *decoders)
{
    struct log_survey *survey = memory_alloc(1, sizeof *survey);
    survey->set = set;
    survey->decoders = decoders;
    survey->members = members_open(set, decoders);
    survey->total_bytes = file_set_bytes(set);
    return survey;
}

void log_survey_free(struct log_survey *survey)
{
    if (survey != NULL) {
        members_close(survey->members);
        log_pieces_free(&survey->pieces);
        free(survey);
    }
}

static void begin_piece(struct log_survey *survey, uint64_t offset)
{
    const struct member *member = members_current(survey->members);
    survey->piece = log_piece_at(member->place, member->modified, offset);
}

static void end_piece(struct log_survey *survey, uint64_t offset)
{
    survey->piece.to = offset;
    if (survey->piece.lines > 0) {
        log_pieces_add(&survey->pieces, &survey->piece, members_current(survey->members)->name);
    }
}

static void take_line(struct log_survey *survey, struct string_view text, uint64_t offset)
{
    const struct log_sign sign =
        log_line_sign(wrappers_remove(survey->decoders, text, survey->room));
    if (sign.kind == SIGN_HEADING) {
        survey->heading = survey->heading > 0 ? survey->heading : offset;
    }
    if (sign.kind == SIGN_NONE || sign.kind == SIGN_HEADING) {
        survey->piece.lines += sign.kind == SIGN_HEADING;
        return;
    }
    offset = survey->heading > 0 ? survey->heading : offset;
    survey->heading = 0;
    const bool breaks = log_piece_is_broken_by(&survey->piece, &sign);
    mixing_add(&survey->mixing, &sign, breaks ? &survey->piece : NULL);
    if (breaks && survey->pieces.count < MOST_LOG_PIECES) {
        end_piece(survey, offset);
        begin_piece(survey, offset);
    }
    log_piece_add_line(&survey->piece, &sign, offset);
}

static uint64_t next_line_offset(const struct log_survey *survey)
{
    return survey->offset - (survey->lines.end - survey->lines.start);
}

static void end_member(struct log_survey *survey)
{
    const uint64_t offset = next_line_offset(survey);
    take_line(survey, line_splitter_rest(&survey->lines), offset);
    end_piece(survey, survey->offset);
    survey->is_in_member = false;
}

/* False for a kind that has no lines. */
static bool look_at_head(struct log_survey *survey, struct string_view head)
{
    const struct other_kind *kind = other_kind_of(head);
    if (kind != NULL && survey->other_kind.cause[0] == '\0') {
        other_kind_refuse(kind, members_current(survey->members)->name, &survey->other_kind);
    }
    return kind == NULL || kind->may_hold_a_log;
}

static enum member_step read_block(struct log_survey *survey, uint64_t *bytes, struct error *err)
{
    size_t size = 0;
    char *room = line_splitter_room(&survey->lines, &size);
    enum member_step step = members_read(survey->members, room, &size, err);
    if (step == MEMBER_READY && survey->offset == 0 &&
        !look_at_head(survey, (struct string_view){room, size})) {
        step = MEMBER_END;
    }
    if (step != MEMBER_READY) {
        end_member(survey);
        return step == MEMBER_END ? MEMBER_READY : step;
    }
    *bytes -= size < *bytes ? size : *bytes;
    survey->offset += size;
    line_splitter_added(&survey->lines, size);
    struct string_view line;
    for (uint64_t offset = next_line_offset(survey); line_splitter_next(&survey->lines, &line);
         offset = next_line_offset(survey)) {
        take_line(survey, line, offset);
    }
    return step;
}

static enum member_step begin_member(struct log_survey *survey, struct error *err)
{
    const enum member_step step = members_next(survey->members, err);
    if (step == MEMBER_READY) {
        survey->is_in_member = true;
        survey->offset = survey->heading = 0;
        survey->lines.saw_line_feed = false;
        survey->mixing = (struct mixing){0};
        survey->member_count++;
        begin_piece(survey, 0);
    }
    return step;
}

static bool conclude(struct log_survey *survey, struct error *err)
{
    const struct file_set *set = survey->set;
    if (survey->pieces.count > 0 || set->pipe >= 0 || file_set_is_stopped(set)) {
        return log_pieces_order(&survey->pieces, err);
    }
    if (survey->damage.cause[0] != '\0' || survey->other_kind.cause[0] != '\0') {
        *err = survey->damage.cause[0] != '\0' ? survey->damage : survey->other_kind;
    } else if (survey->member_count == 0) {
        error_set(err, "%s is empty", set->name);
    } else {
        other_kind_refuse(NULL, set->name, err);
    }
    if (survey->member_count > 1 || set->paths != NULL) {
        const struct error reason = *err;
        const bool is_known =
            survey->damage.cause[0] != '\0' || survey->other_kind.cause[0] != '\0';
        error_set(err, "there is no GC log in %s%s%s", set->name, is_known ? ": " : "",
                  is_known ? reason.cause : "");
        error_advise(err, "%s", reason.remedy);
    }
    return false;
}

enum survey_step log_survey_read(struct log_survey *survey, uint64_t bytes, struct error *err)
{
    enum member_step step = MEMBER_READY;
    while (step != MEMBER_END && !file_set_is_stopped(survey->set)) {
        if (bytes == 0) {
            return SURVEY_MORE;
        }
        struct error problem = {0};
        step = survey->is_in_member ? read_block(survey, &bytes, &problem)
                                    : begin_member(survey, &problem);
        if (step == MEMBER_REFUSED) {
            *err = problem;
            return SURVEY_REFUSED;
        }
        if (mixing_is_found(&survey->mixing, !survey->is_in_member,
                            members_current(survey->members)->name, err)) {
            return SURVEY_REFUSED;
        }
        if (step == MEMBER_DAMAGED && survey->damage.cause[0] == '\0') {
            survey->damage = problem;
        }
        atomic_store(&survey->set->progress,
                     SURVEY_SHARE * fmin(1, (double)members_consumed(survey->members) /
                                                (double)(survey->total_bytes + 1)));
    }
    return conclude(survey, err) ? SURVEY_DONE : SURVEY_REFUSED;
}

const struct log_pieces *log_survey_pieces(const struct log_survey *survey)
{
    return &survey->pieces;
}

const struct error *log_survey_damage(const struct log_survey *survey)
{
    return survey->damage.cause[0] != '\0' ? &survey->damage : NULL;
}

static bool are_one_run(const struct log_pieces *pieces, const struct file_set *set)
{
    bool is_one = pieces->count > 1;
    for (size_t i = 1; i < pieces->count; i++) {
        const struct log_piece *before = &pieces->items[i - 1];
        const struct log_piece *piece = &pieces->items[i];
        is_one &=
            !piece->begins_run &&
            (piece->follows_closely || rotation_is_one_set(file_set_name(set, before->place.file),
                                                           file_set_name(set, piece->place.file)));
    }
    return is_one;
}

bool log_survey_is_one_run(const char *const *paths, size_t count)
{
    struct decoders decoders;
    struct file_set *set = file_set_of_paths(paths, count, IGNORED_ERROR);
    struct log_survey *survey = set != NULL && decoders_load(&decoders, IGNORED_ERROR)
                                    ? log_survey_new(set, &decoders)
                                    : NULL;
    const bool is_one = survey != NULL &&
                        log_survey_read(survey, UINT64_MAX, IGNORED_ERROR) == SURVEY_DONE &&
                        !survey->pieces.had_copies && are_one_run(&survey->pieces, set);
    log_survey_free(survey);
    file_set_free(set);
    return is_one;
}
