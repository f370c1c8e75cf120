#include "live/support/memory_checks.h"

#include "support/testing.h"

struct watched watched_adopt(struct child *jvm, pid_t pid, int jdk)
{
    const struct source_options options = {.requests = REQUEST_READ_MEMORY, .patient = true};
    struct error err;
    struct watched watched = {
        .jvm = jvm, .pid = pid, .jdk = jdk, .sampler = sampler_open(pid, &options, &err)};
    assert_ok(watched.sampler != NULL, &err);
    watched_sample(&watched);
    return watched;
}

struct watched watched_start(const struct jvm_setup *setup, const char *arguments)
{
    struct child *jvm = jvm_start_setup(setup, arguments);
    return watched_adopt(jvm, jvm->pid, setup->jdk);
}

const struct frame *watched_sample(struct watched *watched)
{
    watched->frame = sampler_sample(watched->sampler);
    require(watched->frame != NULL);
    return watched->frame;
}

void watched_command(struct watched *watched, const char *command)
{
    child_send(watched->jvm, textf("%s\n", command));
    child_wait_for(watched->jvm, textf("DONE %d", ++watched->commands));
    watched_sample(watched);
}

void watched_stop(struct watched *watched)
{
    sampler_close(watched->sampler);
    child_stop(watched->jvm);
}

double watched_thread_number(const struct watched *watched, const char *thread, const char *column)
{
    const struct table *table = frame_table(watched->frame, "threads");
    size_t row = 0;
    return table != NULL && table_find_row(table, "name", thread, &row)
               ? table_number(table_find(table, column), row)
               : NAN;
}

const char *watched_thread_text(const struct watched *watched, const char *thread,
                                const char *column)
{
    const struct table *table = frame_table(watched->frame, "threads");
    size_t row = 0;
    const char *text = table != NULL && table_find_row(table, "name", thread, &row)
                           ? table_text(table, table_find(table, column), row)
                           : NULL;
    return text != NULL ? text : "";
}

double watched_region_sum(const struct watched *watched, const char *column, const char *state)
{
    const struct table *table = frame_table(watched->frame, "regions");
    require(table != NULL);
    double sum = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const char *found = table_text(table, table_find(table, "state"), row);
        require(found != NULL);
        if (state == NULL || text_equals(found, state)) {
            sum += fmax(table_number(table_find(table, column), row), 0);
        }
    }
    return sum;
}

enum quality watched_quality(const struct watched *watched, const char *metric)
{
    const struct scalar *scalar = scalars_find(&watched->frame->metrics, metric);
    return scalar != NULL ? scalar->quality : QUALITY_ABSENT;
}
