/* A made-up JVM whose every value follows from the frame's index, so that tests know the truth. */
#pragma once

#include "session/query/query.h"
#include "support/testing.h"

#define STORY_START 10.0
#define STORY_EPOCH 1798200000.0
#define STORY_SPIKE 9e8
#define STORY_LONG_PAUSE 0.15

/* Every seventh frame brings a pause that began two frames before. Each of these happens once. */
enum { STORY_PAUSE_EVERY = 7, STORY_SPIKE_AT = 1234, STORY_LONG_PAUSE_AT = 2100 };

double story_time(size_t index);
double story_heap(size_t index);
double story_allocated(size_t index);
/* Of the pause that the frame brings. The duration is NaN when it brings none. */
double story_pause_start(size_t index);
double story_pause(size_t index);

void story_frame(size_t index, struct frame *frame);
void story_feed(struct session *session, size_t from, size_t until);
/* Records the first `count` frames to a scratch file, and returns its path. */
const char *story_record(const char *name, size_t count);

struct session *open_file_session(const char *path, struct session_options options);
/* Kept until the program ends. */
const struct expression *expression_of(const char *source);

/* A test that runs twice: its state opens the first `count` frames, live or from a recording. */
typedef struct session *story_opener(size_t count);
struct story_kind {
    story_opener *open;
};
extern struct story_kind story_live;
extern struct story_kind story_recorded;
#define live_and_recorded(test)                                                                    \
    {#test "_live", test, NULL, NULL, &story_live},                                                \
    {                                                                                              \
#test "_recorded", test, NULL, NULL, &story_recorded                                       \
    }
/* Paused at the last frame. */
struct session *story_open(void **state, size_t count);
