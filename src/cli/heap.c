/* heaptop heap: what is in a heap, and what keeps it alive. */
#include "base/memory.h"
#include "base/stop.h"
#include "base/text.h"
#include "cli/target.h"
#include "report/heap_page.h"
#include "source/jvm/sources.h"

#include <math.h>
#include <unistd.h>

#define POLL_INTERVAL 0.02

static const struct option_spec option_holders = {
    "holders", 0, NULL, "also trace what keeps it alive, through named fields"};
static const struct option_spec option_format = {"format", 0, "text|json", "how to print it"};

struct look {
    bool wants_holders;
    bool shows_progress;
    bool has_announced;
    char progress[64];
    struct frame *found; /* the latest of each table */
};

static void show_progress(struct look *look, const struct frame *frame)
{
    const char *step = frame_text(frame, "walk.step");
    if (step != NULL && look->wants_holders && !look->has_announced) {
        look->has_announced = true;
        stop_print("heaptop: the trace takes up to %s of memory here, and none in the JVM\n",
                   unit_format(jvm_trace_need(frame_number(frame, "heap.used")), UNIT_BYTES).text);
    }
    char progress[sizeof look->progress] = "";
    if (step != NULL) {
        snprintf(progress, sizeof progress, "%s: %.0f%%", step,
                 100 * frame_number(frame, "walk.progress"));
    }
    if (look->shows_progress && !text_equals(progress, look->progress)) {
        stop_print("\r%*s\r%s", (int)strlen(look->progress), "", progress);
        text_copy(look->progress, sizeof look->progress, progress);
    }
}

/* The note of an absent one is kept too, until there is better. */
static void keep_table(struct look *look, const struct frame *frame, const char *name)
{
    const struct table *table = frame_find_table(frame, name);
    if (table != NULL &&
        (table->quality != QUALITY_ABSENT || frame_table(look->found, name) == NULL)) {
        table_copy(frame_add_table(look->found, name), table);
    }
}

/* The last sample of a recording can be minutes newer. */
static void date_trace(struct frame *found, double age)
{
    if (age > 0 && frame_table(found, "holders") != NULL) {
        struct table *holders = frame_add_table(found, "holders");
        char note[ERROR_PART_SIZE];
        snprintf(note, sizeof note, "traced %s before the recording's end; %s",
                 unit_format(age, UNIT_SECONDS).text, text_get(&holders->note));
        table_qualify(holders, holders->quality, note);
    }
}

static enum status gather(struct look *look, struct session *session, struct error *err)
{
    const bool is_live = session_status(session).origin == ORIGIN_PROCESS;
    const struct frame *frame = NULL;
    enum session_step step = SESSION_END;
    double trace_age = NAN;
    while ((step = session_next(session, &frame, err)) == SESSION_FRAME) {
        if (is_live) {
            show_progress(look, frame);
        } else {
            trace_age = frame->uptime - frame_number(frame, "walk.uptime");
        }
        keep_table(look, frame, "classes");
        keep_table(look, frame, "holders");
        if (is_live && frame_text(frame, "walk.step") == NULL) {
            break;
        }
    }
    date_trace(look->found, trace_age);
    const char *missing = look->wants_holders && frame_table(look->found, "holders") == NULL
                              ? "holders"
                          : frame_table(look->found, "classes") == NULL ? "classes"
                                                                        : NULL;
    if (step == SESSION_FAILED || missing == NULL) {
        return step == SESSION_FAILED ? STATUS_UNREADABLE : STATUS_DONE;
    }
    const struct table *table = frame_find_table(look->found, missing);
    if (is_live && step == SESSION_END) {
        stop_print("%s", look->progress[0] != '\0' ? "\n" : "");
        error_set(err, "it was stopped before it had seen all of the heap");
    } else if (is_live && table != NULL && table->note.length > 0) {
        error_set(err, "%s", text_get(&table->note));
    } else {
        error_set(err, "this target tells nothing of its %s", missing);
        error_advise(err, "%s",
                     look->wants_holders
                         ? "give a running JVM, or a recording made with --holders"
                         : "give a running JVM, or a recording of one whose memory was read");
    }
    return STATUS_UNREADABLE;
}

static int run(const struct arguments *arguments, struct error *err)
{
    size_t format = 0;
    if (!arguments_choice(arguments, &option_format, &format, err)) {
        return STATUS_USAGE;
    }
    struct look look = {.wants_holders = arguments_has(arguments, &option_holders),
                        .shows_progress = isatty(STDERR_FILENO)};
    const struct target_request request = {
        .use = TARGET_PRINTS,
        .options = {.interval = POLL_INTERVAL,
                    .source.requests = REQUEST_WALK | (look.wants_holders ? REQUEST_HOLDERS : 0)},
    };
    struct target target;
    enum status status = target_open(&target, arguments, &request, err);
    if (status != STATUS_DONE) {
        return (int)status;
    }
    look.found = frame_new();
    status = gather(&look, target.session, err);
    target_close(&target);
    if (status == STATUS_DONE) {
        struct buffer out = {0};
        (format == 0 ? heap_page_text : heap_page_json)(
            &out, frame_table(look.found, "classes"),
            look.wants_holders ? frame_table(look.found, "holders") : NULL);
        command_flush(&out, &status, err);
        buffer_free(&out);
    }
    frame_free(look.found);
    return (int)status;
}

const struct command heap_command = {
    .name = "heap",
    .operands = "TARGET",
    .summary = "count what is in the heap, and who holds it, without a stop",
    .details =
        "It only reads the JVM's memory, at low priority; Ctrl-C cancels it. Of a recording\n"
        "it prints the last sample, and the last trace.",
    .options = (const struct option_spec *const[]){&option_holders, &option_format,
                                                   &option_show_secrets, NULL},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
