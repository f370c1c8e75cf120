#include "session/host_table.h"

#include "base/memory.h"
#include "view/alerts.h"

#include <math.h>
#include <stdlib.h>

#define SHARE_MEMORY 10.0
/* Trouble is 1 at each of these. Memory begins to count from half full. */
#define WAITING_LIMIT 0.10
#define MEMORY_LIMIT 0.90
#define MEMORY_FLOOR 0.50

struct host_member *host_member_new(pid_t pid, const struct session_options *options)
{
    struct candidate candidate;
    if (!discovery_describe(pid, &candidate)) {
        return NULL;
    }
    struct host_member *member = memory_alloc(1, sizeof *member);
    member->candidate = candidate;
    member->sampler = sampler_open(pid, &options->source, &member->candidate.problem);
    member->stopped.total = member->paced.total = NAN;
    if (member->sampler != NULL && options->alert_count > 0) {
        member->alerts = alerts_new(options->alerts, options->alert_count);
        member->alerted = frame_new();
    }
    return member;
}

void host_member_free(struct host_member *member)
{
    if (member == NULL) {
        return;
    }
    sampler_close(member->sampler);
    if (member->alerts != NULL) {
        alerts_free(member->alerts);
    }
    frame_free(member->alerted);
    free(member);
}

static void share_update(struct fading_share *share, double total, double uptime)
{
    if (total >= share->total) {
        const double fade = exp((share->uptime - uptime) / SHARE_MEMORY);
        share->taken = share->taken * fade + total - share->total;
        share->elapsed = share->elapsed * fade + uptime - share->uptime;
    } else {
        share->taken = share->elapsed = 0;
    }
    share->total = total;
    share->uptime = uptime;
}

static double share_of(const struct fading_share *share)
{
    return share->elapsed > 0 ? round_rate(share->taken / share->elapsed) : (double)NAN;
}

/* A row has no room to say that one of its values is old. */
static double fresh_number(const struct frame *frame, const char *name)
{
    const struct scalar *metric = frame != NULL ? scalars_find(&frame->metrics, name) : NULL;
    return metric != NULL && metric->quality > QUALITY_STALE ? metric->number : (double)NAN;
}

static double memory_trouble(const struct frame *frame, const char *used, const char *limit)
{
    return (fresh_number(frame, used) / fresh_number(frame, limit) - MEMORY_FLOOR) /
           (MEMORY_LIMIT - MEMORY_FLOOR);
}

static double trouble_of(const struct host_member *member)
{
    const double waiting = fmax(share_of(&member->stopped), share_of(&member->paced));
    const double memory = fmax(memory_trouble(member->frame, "heap.live", "heap.max"),
                               memory_trouble(member->frame, "process.rss", "cgroup.memory.limit"));
    const struct table *alerts = frame_table(member->frame, "alerts");
    const double worst = fmax(fmax(waiting / WAITING_LIMIT, memory), 0);
    return round(worst * 100) / 100 + (alerts != NULL ? (double)alerts->row_count : 0);
}

bool host_member_sample(struct host_member *member)
{
    if (member->sampler == NULL) {
        return true;
    }
    const struct frame *frame = sampler_sample(member->sampler);
    if (frame == NULL || text_equals(frame_text(frame, "process.state"), "exited")) {
        return false;
    }
    if (member->alerts != NULL) {
        frame_copy(member->alerted, frame);
        alerts_step(member->alerts, member->alerted, frame->uptime);
        frame = member->alerted;
    }
    member->frame = frame;
    share_update(&member->stopped, fresh_number(frame, "gc.pause.time"), frame->uptime);
    share_update(&member->paced,
                 fmax(fresh_number(frame, "pacing.time"), fresh_number(frame, "stall.time")),
                 frame->uptime);
    member->trouble = trouble_of(member);
    return true;
}

static int worst_first(const void *a, const void *b)
{
    const struct host_member *left = *(struct host_member *const *)a;
    const struct host_member *right = *(struct host_member *const *)b;
    if (left->trouble != right->trouble) {
        return left->trouble < right->trouble ? 1 : -1;
    }
    return (left->candidate.pid > right->candidate.pid) -
           (left->candidate.pid < right->candidate.pid);
}

static void set_text(struct table *table, size_t row, const char *column, const char *text)
{
    if (text != NULL && text[0] != '\0') {
        table_set_text(table, table_column(table, column), row, text);
    }
}

static void set_from_metric(struct table *table, size_t row, const char *name,
                            const struct frame *frame, const char *metric_name, double number)
{
    struct column *column = table_column(table, name);
    column->cells[row] = number;
    const struct scalar *metric = scalars_find(&frame->metrics, metric_name);
    if (!isnan(number) && metric != NULL && metric->quality != QUALITY_EXACT) {
        column_qualify(column, QUALITY_ESTIMATE, "for some processes; open one to see why");
    }
}

static void add_figures(struct table *table, size_t row, const struct host_member *member)
{
    static const struct {
        const char *column;
        const char *metric;
    } numbers[] =
        {
            {"heap_used", "heap.used"},
            {"heap_live", "heap.live"},
            {"heap_max", "heap.max"},
            {"alloc_rate", "alloc.rate"},
            {"rss", "process.rss"},
            {"cpu", "process.cpu"},
            {"rss_limit", "cgroup.memory.limit"},
        },
      texts[] = {
          {"name", "process.name"},      {"jdk", "jvm.version"},
          {"collector", "gc.collector"}, {"container", "process.container"},
          {"state", "process.state"},
      };
    const struct frame *frame = member->frame;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        set_from_metric(table, row, numbers[i].column, frame, numbers[i].metric,
                        fresh_number(frame, numbers[i].metric));
    }
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        set_text(table, row, texts[i].column, frame_text(frame, texts[i].metric));
    }
    set_from_metric(table, row, "stopped", frame, "gc.pause.time",
                    share_of(&member->stopped) > 1 ? 1 : share_of(&member->stopped));
    set_from_metric(table, row, "paced", frame, "pacing.time", share_of(&member->paced));
    table_column(table, "uptime")->cells[row] = frame->uptime;
    table_column(table, "trouble")->cells[row] = member->trouble;
    const struct table *alerts = frame_table(frame, "alerts");
    if (alerts != NULL && alerts->row_count > 0) {
        set_text(table, row, "problem", table_text(alerts, table_find(alerts, "message"), 0));
    }
    table_column(table, "alerts")->cells[row] = alerts != NULL ? (double)alerts->row_count : 0;
}

void host_table_fill(struct frame *frame, struct host_member **members, size_t count)
{
    if (count > 0) {
        qsort(members, count, sizeof(struct host_member *), worst_first);
    }
    struct table *table = frame_begin_table(frame, "processes");
    table_resize(table, count);
    for (size_t row = 0; row < count; row++) {
        const struct candidate *candidate = &members[row]->candidate;
        table_column(table, "pid")->cells[row] = candidate->pid;
        set_text(table, row, "name", candidate->name);
        set_text(table, row, "user", candidate->user);
        char line[ERROR_LINE_SIZE];
        if (members[row]->frame != NULL) {
            add_figures(table, row, members[row]);
        } else {
            set_text(table, row, "state", "unreadable");
            set_text(table, row, "problem", error_line(&candidate->problem, line, sizeof line));
        }
    }
}
