#include "report/evidence.h"

#include "analysis/advice.h"
#include "analysis/sizing.h"

#define SIZE(bytes) (unit_format(bytes, UNIT_BYTES).text)
#define LEAST_SHARE 0.05

enum { SHOWN_FRAMES = 12, SHOWN_HOLDERS = 24, MOST_DEPTH = 32 };

void evidence_put_stack(const struct page *page, uint32_t stack)
{
    char room[TEXT_MAX_SIZE];
    const char *text = stack_text(stack, room);
    size_t end = strlen(text);
    for (int shown = 0; end > 0 && shown < SHOWN_FRAMES; shown++) {
        const char *before = memrchr(text, ';', end);
        const size_t start = before != NULL ? (size_t)(before - text) + 1 : 0;
        page_field(page, shown == 0 ? "Stack" : "", "%.*s", (int)(end - start), text + start);
        end = start - (start > 0);
    }
    if (end > 0) {
        page_field(page, "", "and its callers");
    }
}

static void add_holders_under(struct page_table *out, const struct table *holders, double parent,
                              int depth, double least)
{
    const struct column *parents = table_find(holders, "parent");
    const struct column *bytes = table_find(holders, "bytes");
    for (size_t row = isnan(parent) ? 0 : (size_t)parent + 1;
         row < holders->row_count && depth < MOST_DEPTH && out->cell_count < 4 * SHOWN_HOLDERS;
         row++) {
        if (same_number(table_number(parents, row), parent) && table_number(bytes, row) >= least) {
            const char *step = table_text_at(holders, "step", row);
            const char *class = table_text_at(holders, "class", row);
            char text[2 * NAME_MAX_SIZE];
            snprintf(text, sizeof text, "%s%s", depth > 0 ? "> " : "", step != NULL ? step : "");
            page_table_add_number(out, table_number(bytes, row), UNIT_BYTES);
            page_table_add_number(out, table_number(table_find(holders, "objects"), row),
                                  UNIT_COUNT);
            page_table_add_all(out, (const char *[]){text, class != NULL ? class : "", NULL});
            add_holders_under(out, holders, (double)row, depth + 1, least);
        }
    }
}

void evidence_put_holders(const struct page *page, const struct analysis *analysis)
{
    const struct traced_heap *trace = &analysis->suspects.last_trace;
    struct page_table table = {.layout = "rrll"};
    char heading[sizeof(struct phrase) + 32];
    snprintf(heading, sizeof heading, "Holders, traced at %s",
             analysis_clock(analysis, trace->at, 0).text);
    page_table_add_all(&table, (const char *[]){"Holds", "Objects", "Root > field", "Class", NULL});
    add_holders_under(&table, analysis->holders, NAN, 0, LEAST_SHARE * trace->bytes);
    page_put_table(page, heading, &table);
}

void evidence_put_sizing(const struct page *page, const struct run *run)
{
    const struct analysis *analysis = run->judged;
    const struct sizing sizing = sizing_of(analysis);
    if (isnan(sizing.heap_max)) {
        return;
    }
    page->ops->heading(page->out, "Sizing");
    page_field(page, "Live set", "%s%s", sizing.live_is_bound ? "at most " : "",
               SIZE(sizing.live_set));
    page_field(page, "Heap", "%s: %.0f times the live set%s%s%s%s",
               advice_for(analysis, ADVICE_HEAP_SIZE, sizing.heap_max).text, sizing.factor,
               isnan(sizing.burst) ? "" : ", or twice it and the ",
               isnan(sizing.burst) ? "" : SIZE(sizing.burst),
               isnan(sizing.burst) ? "" : " allocated in ",
               isnan(sizing.burst) ? "" : unit_format(sizing.burst_seconds, UNIT_SECONDS).text);
    if (!isnan(sizing.memory_limit)) {
        page_field(page, "Limit",
                   "%s: that heap, its tables, and a quarter more than the %s seen outside it",
                   SIZE(sizing.memory_limit), SIZE(sizing.outside_heap));
    }
    if (sizing.cannot_fit) {
        page_field(page, "Now", "a heap of %s and a limit of %s cannot fit",
                   SIZE(analysis->gauges[GAUGE_HEAP_MAX].last),
                   SIZE(analysis->gauges[GAUGE_MEMORY_LIMIT].last));
    }
    page_field(page, "Holds for", "%s", run_sizing_reach(run).text);
}
