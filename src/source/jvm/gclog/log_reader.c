#include "source/jvm/gclog/log_reader.h"

#include "base/memory.h"
#include "base/stop.h"
#include "source/jvm/gclog/log_survey.h"
#include "source/jvm/gclog/other_kinds.h"
#include "source/jvm/gclog/wrappers.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { FIRST_SURVEY = 4 << 20 };

struct log_reader {
    struct file_set *set;
    struct decoders decoders;
    struct log_survey *survey;
    const struct log_pieces *pieces; /* NULL until it is done */
    struct members *members;
    struct log_parser *parser;
    size_t next_piece;
    uint64_t left; /* of the current one */
    double size, done, first_progress;
    bool has_given;
    bool has_ended;
    struct error damage;
    struct line_splitter lines;
    char room[LINE_LIMIT];
};

static bool survey(struct log_reader *reader, uint64_t bytes, struct error *err)
{
    const enum survey_step step = log_survey_read(reader->survey, bytes, err);
    if (step == SURVEY_DONE) {
        reader->pieces = log_survey_pieces(reader->survey);
        for (size_t i = 0; i < reader->pieces->count; i++) {
            reader->size += (double)(reader->pieces->items[i].to - reader->pieces->items[i].from);
        }
        reader->first_progress = atomic_load(&reader->set->progress);
    }
    return step != SURVEY_REFUSED;
}

struct log_reader *log_reader_open(struct file_set *set, struct error *err)
{
    struct log_reader *reader = memory_alloc(1, sizeof *reader);
    reader->set = set;
    reader->parser = log_parser_new();
    if (decoders_load(&reader->decoders, err)) {
        reader->survey = log_survey_new(set, &reader->decoders);
        reader->members = members_open(set, &reader->decoders);
    }
    if (reader->survey == NULL || !survey(reader, FIRST_SURVEY, err)) {
        log_reader_close(reader);
        return NULL;
    }
    return reader;
}

void log_reader_close(struct log_reader *reader)
{
    members_close(reader->members);
    log_survey_free(reader->survey);
    log_parser_free(reader->parser);
    free(reader);
}

/* The file has changed since the survey. */
static void note_damage(struct log_reader *reader, enum member_step step, const struct error *why)
{
    reader->left = step == MEMBER_READY ? reader->left : 0;
    if (step == MEMBER_READY || reader->damage.cause[0] != '\0' ||
        file_set_is_stopped(reader->set)) {
        return;
    }
    reader->damage = *why;
    if (step == MEMBER_END) {
        error_set(&reader->damage, "%s changed while it was read", reader->set->name);
    }
}

static void begin_piece(struct log_reader *reader)
{
    const struct log_piece *piece = &reader->pieces->items[reader->next_piece++];
    struct error why = {0};
    if (piece->begins_run && piece->has_uptime && reader->next_piece > 1) {
        log_parser_expect_restart(reader->parser);
    } else if (piece->follows_a_loss) {
        log_parser_expect_gap(reader->parser);
    }
    reader->left = piece->to - piece->from;
    reader->lines.saw_line_feed = false;
    note_damage(reader, members_seek(reader->members, piece->place, piece->from, &why), &why);
}

static void read_piece(struct log_reader *reader)
{
    struct error why = {0};
    size_t size = 0;
    char *room = line_splitter_room(&reader->lines, &size);
    size = size < reader->left ? size : reader->left;
    note_damage(reader, members_read(reader->members, room, &size, &why), &why);
    line_splitter_added(&reader->lines, size);
    reader->left -= size < reader->left ? size : reader->left;
    reader->done += (double)size;
    atomic_store(&reader->set->progress, reader->first_progress + (1 - reader->first_progress) *
                                                                      reader->done / reader->size);
}

static bool read_pipe(struct log_reader *reader)
{
    size_t size = 0;
    char *room = line_splitter_room(&reader->lines, &size);
    const ssize_t count = reader->set->pipe >= 0 ? stop_read(reader->set->pipe, room, size) : 0;
    if (count < 0 && errno != ECANCELED) {
        error_set_errno(&reader->damage, "cannot read %s", reader->set->name);
    }
    line_splitter_added(&reader->lines, count > 0 ? (size_t)count : 0);
    return count > 0;
}

static void feed_rest(struct log_reader *reader)
{
    log_parser_feed_last(
        reader->parser,
        wrappers_remove(&reader->decoders, line_splitter_rest(&reader->lines), reader->room));
}

/* Each step feeds the parser at most once, as its events must be taken in between. */
static void step(struct log_reader *reader)
{
    struct string_view line;
    const bool has_rest = reader->lines.start < reader->lines.end;
    if (line_splitter_next(&reader->lines, &line)) {
        log_parser_feed(reader->parser, wrappers_remove(&reader->decoders, line, reader->room));
    } else if (file_set_is_stopped(reader->set)) {
        log_parser_finish(reader->parser);
        reader->has_ended = true;
    } else if (reader->left > 0) {
        read_piece(reader);
    } else if (reader->next_piece < reader->pieces->count) {
        (has_rest ? feed_rest : begin_piece)(reader);
    } else if (!read_pipe(reader)) {
        feed_rest(reader);
        log_parser_finish(reader->parser);
        reader->has_ended = true;
    }
}

const struct event *log_reader_next(struct log_reader *reader, struct error *err)
{
    err->cause[0] = '\0';
    if (reader->pieces == NULL && !survey(reader, UINT64_MAX, err)) {
        return NULL;
    }
    const struct event *event = NULL;
    while ((event = log_parser_take(reader->parser)) == NULL && !reader->has_ended) {
        step(reader);
    }
    reader->has_given |= event != NULL;
    if (!reader->has_given && reader->pieces->count == 0 &&
        log_reader_facts(reader)->collector == NULL && !file_set_is_stopped(reader->set)) {
        other_kind_refuse(NULL, reader->set->name, err);
    }
    return event;
}

const struct log_facts *log_reader_facts(const struct log_reader *reader)
{
    return log_parser_facts(reader->parser);
}

double log_reader_size(const struct log_reader *reader)
{
    return reader->pieces != NULL ? reader->size : (double)NAN;
}

const struct error *log_reader_damage(const struct log_reader *reader)
{
    return reader->damage.cause[0] != '\0' ? &reader->damage : log_survey_damage(reader->survey);
}
