#include "ui/dashboard/notices.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define LEAST_SECONDS 3.0
#define SECONDS_PER_LETTER 0.08

static void show_now(struct notices *notices, enum severity severity, const char *text)
{
    if (notices->count > 0 && notices->items[0].answers_key) {
        notices_dismiss(notices);
    }
    notices->count -= notices->count == MAX_NOTICES;
    memmove(notices->items + 1, notices->items, notices->count++ * sizeof notices->items[0]);
    notices->items[0] = (struct notice){.severity = severity, .answers_key = true};
    text_copy(notices->items[0].text, NOTICE_SIZE, text);
    notices->shown_since = clock_monotonic();
}

void notices_say(struct notices *notices, const char *format, ...)
{
    char text[NOTICE_SIZE];
    TEXT_FORMAT(text, sizeof text, format);
    show_now(notices, SEVERITY_INFO, text);
}

void notices_complain(struct notices *notices, const struct error *err)
{
    show_now(notices, SEVERITY_WARNING, error_line(err).text);
}

void notices_queue(struct notices *notices, enum severity severity, const char *text)
{
    if (notices->count == MAX_NOTICES) {
        notices_dismiss(notices);
    }
    if (notices->count == 0) {
        notices->shown_since = clock_monotonic();
    }
    struct notice *notice = &notices->items[notices->count++];
    *notice = (struct notice){.severity = severity};
    text_copy(notice->text, NOTICE_SIZE, text);
}

const struct notice *notices_current(const struct notices *notices)
{
    return notices->count > 0 ? &notices->items[0] : NULL;
}

void notices_dismiss(struct notices *notices)
{
    if (notices->count > 0) {
        memmove(notices->items, notices->items + 1, --notices->count * sizeof notices->items[0]);
        notices->shown_since = clock_monotonic();
    }
}

double notices_timeout(const struct notices *notices, double now)
{
    if (notices->count == 0) {
        return INFINITY;
    }
    const double reading_time = SECONDS_PER_LETTER * (double)strlen(notices->items[0].text);
    return notices->shown_since + LEAST_SECONDS + reading_time - now;
}

bool notices_expire(struct notices *notices, double now)
{
    const bool over = notices_timeout(notices, now) <= 0;
    if (over) {
        notices_dismiss(notices);
    }
    return over;
}
