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

struct string_view {
    char text[160];
    int width; /* 0: not shown */
    struct pen pen;
};

static void PRINTF_LIKE(3, 4)
    string_view_set(struct string_view *piece, struct pen pen, const char *format, ...)
{
    TEXT_FORMAT(piece->text, sizeof piece->text, format);
    piece->width = canvas_measure(piece->text);
    piece->pen = pen;
}

static void describe_target(struct string_view *pieces, const struct frame *frame, const char *file)
{
    const char *name = frame_text(frame, "process.name");
    const char *version = frame_text(frame, "jvm.version");
    const char *collector = frame_text(frame, "gc.collector");
    string_view_set(&pieces[PIECE_PROGRAM], pen_bold(ROLE_ACCENT), "heaptop");
    string_view_set(&pieces[PIECE_NAME], pen_bold(ROLE_STRONG), "%s", name != NULL ? name : file);
    if (frame->pid != 0) {
        string_view_set(&pieces[PIECE_PID], pen_of(ROLE_TEXT), "%d", frame->pid);
    }
    if (version != NULL) {
        string_view_set(&pieces[PIECE_JDK], pen_of(ROLE_MUTED), "JDK %s", version);
    }
    if (collector != NULL) {
        string_view_set(&pieces[PIECE_COLLECTOR], pen_of(ROLE_TEXT), "%s", collector);
    }
    const char *clock = frame_text(frame, "gclog.clock");
    if (frame_table(frame, "processes") != NULL ||
        (clock != NULL && !text_equals(clock, "uptime"))) {
        return; /* the time axis is no uptime */
    }
    if (frame->uptime >= 0 && frame->uptime < 100) {
        string_view_set(&pieces[PIECE_UPTIME], pen_of(ROLE_MUTED), "up %.0fs",
                        floor(frame->uptime));
    } else if (!isnan(frame->uptime)) {
        string_view_set(&pieces[PIECE_UPTIME], pen_of(ROLE_MUTED), "up %s",
                        unit_format(frame->uptime, UNIT_SECONDS).text);
    }
}

static void describe_mode(struct string_view *piece, const struct session_status *status,
                          bool still)
{
    if (!isnan(status->progress)) {
        string_view_set(piece, pen_bold(ROLE_INFO), "READING %.0f%%",
                        floor(100 * status->progress));
    } else if (status->paused && !still) {
        string_view_set(piece, pen_bold(ROLE_WARNING), "PAUSED");
    } else if (status->following && status->growing) {
        string_view_set(piece, pen_bold(ROLE_GOOD), "● LIVE");
    } else if (!status->following && status->position < status->end && !still) {
        string_view_set(piece, pen_bold(ROLE_INFO), "▶ REPLAY %gx", status->speed);
    } else if (status->origin != ORIGIN_PROCESS) {
        string_view_set(piece, pen_bold(ROLE_INFO), "%s",
                        status->origin == ORIGIN_FILE ? "FILE" : "REPLAY");
    }
}

static void describe_state(struct string_view *pieces, const struct frame *frame,
                           const struct session_status *status, bool still)
{
    const char *state = frame_text(frame, "process.state");
    describe_mode(&pieces[PIECE_MODE], status, still);
    if (state != NULL && text_equals(state, "exited")) {
        string_view_set(&pieces[PIECE_EXITED], pen_bold(ROLE_CRITICAL), "EXITED");
        pieces[PIECE_MODE].width *= !(status->following && status->growing);
    } else if (state != NULL && text_equals(state, "stopped")) {
        string_view_set(&pieces[PIECE_EXITED], pen_bold(ROLE_CRITICAL), "STOPPED");
    }
    if (status->stalled) {
        string_view_set(&pieces[PIECE_STALLED], pen_bold(ROLE_CRITICAL), "STALLED");
        pieces[PIECE_MODE].width *= !status->following;
    }
    if (status->recording_path != NULL) {
        string_view_set(&pieces[PIECE_RECORDING], pen_bold(ROLE_CRITICAL), "● REC %s",
                        unit_format((double)status->recording_bytes, UNIT_BYTES).text);
    }
    if (!isnan(frame->time)) {
        string_view_set(&pieces[PIECE_CLOCK], pen_of(ROLE_TEXT), "%s",
                        show_clock(frame, frame->uptime, status->paused).text);
    }
    const double behind = status->end - status->position;
    if (status->growing && !status->following && behind >= 1) {
        string_view_set(&pieces[PIECE_BEHIND], pen_of(ROLE_MUTED), "(-%s)",
                        unit_format(behind, UNIT_SECONDS).text);
    }
}

static void describe_access(struct string_view *pieces, uint32_t requests)
{
    if ((requests & REQUEST_ATTACH) != 0) {
        string_view_set(&pieces[PIECE_ATTACH], pen_bold(ROLE_WARNING), "ATTACH");
    }
    if ((requests & REQUEST_AGENT) != 0) {
        string_view_set(&pieces[PIECE_AGENT], pen_bold(ROLE_WARNING), "AGENT");
    }
}

static int width_of(const struct string_view *pieces, size_t first)
{
    int width = 0;
    for (size_t i = first; i < PIECE_LIMIT; i++) {
        width += pieces[i].width > 0 ? pieces[i].width + GAP : 0;
    }
    return width - GAP;
}

/* The name is cut, down to SHORT_NAME, only for pieces that matter more than its tail. */
static void make_room(struct string_view *pieces, int room)
{
    static const enum piece_name dispensable[] = {PIECE_PROGRAM,  PIECE_NAME,   PIECE_BEHIND,
                                                  PIECE_JDK,      PIECE_UPTIME, PIECE_CLOCK,
                                                  PIECE_COLLECTOR};
    struct string_view *name = &pieces[PIECE_NAME];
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
    struct string_view pieces[PIECE_LIMIT] = {0};
    struct rect row = rect_inset(bar, 1, 0);
    describe_target(pieces, frame, status.name);
    describe_state(pieces, frame, &status, scene->still);
    describe_access(pieces, session_requests(scene->session));
    make_room(pieces, row.width);
    struct rect right = rect_cut_right(&row, width_of(pieces, PIECE_RECORDING));
    for (size_t i = 0; i < PIECE_LIMIT; i++) {
        struct rect *side = i < PIECE_RECORDING ? &row : &right;
        if (pieces[i].width > 0) {
            canvas_label(canvas, rect_cut_left(side, pieces[i].width), pieces[i].text, ALIGN_LEFT,
                         pieces[i].pen);
            rect_cut_left(side, GAP);
        }
    }
    canvas_highlight(canvas, bar, ROLE_BAR);
}
