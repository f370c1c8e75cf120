#include "ui/screen/bars.h"

#include "base/memory.h"
#include "base/text.h"
#include "ui/widgets/draw.h"

#include <math.h>

/* In the order in which they are drawn. Those from PIECE_RECORDING on keep to the right. */
enum piece_name {
    PIECE_PROGRAM,
    PIECE_PID,
    PIECE_NAME,
    PIECE_JDK,
    PIECE_COLLECTOR,
    PIECE_UPTIME,
    PIECE_RECORDING,
    PIECE_ATTACH,
    PIECE_AGENT,
    PIECE_STALLED,
    PIECE_EXITED,
    PIECE_MODE,
    PIECE_CLOCK,
    PIECE_BEHIND,
    PIECE_LIMIT,
};

enum { GAP = 2, SHORT_NAME = 16 };

struct title_piece {
    char text[160];
    int width; /* 0: not shown */
    struct pen pen;
};

static void PRINTF_LIKE(3, 4)
    set_piece(struct title_piece *piece, struct pen pen, const char *format, ...)
{
    TEXT_FORMAT(piece->text, sizeof piece->text, format);
    piece->width = canvas_measure(piece->text);
    piece->pen = pen;
}

static void describe_target(struct title_piece *pieces, const struct frame *frame, const char *file)
{
    const char *name = frame_text(frame, "process.name");
    const char *version = frame_text(frame, "jvm.version");
    const char *collector = frame_text(frame, "gc.collector");
    set_piece(&pieces[PIECE_PROGRAM], pen_bold(ROLE_ACCENT), "heaptop");
    set_piece(&pieces[PIECE_NAME], pen_bold(ROLE_STRONG), "%s", name != NULL ? name : file);
    if (frame->pid != 0) {
        set_piece(&pieces[PIECE_PID], pen_of(ROLE_TEXT), "%d", frame->pid);
    }
    if (version != NULL) {
        set_piece(&pieces[PIECE_JDK], pen_of(ROLE_MUTED), "JDK %s", version);
    }
    if (collector != NULL) {
        set_piece(&pieces[PIECE_COLLECTOR], pen_of(ROLE_TEXT), "%s", collector);
    }
    const char *clock = frame_text(frame, "gclog.clock");
    if (frame_table(frame, "processes") != NULL ||
        (clock != NULL && !text_equals(clock, "uptime"))) {
        return; /* the time axis is no uptime */
    }
    if (frame->uptime >= 0 && frame->uptime < 100) {
        set_piece(&pieces[PIECE_UPTIME], pen_of(ROLE_MUTED), "up %.0fs", floor(frame->uptime));
    } else if (!isnan(frame->uptime)) {
        set_piece(&pieces[PIECE_UPTIME], pen_of(ROLE_MUTED), "up %s",
                  unit_format(frame->uptime, UNIT_SECONDS).text);
    }
}

static void describe_mode(struct title_piece *piece, const struct session_status *status,
                          bool still)
{
    if (!isnan(status->progress)) {
        set_piece(piece, pen_bold(ROLE_INFO), "READING %.0f%%", floor(100 * status->progress));
    } else if (status->paused && !still) {
        set_piece(piece, pen_bold(ROLE_INFO), "PAUSED");
    } else if (status->following && status->growing) {
        set_piece(piece, pen_bold(ROLE_GOOD), "● LIVE");
    } else if (!status->following && status->position < status->end && !still) {
        set_piece(piece, pen_bold(ROLE_INFO), "▶ REPLAY %gx", status->speed);
    } else if (status->origin != ORIGIN_PROCESS) {
        set_piece(piece, pen_bold(ROLE_INFO), "%s",
                  status->origin == ORIGIN_FILE ? "FILE" : "REPLAY");
    }
}

static bool is_behind(const struct session_status *status)
{
    return status->growing && !status->following && isnan(status->progress);
}

static void describe_state(struct title_piece *pieces, const struct frame *frame,
                           const struct session_status *status, bool still)
{
    const char *state = frame_text(frame, "process.state");
    describe_mode(&pieces[PIECE_MODE], status, still);
    if (state != NULL && text_equals(state, "exited")) {
        set_piece(&pieces[PIECE_EXITED], pen_bold(ROLE_CRITICAL), "EXITED");
        pieces[PIECE_MODE].width *= !(status->following && status->growing);
    } else if (state != NULL && text_equals(state, "stopped")) {
        set_piece(&pieces[PIECE_EXITED], pen_bold(ROLE_CRITICAL), "STOPPED");
    }
    if (status->stalled) {
        set_piece(&pieces[PIECE_STALLED], pen_bold(ROLE_CRITICAL), "STALLED");
        pieces[PIECE_MODE].width *= !status->following;
    }
    if (status->recording_path != NULL) {
        set_piece(&pieces[PIECE_RECORDING], pen_bold(ROLE_ACCENT), "● REC %s",
                  unit_format((double)status->recording_bytes, UNIT_BYTES).text);
    }
    if (!isnan(frame->time)) {
        set_piece(&pieces[PIECE_CLOCK], pen_of(ROLE_TEXT), "%s",
                  show_clock(frame, frame->uptime, status->paused).text);
    }
    const double behind = status->end - status->position;
    if (is_behind(status)) {
        set_piece(&pieces[PIECE_BEHIND], pen_of(ROLE_MUTED), "NOT LIVE (-%s)",
                  unit_format(floor(behind), UNIT_SECONDS).text);
    }
}

static void describe_access(struct title_piece *pieces, uint32_t requests)
{
    if ((requests & REQUEST_ATTACH) != 0) {
        set_piece(&pieces[PIECE_ATTACH], pen_bold(ROLE_WARNING), "ATTACH");
    }
    if ((requests & REQUEST_AGENT) != 0) {
        set_piece(&pieces[PIECE_AGENT], pen_bold(ROLE_WARNING), "AGENT");
    }
}

static int width_of(const struct title_piece *pieces, size_t first)
{
    int width = 0;
    for (size_t i = first; i < PIECE_LIMIT; i++) {
        width += pieces[i].width > 0 ? pieces[i].width + GAP : 0;
    }
    return width - GAP;
}

/* The name is cut, down to SHORT_NAME, only for pieces that matter more than its tail. */
static void make_room(struct title_piece *pieces, int room)
{
    static const enum piece_name dispensable[] = {PIECE_PROGRAM, PIECE_NAME,  PIECE_JDK,
                                                  PIECE_UPTIME,  PIECE_CLOCK, PIECE_COLLECTOR,
                                                  PIECE_BEHIND};
    struct title_piece *name = &pieces[PIECE_NAME];
    const int whole_name = name->width;
    for (size_t i = 0; i < COUNT_OF(dispensable) && width_of(pieces, 0) > room; i++) {
        pieces[dispensable[i]].width =
            dispensable[i] == PIECE_NAME ? int_min(whole_name, SHORT_NAME) : 0;
    }
    name->width = int_clamp(name->width + room - width_of(pieces, 0), 0, whole_name);
}

void bars_draw_title_bar(struct canvas *canvas, struct rect *area, const struct scene *scene)
{
    const struct rect bar = rect_cut_top(area, 1);
    const struct frame *frame = session_frame(scene->session);
    const struct session_status status = session_status(scene->session);
    struct title_piece pieces[PIECE_LIMIT] = {0};
    struct rect row = rect_inset(bar, 1, 0);
    describe_target(pieces, frame, status.name);
    describe_state(pieces, frame, &status, scene->still);
    describe_access(pieces, session_requests(scene->session));
    make_room(pieces, row.width);
    /* The whole line changes, so that nobody takes the past for the present. */
    const struct pen past = pen_bold(ROLE_BANNER_INFO);
    if (is_behind(&status)) {
        canvas_fill(canvas, bar, ' ', past);
    }
    struct rect right = rect_cut_right(&row, width_of(pieces, PIECE_RECORDING));
    for (size_t i = 0; i < PIECE_LIMIT; i++) {
        struct rect *side = i < PIECE_RECORDING ? &row : &right;
        if (pieces[i].width > 0) {
            canvas_label(canvas, rect_cut_left(side, pieces[i].width), pieces[i].text, ALIGN_LEFT,
                         is_behind(&status) ? past : pieces[i].pen);
            rect_cut_left(side, GAP);
        }
    }
    canvas_highlight(canvas, bar, ROLE_BAR);
}
