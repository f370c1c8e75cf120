/* The events of a log at rest, from its pieces in their order, and then from the rest of its pipe.
 */
#pragma once

#include "source/jvm/gclog/log_parser.h"
#include "source/stream/file_set.h"

struct log_reader;

/* A small log is surveyed at once. A large one may still be refused later, by log_reader_next. */
struct log_reader *log_reader_open(struct file_set *set, struct error *err);
void log_reader_close(struct log_reader *reader);

/* Good until the next call. NULL at the end; `err` then has a cause only if it failed. */
const struct event *log_reader_next(struct log_reader *reader, struct error *err);
const struct log_facts *log_reader_facts(const struct log_reader *reader);
/* Bytes of text; NaN until the survey is done. */
double log_reader_size(const struct log_reader *reader);
/* What could not be read. NULL for nothing. */
const struct error *log_reader_damage(const struct log_reader *reader);
