/* A JVM's options as one text, as `jvm.arguments` has them: joined, split, cut and masked. */
#pragma once

#include "base/buffer.h"
#include "base/string_view.h"
#include "frame/frame.h"

/* The last word of a text that lacks its end. */
#define OPTIONS_CUT_MARK "..."

/* Appends one, in quotes where its value could be taken for further options. */
void jvm_options_add(struct buffer *options, const char *option);
/* Appends `options`, which were joined without quotes, with quotes added to this one of them. */
void jvm_options_quote(const char *options, const char *option, struct buffer *out);
/*
 * Takes the next from `rest`. A value may hold blanks, so an option ends only before a word that
 * starts with a dash, a mask or the cut mark.
 */
struct string_view jvm_options_take(struct string_view *rest);

/*
 * Sets the metric to a list of words. One that `is_cut`, or that is too long for a frame, loses its
 * last word, which may be half of one, and gets the cut mark and `why` as its note.
 */
void jvm_options_publish(struct frame *frame, const char *metric, const char *words, bool is_cut,
                         const char *why);
bool jvm_options_are_cut(const char *options);

/* Each appends to `out`. They keep the JVM's own flags and the names of properties. */
void jvm_options_mask(const char *options, struct buffer *out);
void jvm_options_mask_flag(const char *name, const char *value, struct buffer *out);
/* Cuts up "-XX:+Name", "-XX:Name=1", "-Xmx1g" or "-Dname=value", and returns the name. */
const char *jvm_options_split(char *option, const char **value);
