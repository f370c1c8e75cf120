/*
 * A first reading of a set of files, which looks only at the times of the lines. It finds the
 * pieces in which time runs forward, and sees whether they are of one JVM.
 */
#pragma once

#include "source/jvm/gclog/log_pieces.h"

struct log_survey;

struct log_survey *log_survey_new(struct file_set *set, const struct decoders *decoders);
void log_survey_free(struct log_survey *survey);

enum survey_step { SURVEY_MORE, SURVEY_DONE, SURVEY_REFUSED };

/* Reads about so many bytes more. It is done, too, once the set is stopped. */
enum survey_step log_survey_read(struct log_survey *survey, uint64_t bytes, struct error *err);
/* Once it is done: in the order of their contents. */
const struct log_pieces *log_survey_pieces(const struct log_survey *survey);
/* The first file that could not be read to its end. NULL for none. */
const struct error *log_survey_damage(const struct log_survey *survey);

/* Whether these files are the pieces of one run of a JVM, and not runs that could be compared. */
bool log_survey_is_one_run(const char *const *paths, size_t count);
