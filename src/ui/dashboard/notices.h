/* Messages at the foot of the screen. Each stays for a few seconds, or until the next key. */
#pragma once

#include "view/config.h"

enum { NOTICE_SIZE = ERROR_LINE_SIZE, MAX_NOTICES = 4 };

struct notice {
    char text[NOTICE_SIZE];
    enum severity severity;
    bool answers_key;
};

/* Zero-initialised, there are none. */
struct notices {
    struct notice items[MAX_NOTICES]; /* the first is on screen */
    size_t count;
    double shown_since;
};

/* The answer to a key, shown at once. */
void notices_say(struct notices *notices, const char *format, ...) PRINTF_LIKE(2, 3);
void notices_complain(struct notices *notices, const struct error *err);
/* News that waits its turn. When too much is waiting, the oldest goes. */
void notices_queue(struct notices *notices, enum severity severity, const char *text);

/* NULL when there is none. */
const struct notice *notices_current(const struct notices *notices);
void notices_dismiss(struct notices *notices);
/* Seconds until the current one is over; INFINITY when there is none. */
double notices_timeout(const struct notices *notices, double now);
/* True when one has just ended. */
bool notices_expire(struct notices *notices, double now);
