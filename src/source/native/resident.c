#include "source/native/native.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "source/native/budget.h"
#include "source/native/landmarks.h"
#include "source/native/survey.h"
#include "source/rights.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct resident {
    struct survey survey;
    struct claims claims;
    struct landmark_scratch scratch;
    struct budget budget;
    struct buffer statm;
    bool had_landmarks;
};

static struct footprint read_footprint(struct resident *resident, const struct process *process)
{
    enum { SIZE, RESIDENT, SHARED, TEXT, LIBRARY, DATA, FIELDS };
    double bytes[FIELDS] = {0};
    if (process_read(process, "statm", &resident->statm)) {
        char *next = buffer_text(&resident->statm);
        for (size_t i = 0; i < FIELDS; i++) {
            bytes[i] = strtod(next, &next) * (double)sysconf(_SC_PAGESIZE);
        }
    }
    return (struct footprint){bytes[SIZE], bytes[RESIDENT], bytes[DATA]};
}

static FILE *open_smaps(const struct process *process, struct error *err)
{
    int fd = openat(process->directory, "smaps", O_RDONLY | O_CLOEXEC);
    FILE *file = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (file == NULL) {
        error_set_errno(err, "cannot read /proc/%d/smaps", process->pid);
        if (errno == EACCES || errno == EPERM) {
            rights_advise(err, "the process's user", "CAP_SYS_PTRACE");
        }
        file_close(&fd);
    }
    return file;
}

static bool take_survey(struct resident *resident, const struct source_context *context,
                        FILE *smaps)
{
    const struct process *process = context->process;
    char program[PATH_MAX] = "";
    if (readlinkat(process->directory, "exe", program, sizeof program - 1) < 0) {
        program[0] = '\0';
    }
    const struct reader reader = reader_of_process(process->pid);
    struct pages pages = {.fd = openat(process->directory, "pagemap", O_RDONLY | O_CLOEXEC),
                          .size = (uint64_t)sysconf(_SC_PAGESIZE)};
    const struct labeller labeller = {
        .claims = &resident->claims,
        .pages = &pages,
        .reader = (context->requests & REQUEST_READ_MEMORY) != 0 ? &reader : NULL,
        .program = program,
    };
    const bool taken = survey_take(&resident->survey, smaps, &labeller);
    file_close(&pages.fd);
    return taken;
}

/* For a JVM, "anonymous" is a much poorer answer when it hides these. */
static void say_what_is_hidden(const struct survey_totals *totals, struct frame *part)
{
    const char *why = NULL;
    if (totals->areas[AREA_METASPACE].reserved == 0) {
        why = totals->areas[AREA_HEAP].reserved == 0
                  ? "heap, metaspace and gc count as anonymous, as the JVM's memory is not read; "
                    "'heaptop doctor' says why"
                  : "metaspace counts as anonymous; 'heaptop doctor' says why";
        column_qualify(table_column(frame_add_table(part, "resident"), "bytes"), QUALITY_ESTIMATE,
                       why);
    }
}

static bool read_areas(struct resident *resident, const struct source_context *context,
                       const struct landmarks *landmarks, struct frame *part, struct error *err)
{
    FILE *smaps = open_smaps(context->process, err);
    if (smaps == NULL) {
        return false;
    }
    resident->claims.count = 0;
    const bool by_nmt =
        landmarks != NULL && landmarks_claim(landmarks, &resident->scratch, &resident->claims);
    const bool taken = take_survey(resident, context, smaps);
    fclose(smaps);
    if (!taken) {
        return error_set(err, "process %d shows no mappings", context->process->pid);
    }
    const struct survey_totals *totals = &resident->survey.totals;
    survey_publish(&resident->survey, part);
    if (by_nmt) {
        frame_set(part, "native.stacks", (double)totals->claimed_stacks);
    }
    if (context->traits->is_jvm) {
        say_what_is_hidden(totals, part);
    }
    return true;
}

static void mark_stale(struct frame *part)
{
    static const char why[] =
        "the RSS has changed since; smaps is read rarely, as it is costly here";
    static const char *const names[] = {"resident", "mappings"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct table *table = frame_add_table(part, names[i]);
        if (table->quality > QUALITY_STALE) {
            table_qualify(table, QUALITY_STALE, why);
            table_touch(table);
        }
    }
}

static const struct landmarks *landmarks_of(const struct source_context *context)
{
    return (context->requests & REQUEST_READ_MEMORY) != 0
               ? context->state_of(context->sampler, &landmarks_source)
               : NULL;
}

static bool may_read(const struct resident *resident, const struct source_context *context,
                     const struct footprint *footprint)
{
    return resident->had_landmarks != (landmarks_of(context) != NULL) ||
           budget_allows(&resident->budget, context->uptime, footprint);
}

static bool has_work(void *state, const struct source_context *context)
{
    struct resident *resident = state;
    const struct footprint footprint = read_footprint(resident, context->process);
    return may_read(resident, context, &footprint) ||
           budget_is_outdated(&resident->budget, context->uptime, &footprint);
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct resident *resident = state;
    if (context->last) {
        return error_set(err, "the process has exited");
    }
    const struct landmarks *landmarks = landmarks_of(context);
    const struct footprint footprint = read_footprint(resident, context->process);
    if (frame_table(part, "resident") != NULL && !may_read(resident, context, &footprint)) {
        if (budget_is_outdated(&resident->budget, context->uptime, &footprint)) {
            mark_stale(part);
        }
        return true;
    }
    const double before = clock_thread_cpu();
    if (!read_areas(resident, context, landmarks, part, err)) {
        return false;
    }
    resident->had_landmarks = landmarks != NULL;
    resident->budget = (struct budget){context->uptime, clock_thread_cpu() - before, footprint};
    frame_set(part, "smaps.cost", ceil(resident->budget.cost * 1000) / 1000);
    return true;
}

static void *open_source(const struct source_context *context, struct error *err)
{
    FILE *smaps = open_smaps(context->process, err);
    if (smaps == NULL) {
        return NULL;
    }
    fclose(smaps);
    return memory_alloc(1, sizeof(struct resident));
}

static void close_source(void *state)
{
    struct resident *resident = state;
    survey_free(&resident->survey);
    claims_free(&resident->claims);
    landmark_scratch_free(&resident->scratch);
    buffer_free(&resident->statm);
    free(resident);
}

static const char *const provided[] = {"resident", "mappings", "process.mappings", NULL};

const struct source_ops smaps_source = {
    .name = "smaps",
    .reads = "RSS by area, from /proc",
    .pace = PACE_BACKGROUND,
    .period = 1,
    .provides = provided,
    .open = open_source,
    .has_work = has_work,
    .sample = sample_source,
    .close = close_source,
};
