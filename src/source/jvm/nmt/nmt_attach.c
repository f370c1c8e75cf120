/* Asking the JVM for Native Memory Tracking's reports. Neither leaves anything to undo. */
#include "source/jvm/nmt/nmt.h"

#include "base/memory.h"
#include "source/jvm/attach/client.h"
#include "source/jvm/nmt/nmt_text.h"

#include <math.h>
#include <stdlib.h>

#define SUMMARY_TIMEOUT 3.0
#define DETAIL_TIMEOUT 10.0

struct asker {
    struct attach_target target;
    struct buffer reply;
    struct nmt_summary summary;
    bool is_off; /* tracking cannot be turned on later, so the JVM is not asked again */
    struct error refusal;
};

static void *open_asker(const struct source_context *context, struct error *err)
{
    (void)err;
    struct asker *asker = memory_alloc(1, sizeof *asker);
    asker->target = attach_target_of_source(context);
    return asker;
}

static void close_asker(void *state)
{
    struct asker *asker = state;
    buffer_free(&asker->reply);
    free(asker);
}

static bool ask(struct asker *asker, const char *command, double timeout, struct error *err)
{
    return attach_command(&asker->target, command, timeout, &asker->reply, err) == ATTACH_DONE;
}

static bool sample_summary(void *state, const struct source_context *context, struct frame *part,
                           struct error *err)
{
    struct asker *asker = state;
    if (context->last) {
        return error_set(err, "the process has exited");
    }
    if (!asker->is_off) {
        if (!ask(asker, "VM.native_memory summary", SUMMARY_TIMEOUT, err)) {
            return false;
        }
        asker->is_off =
            !nmt_parse_summary(buffer_text(&asker->reply), &asker->summary, &asker->refusal);
    }
    if (asker->is_off) {
        *err = asker->refusal;
        return false;
    }
    nmt_publish(&asker->summary, part);
    return true;
}

/* The JVM's own report is preferred, so that the table then agrees with jcmd to the last KiB. */
static bool summary_applies(const struct source_context *context)
{
    return (context->requests & REQUEST_ATTACH) != 0;
}

static const char *const summary_provides[] = {"native", "native.reserved", "native.committed",
                                               NULL};

const struct source_ops nmt_attach_source = {
    .name = "nmt-attach",
    .reads = "Native Memory Tracking, by asking the JVM",
    .pace = PACE_BACKGROUND,
    .period = 2,
    .needs = REQUEST_ATTACH,
    .enabler = "use --attach",
    .provides = summary_provides,
    .applies = summary_applies,
    .open = open_asker,
    .sample = sample_summary,
    .close = close_asker,
};

static bool sample_detail(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct asker *asker = state;
    if (context->last) {
        return error_set(err, "the process has exited");
    }
    const bool read = ask(asker, "VM.native_memory detail", DETAIL_TIMEOUT, err) &&
                      nmt_parse_detail(buffer_text(&asker->reply), part, err);
    buffer_free(&asker->reply);
    frame_set(part, "native.detail.uptime", context->uptime);
    return read;
}

static bool detail_applies(const struct source_context *context)
{
    return (context->requests & REQUEST_NMT_DETAIL) != 0;
}

static const char *const detail_provides[] = {"native_regions", "native_sites", NULL};

/* It holds up safepoints, so it runs once each time that it is requested. */
const struct source_ops nmt_detail_source = {
    .name = "nmt-detail",
    .reads = "Native Memory Tracking's regions and call sites, asked for once",
    .pace = PACE_BACKGROUND,
    .period = INFINITY,
    .needs = REQUEST_NMT_DETAIL,
    .enabler = "press the key for nmt-detail in the dashboard",
    .provides = detail_provides,
    .applies = detail_applies,
    .open = open_asker,
    .sample = sample_detail,
    .close = close_asker,
};
