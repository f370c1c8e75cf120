/* heaptop stacks: where each thread stands. */
#include "base/text.h"
#include "cli/target.h"
#include "report/stacks_page.h"

#define POLL_INTERVAL 0.02
/* For a collection that has the world stopped, and is moving the locks. */
#define LONGEST_WAIT 3.0

static const struct option_spec option_format = {"format", 0, "text|json|collapsed",
                                                 "how to print them"};

static bool has_stacks(const struct frame *frame)
{
    const struct table *threads = frame_table(frame, "threads");
    const struct column *stacks = table_find(threads, "stack");
    for (size_t row = 0; stacks != NULL && row < threads->row_count; row++) {
        if (table_text(threads, stacks, row) != NULL) {
            return true;
        }
    }
    return false;
}

/* A deadlock shows only at the second look. */
static bool is_enough(const struct frame *frame, unsigned *settled_looks)
{
    const struct table *locks = frame_table(frame, "locks");
    *settled_looks += locks != NULL && locks->quality == QUALITY_EXACT;
    return locks == NULL || *settled_looks > (locks->row_count > 0 ? 1 : 0);
}

static enum status gather(struct session *session, struct frame *found, struct error *err)
{
    const bool is_live = session_status(session).origin == ORIGIN_PROCESS;
    const struct frame *frame = NULL;
    enum session_step step = SESSION_END;
    unsigned settled_looks = 0;
    double began = NAN;
    while ((step = session_next(session, &frame, err)) == SESSION_FRAME) {
        if (has_stacks(frame) || !has_stacks(found)) {
            frame_copy(found, frame);
        }
        began = fmin(began, frame->uptime);
        if (is_live && (is_enough(frame, &settled_looks) || frame->uptime > began + LONGEST_WAIT)) {
            break;
        }
    }
    if (step == SESSION_FAILED || has_stacks(found)) {
        return step == SESSION_FAILED ? STATUS_UNREADABLE : STATUS_DONE;
    }
    const struct table *locks = frame_find_table(found, "locks");
    if (is_live && locks != NULL && locks->note.length > 0) {
        error_set(err, "%s", text_get(&locks->note));
    } else {
        error_set(err, "this target has no stacks");
        error_advise(err, "give a running JVM, or a recording made with --stacks");
    }
    return STATUS_UNREADABLE;
}

static int run(const struct arguments *arguments, struct error *err)
{
    size_t format = STACKS_TEXT;
    if (!arguments_choice(arguments, &option_format, &format, err)) {
        return STATUS_USAGE;
    }
    const struct target_request request = {
        .use = TARGET_PRINTS,
        .options = {.interval = POLL_INTERVAL, .source.requests = REQUEST_FRAMES},
    };
    struct target target;
    enum status status = target_open(&target, arguments, &request, err);
    if (status != STATUS_DONE) {
        return (int)status;
    }
    struct frame *found = frame_new();
    status = gather(target.session, found, err);
    target_close(&target);
    if (status == STATUS_DONE) {
        struct buffer out = {0};
        stacks_page_write(&out, found, (enum stacks_format)format);
        command_flush(&out, &status, err);
        buffer_free(&out);
    }
    frame_free(found);
    return (int)status;
}

const struct command stacks_command = {
    .name = "stacks",
    .operands = "TARGET",
    .summary = "print each thread's stack, and its lock, without a stop",
    .details =
        "It only reads the JVM's memory. Of a recording it prints the last stacks that it has.",
    .options = (const struct option_spec *const[]){&option_format, &option_show_secrets, NULL},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
