#include "cli/snapshot.h"

#include "cli/command.h"
#include "cli/settings.h"
#include "cli/span.h"
#include "ui/canvas/canvas_output.h"
#include "ui/screen/screen.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

/* Long enough for a rate over a second. */
#define BRIEF_WATCH 1.2

enum format { FORMAT_TEXT, FORMAT_ANSI, FORMAT_SVG };

const struct option_spec ascii_option = {.name = "ascii",
                                         .help = "draw with ASCII characters only"};
static const struct option_spec size_option = {
    .name = "size", .value = "COLUMNSxROWS", .help = "the size of the screen (default 120x36)"};
static const struct option_spec at_option = {
    .name = "at", .value = "TIME", .help = "the moment to show (default: the end)"};
static const struct option_spec format_option = {
    .name = "format", .value = "text|ansi|svg", .help = "what to print (default text)"};

struct picture {
    struct size size;
    size_t format;
    const char *at; /* NULL for the end */
    bool ascii;
};

static bool read_size(const char *text, struct size *size, struct error *err)
{
    if (text == NULL) {
        return true;
    }
    char *end = NULL;
    const long width = strtol(text, &end, 10);
    const bool split = tolower((unsigned char)end[0]) == 'x' && isdigit((unsigned char)end[1]);
    const long height = split ? strtol(end + 1, &end, 10) : 0;
    if (*end != '\0' || width < 1 || width > CANVAS_MAX_WIDTH || height < 1 ||
        height > CANVAS_MAX_HEIGHT) {
        error_set(err, "--size: '%s' is not a size from 1x1 to %dx%d", text, CANVAS_MAX_WIDTH,
                  CANVAS_MAX_HEIGHT);
        return error_advise(err, "give columns and rows, as in 120x36");
    }
    *size = (struct size){(int)width, (int)height};
    return true;
}

static bool read_picture(const struct arguments *arguments, struct picture *picture,
                         struct error *err)
{
    *picture = (struct picture){.size = {120, 36},
                                .at = arguments_text(arguments, &at_option),
                                .ascii = arguments_has(arguments, &ascii_option)};
    return read_size(arguments_text(arguments, &size_option), &picture->size, err) &&
           arguments_choice(arguments, &format_option, &picture->format, err) &&
           span_check_time(arguments, &at_option, err);
}

/* A process would never end by itself, so without --duration it is watched only briefly. */
static bool gather(struct session *session, const struct arguments *arguments, const char *at,
                   struct error *err)
{
    if (session_status(session).origin != ORIGIN_PROCESS ||
        arguments_has(arguments, &option_duration)) {
        return session_gather(session, err);
    }
    double wanted = BRIEF_WATCH;
    if (at != NULL && !unit_parse_duration(at + (at[0] == '+'), &wanted, IGNORED_ERROR)) {
        wanted = BRIEF_WATCH;
    }
    double first = NAN;
    for (;;) {
        const struct frame *frame = NULL;
        const enum session_step step = session_next(session, &frame, err);
        if (step != SESSION_FRAME) {
            return step == SESSION_END;
        }
        first = isnan(first) ? frame->uptime : first;
        if (!(frame->uptime - first < wanted)) {
            return true;
        }
    }
}

static bool choose_moment(struct session *session, const char *text, double span, struct error *err)
{
    const struct session_status status = session_status(session);
    const double length = status.position - status.start;
    double time = NAN;
    if (text != NULL && !session_parse_time(session, text + (text[0] == '+'), &time, err)) {
        return false;
    }
    const double at = time < status.start ? 0 : time - status.start;
    if (at > length + fmax(status.interval, 0)) {
        error_set(err, "--at %s is past the end", text);
        return error_advise(err, "there is only %s", unit_format(length, UNIT_SECONDS).text);
    }
    if (!isnan(at)) {
        session_seek(session, status.start + at);
    }
    /* Nobody can zoom a picture: its charts are as wide as what there is to show. */
    const double shown = fmin(at, length);
    session_set_span(session, status.origin == ORIGIN_PROCESS || isnan(at) || shown < span
                                  ? fmax(shown, 1)
                                  : span);
    return true;
}

static enum status print_screen(struct session *session, const struct settings *settings,
                                const struct picture *picture, struct error *err)
{
    const struct view *tabs[SCREEN_MAX_TABS];
    struct scene scene = {.session = session, .still = true};
    struct screen *screen = screen_new();
    struct canvas canvas = {
        .ascii = picture->ascii || settings->config->glyphs == GLYPHS_ASCII,
        .colorless = picture->format == FORMAT_TEXT || canvas_is_colorless_in(&settings->theme),
        .letters = settings->theme.letters,
    };
    scene_set_tabs(&scene, tabs, settings->library, settings->view);
    canvas_reset(&canvas, picture->size.width, picture->size.height);
    screen_draw(screen, &scene, &canvas);

    struct buffer out = {0};
    if (picture->format == FORMAT_TEXT) {
        canvas_output_text(&canvas, &out);
    } else if (picture->format == FORMAT_ANSI) {
        canvas_output_ansi(&canvas, &settings->theme, &out);
    } else {
        canvas_output_svg(&canvas, &settings->theme, &out);
    }
    enum status status = STATUS_DONE;
    command_flush(&out, &status, err);
    buffer_free(&out);
    canvas_free(&canvas);
    screen_free(screen);
    return status;
}

static int show_target(const struct arguments *arguments, const struct settings *settings,
                       const struct picture *picture, struct error *err)
{
    const struct config *config = settings->config;
    struct target_request request = {
        .use = TARGET_PRINTS,
        .options = settings_session_options(config, true),
    };
    const struct library_entry *entry =
        settings->view != NULL ? library_find(settings->library, settings->view) : NULL;
    if (entry != NULL && entry->view != NULL && view_panel_shows_stacks(&entry->view->root)) {
        request.options.source.requests |= REQUEST_STACKS;
    }
    struct target target;
    enum status status = target_open(&target, arguments, &request, err);
    if (status != STATUS_DONE) {
        return (int)status;
    }
    if (!gather(target.session, arguments, picture->at, err)) {
        status = STATUS_UNREADABLE;
    } else if (!choose_moment(target.session, picture->at, config->window, err)) {
        status = STATUS_USAGE;
    } else {
        status = print_screen(target.session, settings, picture, err);
    }
    target_close(&target);
    return (int)status;
}

int snapshot_run(const struct arguments *arguments, struct error *err)
{
    struct picture picture;
    struct settings settings;
    if (!read_picture(arguments, &picture, err) || !settings_load(arguments, &settings, err)) {
        return STATUS_USAGE;
    }
    const int status = show_target(arguments, &settings, &picture, err);
    settings_free(&settings);
    return status;
}

static const struct option_spec *const options[] = {
    &view_option,  &size_option,  &at_option,     &option_duration, &format_option,
    &theme_option, &ascii_option, &config_option, TARGET_OPTIONS,   NULL,
};

const struct command snapshot_command = {
    .name = "snapshot",
    .operands = "TARGET",
    .summary = "print one screen, without a terminal",
    .details = "A process is watched for about a second, so that rates exist, or for --duration.",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .joins_logs = true,
    .launches = true,
    .run = snapshot_run,
};
