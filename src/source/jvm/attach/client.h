/*
 * HotSpot's attach protocol: one request a connection, each with a deadline. The calls block, so
 * they belong in a background source. Only for a user who asked: the first may signal the JVM.
 */
#pragma once

#include "source/jvm/attach/temp_folder.h"
#include "source/source.h"

enum { ATTACH_ARGUMENTS = 3, ATTACH_ARGUMENT_LIMIT = 1000, ATTACH_REPLY_LIMIT = 64 << 20 };

enum attach_support { ATTACH_UNKNOWN, ATTACH_DISABLED, ATTACH_ENABLED };

struct attach_target {
    const struct process *process;
    enum attach_support support;
    struct temp_folder temp;          /* an empty path stands for the usual one */
    const _Atomic double *give_up_at; /* ends any wait early; may be NULL */
};

/* `counters` are the process's own, as a frame has them. The result may be kept. */
struct attach_target attach_target_of(const struct process *process,
                                      const struct scalars *counters);
struct attach_target attach_target_of_source(const struct source_context *context);

/* Whether a wait for the JVM is over: by its deadline, by the source's closing, or by its end. */
bool attach_wait_is_over(const struct attach_target *target, double deadline);
/* False, with `err`, while the JVM is stopped by a signal or a debugger. */
bool attach_check_running(const struct process *process, struct error *err);

struct attach_request {
    const char *operation;                   /* such as "jcmd" or "load" */
    const char *arguments[ATTACH_ARGUMENTS]; /* NULL for an empty one */
    double timeout;
    /* For undoing: a stopped JVM is sent the request too, and runs it when it continues. */
    bool even_if_stopped;
};

enum attach_result {
    ATTACH_DONE,       /* status 0; many commands report their failures this way too, in the text */
    ATTACH_FAILED,     /* it was not sent, or the JVM refused it */
    ATTACH_UNANSWERED, /* it was sent, so it may have run, or may still */
};

/* Replaces `reply` with the JVM's text, which is untrusted. Unless ATTACH_DONE, `err` says why. */
enum attach_result attach_run(const struct attach_target *target,
                              const struct attach_request *request, struct buffer *reply,
                              struct error *err);
/* A diagnostic command as jcmd takes it, such as "VM.native_memory summary". */
enum attach_result attach_command(const struct attach_target *target, const char *command,
                                  double timeout, struct buffer *reply, struct error *err);
