/*
 * Stacks, interned for the whole program, so that an event can carry one as a number. Stacks share
 * their callers, and are never freed. Any thread may call these.
 */
#pragma once

#include "base/text.h"

#define FRAME_DEEPER "[deeper]" /* stands for outer frames that the text has no room for */
#define FRAME_CUT "[cut short]" /* and for those that could not be read */
#define FRAME_RUNNING                                                                              \
    "[running]"               /* the stack of a thread that runs Java code, which cannot be read */
#define FRAME_OTHER "[other]" /* for the stacks that a table has no room to tell apart */
#define FILE_OF_NATIVE "Native Method"

enum { NO_STACK = 0, FRAME_NAME_SIZE = 384 };

/* The number of a frame's name, such as "com.acme.Cart.add:12". */
uint32_t stack_name_frame(const char *name);
/* Of such numbers, innermost first. Past half a million calls in all, a stack is "[no room]". */
uint32_t stack_of_frames(const uint32_t *frames, size_t count);
/* Of a text as stack_text writes it. */
uint32_t stack_parse(const char *text);

/* Outermost first, joined by ";". The result lies in `room`, and is empty for NO_STACK. */
const char *stack_text(uint32_t stack, char room[TEXT_MAX_SIZE]);
/* The innermost frame outside the JDK, or else the innermost, less its package. */
const char *stack_site(uint32_t stack);

bool stack_frame_is_of_jdk(const char *frame);
/* Of the JDK, or of a well-known server or framework: seldom the code to go and change. */
bool stack_frame_is_plumbing(const char *frame);
/* "a.b.Cart.add:12" is "Cart.add:12", so that a narrow column shows what matters. */
const char *stack_frame_without_package(const char *frame);
