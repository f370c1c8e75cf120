/* What must hold whatever the input was, and what the targets share. */
#pragma once

#include "base/cursor.h"
#include "fuzz/support/targets.h"
#include "support/testing.h"

struct frame;
struct session;
struct view;

/* Valid UTF-8 that no terminal would take as a command. Line ends and tabs are allowed. */
void check_text(const char *text);
/* It names a cause, on one line. */
void check_error(const struct error *err);
/* Its texts are safe, a recording gives it back unchanged, and every export takes it. */
void check_frame(const struct frame *frame);
/* Reads the bytes as a counter file or a GC log, and checks what comes of it. */
void check_file(const uint8_t *bytes, size_t length);
/* Draws the view at a size that `choice` picks, before and after some keys. */
void check_drawing(struct session *session, const struct view *view, uint64_t choice);
/* The same for one of the built-in views. */
void check_built_in_view(struct session *session, uint64_t choice);

/* Different inputs give different numbers, from which a target makes its choices. */
uint64_t fuzz_choice(const uint8_t *bytes, size_t length);
/* A NUL-terminated copy. Free it. */
char *fuzz_text(const uint8_t *bytes, size_t length);
/* Takes a place and up to 8 bytes from `patches`, and writes them there. */
void fuzz_patch(struct cursor *patches, uint8_t *memory, size_t size);
