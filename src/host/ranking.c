/* The ranked table of the host's processes. */
#include "base/memory.h"
#include "host/member.h"

#include <math.h>
#include <stdlib.h>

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
        table_put_text(table, column, row, text);
    }
}

static void set_from_metric(struct table *table, size_t row, const char *name,
                            const struct frame *frame, const char *metric_name, double number)
{
    struct column *column = table_column(table, name);
    column->cells[row] = number;
    const struct scalar *metric = scalars_find(&frame->metrics, metric_name);
    if (!isnan(number) && metric != NULL && metric->quality != QUALITY_EXACT) {
        column_qualify(column, QUALITY_ESTIMATE,
                       "an estimate for some processes; open one to see why");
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
            {"cgroup_used", "cgroup.memory.used"},
        },
      texts[] = {
          {"name", "process.name"},
          {"jdk", "jvm.version"},
          {"collector", "gc.collector"},
          {"state", "process.state"},
      };
    const struct frame *frame = member->frame;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        set_from_metric(table, row, numbers[i].column, frame, numbers[i].metric,
                        process_probe_fresh_number(frame, numbers[i].metric));
    }
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        set_text(table, row, texts[i].column, frame_text(frame, texts[i].metric));
    }
    set_from_metric(table, row, "stopped", frame, "gc.pause.time",
                    fading_share_of(&member->stopped) > 1 ? 1 : fading_share_of(&member->stopped));
    set_from_metric(table, row, "paced", frame, "pacing.time", fading_share_of(&member->paced));
    table_put(table, "uptime", row, frame->uptime);
    table_put(table, "trouble", row, member->trouble);
    const struct table *alerts = frame_table(frame, "alerts");
    if (alerts != NULL && alerts->row_count > 0) {
        set_text(table, row, "problem", table_text_at(alerts, "message", 0));
    }
    table_put(table, "alerts", row, alerts != NULL ? (double)alerts->row_count : 0);
}

static void add_names(struct table *table, size_t row, const struct candidate *candidate)
{
    set_text(table, row, "name", candidate->name);
    set_text(table, row, "instance", aliases_instance(&candidate->aliases));
    for (enum alias i = 0; i < ALIAS_LIMIT; i++) {
        set_text(table, row, aliases_keys[i], candidate->aliases.names[i]);
    }
    set_text(table, row, "ports", ports_format(&candidate->ports).text);
}

void host_table_fill(struct frame *frame, struct host_member **members, size_t count)
{
    if (count > 0) {
        qsort(members, count, sizeof(struct host_member *), worst_first);
    }
    struct table *table = frame_begin_table(frame, "processes");
    table_resize(table, count);
    for (size_t row = 0; row < count; row++) {
        struct candidate *candidate = &members[row]->candidate;
        for (size_t later = row + 1; later < count; later++) {
            aliases_compare(&candidate->aliases, &members[later]->candidate.aliases);
        }
        table_put(table, "pid", row, candidate->pid);
        add_names(table, row, candidate);
        set_text(table, row, "user", candidate->user);
        if (members[row]->frame != NULL) {
            add_figures(table, row, members[row]);
        } else {
            set_text(table, row, "state", members[row]->silent ? "not answering" : "unreadable");
            set_text(table, row, "problem", error_line(&candidate->problem).text);
        }
    }
}
