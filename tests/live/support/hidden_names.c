/* A later JDK may drop any name from its tables. What heaptop then gives is right, or absent. */
#include "live/support/memory_checks.h"

#include "source/jvm/memory/hotspot.h"
#include "source/jvm/vm/libjvm_file.h"
#include "support/testing.h"

#include <signal.h>

static size_t copy_hiding(const struct reader *reader, const struct range *ranges, size_t count,
                          void *into)
{
    const char *name = reader->context;
    const struct reader honest = reader_of_process(reader->pid);
    const size_t copied = honest.copy(&honest, ranges, count, into);
    char *end = (char *)into + copied;
    for (char *at = into; (at = memmem(at, (size_t)(end - at), name, strlen(name) + 1)) != NULL;) {
        at[strlen(name) - 1] = '#';
    }
    return copied;
}

/* The frame is empty when the JVM is refused. */
static void read_hiding(const struct watched *watched, const char *name, struct frame *part)
{
    const struct process *process = sampler_process(watched->sampler);
    struct libjvm_place place;
    require(libjvm_locate(process, &place));
    const struct reader reader = {.copy = copy_hiding, .pid = watched->pid, .context = name};
    struct error err;
    struct vm *vm = vm_open_at(&reader, place.start, &err);
    frame_clear(part);
    if (vm != NULL) {
        const struct source_options options = {0};
        struct jvm jvm = {0};
        const struct source_context context = {.process = process,
                                               .runtime = &jvm.runtime,
                                               .options = &options,
                                               .upstream = watched->frame,
                                               .uptime = watched->frame->uptime};
        struct hotspot *hotspot = hotspot_adopt(vm, &context);
        for (int i = 0; i < 4; i++) {
            hotspot_source.sample(hotspot, &context, part, &err);
        }
        hotspot_source.close(hotspot);
    }
}

static size_t count_wrong_cells(const struct table *table, const struct table *whole,
                                const char *hidden)
{
    size_t wrong = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        const struct column *right = table_find(whole, column->name);
        for (size_t row = 0; row < table->row_count && column->quality == QUALITY_EXACT; row++) {
            const char *text = column->kind == KIND_TEXT ? table_text(table, column, row) : NULL;
            const bool known = row < whole->row_count;
            const char *right_text = text != NULL && known ? table_text(whole, right, row) : NULL;
            if (!isnan(column->cells[row]) &&
                !(text != NULL ? right_text != NULL && text_equals(text, right_text)
                               : known && column->cells[row] == table_number(right, row))) {
                print_error("without %s, %s.%s is wrong in row %zu\n", hidden, table->name,
                            column->name, row);
                wrong++;
                break;
            }
        }
    }
    return wrong;
}

static size_t count_wrong(const struct frame *part, const struct frame *whole, const char *hidden)
{
    size_t wrong = 0;
    for (size_t i = 0; i < part->metrics.count; i++) {
        const struct scalar *metric = &part->metrics.items[i];
        const bool same =
            metric->kind == KIND_TEXT
                ? frame_text(whole, metric->name) != NULL &&
                      text_equals(text_get(&metric->text), frame_text(whole, metric->name))
                : metric->number == frame_number(whole, metric->name);
        if (metric->quality == QUALITY_EXACT && !same) {
            print_error("without %s, %s is wrong\n", hidden, metric->name);
            wrong++;
        }
    }
    static const char *const tables[] = {"spaces", "regions", "threads"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (frame_table(part, tables[i]) != NULL) {
            wrong += count_wrong_cells(frame_table(part, tables[i]), frame_table(whole, tables[i]),
                                       hidden);
        }
    }
    return wrong;
}

void check_hidden_names(const struct jvm_setup *setup, const char *files)
{
    struct watched watched = watched_start(setup, QUIET_FLAGS " Quiet");
    watched_command(&watched, "gc");
    watched_command(&watched, "waste 2");
    wait_until(text_equals(frame_text(watched_sample(&watched), "gc.phase"), "idle") &&
               kill(watched.pid, SIGSTOP) == 0);
    wait_until(text_equals(frame_text(watched_sample(&watched), "process.state"), "stopped"));
    struct frame *whole = frame_new();
    struct frame *part = frame_new();
    read_hiding(&watched, "no JVM has this name", whole);
    require(frame_table(whole, "threads") != NULL);
    /* The last two are in no table of names, but in the JVM's options. */
    char *names =
        run_shell(textf("cd '" SOURCE_ROOT "/src/source/jvm' && grep -ohE "
                        "'(::_|\"_thread_|[\" ]Z[A-Z])[A-Za-z_]+' %s | tr -d ':\" ' | sort -u | "
                        "grep -vxE 'ZGC|ZGenerational'",
                        files))
            .output;
    size_t hidden = 0;
    size_t wrong = 0;
    for (const char *name; (name = strsep(&names, "\n"))[0] != '\0'; hidden++) {
        read_hiding(&watched, name, part);
        wrong += count_wrong(part, whole, name);
    }
    kill(watched.pid, SIGCONT);
    frame_free(whole);
    frame_free(part);
    watched_stop(&watched);
    require(hidden > 5);
    assert_int_equal(wrong, 0);
}
