#include "live/support/heap_checks.h"

#include "base/text.h"
#include "source/jvm/vm/class_names.h"
#include "support/frames.h"

enum { COUNT = 50000 };

static const struct {
    const char *root;
    const char *path_end;
    const char *class; /* that nothing else has much of */
} leaks[] = {
    {"static Holders$Cache.entries", "HashMap.table > Node.value > Session.data",
     "Holders$Session"},
    {"thread worker-1", "Entry.value > ArrayList.elementData > Scratch.words", "long[]"},
    {"static Holders.executor", "Node.item > Task.input", "short[]"},
    {"static Holders.bus", "Bus.listeners > ArrayList.elementData > Listener.state", "float[]"},
    {"thread importer", "(local variable) > ArrayList.elementData > Row.cells", "double[]"},
};

struct holders {
    struct child *jvm;
    int commands;
};

static struct holders start(const struct jvm_setup *setup, const char *flags)
{
    return (struct holders){
        .jvm = jvm_start_setup(setup, textf("-Xms256m -Xmx256m %s Holders %d", flags, COUNT))};
}

static void command(struct holders *holders, const char *line)
{
    child_send(holders->jvm, textf("%s\n", line));
    child_wait_for(holders->jvm, textf("DONE %d\n", ++holders->commands));
}

json_t *heap_of(const struct child *jvm, const char *options)
{
    const struct outcome outcome =
        run_heaptop(textf("heap %d --format json %s", jvm->pid, options));
    json_t *heap = json_loads(outcome.output, 0, NULL);
    if (outcome.status != 0 || heap == NULL) {
        fail_with("status %d: %s", outcome.status, outcome.errors);
    }
    assert_lacks(outcome.output, "must-not-leave");
    return heap;
}

static const char *text_of(const json_t *row, const char *key)
{
    const char *text = json_string_value(json_object_get(row, key));
    return text != NULL ? text : "";
}

static double number_of(const json_t *row, const char *key)
{
    return json_is_number(json_object_get(row, key)) ? json_number_value(json_object_get(row, key))
                                                     : (double)NAN;
}

double held_by(const json_t *heap, const char *root, const char *path_end)
{
    double objects = 0;
    const json_t *rows = json_object_get(heap, "holders");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        require(i == 0 ||
                number_of(row, "bytes") <= number_of(json_array_get(rows, i - 1), "bytes"));
        if ((root == NULL || text_equals(text_of(row, "root"), root)) &&
            text_ends_with(text_of(row, "path"), path_end)) {
            objects += number_of(row, "objects");
        }
    }
    return objects;
}

/* Of one class, or with NULL of all. */
static double sum_of(const json_t *heap, const char *class, const char *column)
{
    double sum = 0;
    const json_t *rows = json_object_get(heap, "classes");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        sum +=
            class == NULL || text_equals(text_of(row, "class"), class) ? number_of(row, column) : 0;
    }
    return sum;
}

/* In the form of heap_of. Fillers are left out. */
static json_t *histogram(const struct jvm_setup *setup, const struct child *jvm,
                         const char *options)
{
    const struct outcome outcome = run_shell(
        textf("%s %d GC.class_histogram %s", jdk_tool(setup->jdk, "jcmd"), jvm->pid, options));
    json_t *rows = json_array();
    char *rest = outcome.output;
    for (char *line = NULL; (line = strsep(&rest, "\n")) != NULL;) {
        char *end = NULL;
        if (strtol(line, &end, 10) > 0 && text_starts_with(end, ": ") &&
            strstr(line, "Filler") == NULL) {
            const double objects = strtod(end + 1, &end);
            const double bytes = strtod(end, &end);
            char name[CLASS_NAME_SIZE];
            end += strspn(end, " ");
            /* On JDK 11 and before, the JVM adds a number to the name of an anonymous class. */
            end[strcspn(end, strstr(end, "/0x") != NULL && setup->jdk > 11 ? " " : " /")] = '\0';
            class_names_respell(end, name, sizeof name);
            json_array_append_new(rows, json_pack("{s:s, s:f, s:f}", "class", name, "objects",
                                                  objects, "bytes", bytes));
        }
    }
    require(json_array_size(rows) > 100);
    return json_pack("{s:o}", "classes", rows);
}

static bool is_concurrent(const struct jvm_setup *setup)
{
    return text_equals(setup->collector, "ZGC") || text_equals(setup->collector, "Shenandoah");
}

/* The JVM's own threads may allocate between the two, so it is asked before and after. */
static void compare_with_all(const struct jvm_setup *setup, const struct child *jvm)
{
    json_t *before = histogram(setup, jvm, "-all");
    json_t *heap = heap_of(jvm, "");
    json_t *after = histogram(setup, jvm, "-all");
    require(json_object_get(json_object_get(heap, "quality"), "classes") == NULL);
    const json_t *const sides[] = {json_object_get(after, "classes"),
                                   json_object_get(heap, "classes")};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        for (size_t i = 0; i < json_array_size(sides[side]); i++) {
            const char *class = text_of(json_array_get(sides[side], i), "class");
            for (int is_bytes = 0; is_bytes < 2 && !text_equals(class, "int[]"); is_bytes++) {
                const char *column = is_bytes ? "bytes" : "objects";
                const double found = sum_of(heap, class, column);
                if (found < sum_of(before, class, column) || found > sum_of(after, class, column)) {
                    fail_with("%s: %.0f %s, and jcmd has %.0f to %.0f", class, found, column,
                              sum_of(before, class, column), sum_of(after, class, column));
                }
            }
        }
    }
    json_decref(before);
    json_decref(heap);
    json_decref(after);
}

void check_heap_at_rest(const struct jvm_setup *setup, const char *flags)
{
    struct holders holders = start(setup, flags);
    if (!is_concurrent(setup)) {
        compare_with_all(setup, holders.jvm);
    }
    /* The listeners are then garbage among live objects, which only the marks tell apart. */
    command(&holders, "gc");
    command(&holders, "drop");
    json_t *live = histogram(setup, holders.jvm, "");
    command(&holders, "gc");
    const double total = sum_of(live, NULL, "bytes") - sum_of(live, "int[]", "bytes");
    for (int traces = 0; traces < 2; traces++) {
        json_t *heap = heap_of(holders.jvm, traces ? "--holders" : "");
        if (!traces && setup->jdk >= 25 && text_equals(setup->collector, "Shenandoah")) {
            assert_absent(sum_of(heap, NULL, "live_bytes"));
        } else {
            assert_near(sum_of(heap, NULL, "live_bytes") - sum_of(heap, "int[]", "live_bytes"),
                        total, 0.02 * total);
            assert_same(sum_of(heap, "Holders$Listener", "live_bytes"), 0);
        }
        for (size_t i = 0; traces && i < COUNT_OF(leaks); i++) {
            const bool is_dropped = text_equals(leaks[i].class, "float[]");
            assert_near(held_by(heap, leaks[i].root, leaks[i].path_end), is_dropped ? 0 : COUNT, 1);
        }
        json_decref(heap);
    }
    json_decref(live);
    child_stop(holders.jvm);
}

void check_soft_and_virtual_holders(const struct jvm_setup *setup)
{
    enum { VIRTUAL_THREADS = 2000 };
    struct holders holders = start(setup, "");
    command(&holders, "soft");
    if (setup->jdk >= 21) {
        command(&holders, textf("virtual %d", VIRTUAL_THREADS));
    }
    if (!is_concurrent(setup)) {
        compare_with_all(setup, holders.jvm);
    }
    json_t *heap = heap_of(holders.jvm, "--holders");
    assert_near(held_by(heap, "static Holders.thumbnails", "Reference.referent"), COUNT, 1);
    if (setup->jdk >= 21) {
        assert_same(sum_of(heap, "Holders$Frame", "live_bytes"),
                    sum_of(heap, "Holders$Frame", "bytes"));
        assert_same(sum_of(heap, "Holders$Frame", "objects"), VIRTUAL_THREADS);
    }
    json_decref(heap);
    child_stop(holders.jvm);
}

static double class_cell(const struct frame *frame, const char *class, const char *column)
{
    const struct table *classes = frame_table(frame, "classes");
    size_t row = 0;
    return table_find_row(classes, "class", class, &row)
               ? table_number(table_find(classes, column), row)
               : 0;
}

static double class_total(const struct frame *frame, const char *column)
{
    const struct table *classes = frame_table(frame, "classes");
    double total = 0;
    for (size_t row = 0; row < classes->row_count; row++) {
        total += fmax(table_number(table_find(classes, column), row), 0);
    }
    return total;
}

/* A long-lived class has the bytes that it had at rest, whatever else the heap holds. */
static bool sample_is_right(const struct frame *frame, const json_t *at_rest)
{
    bool is_right = true;
    for (size_t i = 0; i < COUNT_OF(leaks); i++) {
        const double error =
            class_cell(frame, leaks[i].class, "bytes") - sum_of(at_rest, leaks[i].class, "bytes");
        is_right &= fabs(error) <= 0.02 * class_total(frame, "bytes");
    }
    return is_right;
}

static void check_allocation(const struct jvm_setup *setup, const struct child *jvm)
{
    static const struct {
        const char *class;
        double share;
    } shares[] = {{"Holders$Order", 0.5}, {"Holders$Quote", 0.25}, {"boolean[]", 0.25}};
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = watch_next(sampler);
    const double until = frame->uptime + 10;
    watch_until(sampler, frame, frame->uptime >= until && frame_table(frame, "classes") != NULL);
    const double rate = class_total(frame, "alloc_rate");
    print_message("%s allocates %.0f MiB/s\n", setup->label, rate / MIB);
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        assert_near(class_cell(frame, shares[i].class, "alloc_rate") / rate, shares[i].share, 0.03);
    }
    watch_end(sampler);
}

void check_heap_under_load(const struct jvm_setup *setup, int rounds)
{
    /* In a small heap the first ZGC's cycles leave no gaps, and allocation by class is absent. */
    const bool needs_room = setup->jdk == 11 && text_equals(setup->collector, "ZGC");
    struct holders holders = start(setup, needs_room ? "-Xms1g -Xmx1g" : "");
    command(&holders, "gc");
    json_t *at_rest = histogram(setup, holders.jvm, "");
    command(&holders, "churn 200");
    const double tolerance = text_equals(setup->collector, "ZGC") ? 0.1
                             : is_concurrent(setup)               ? 0.05
                                                                  : 0.03;
    int wrong_walks = 0;
    int wrong_traces = 0;
    int wrong_samples = 0;
    for (int round = 0; round < rounds; round++) {
        json_t *heap = heap_of(holders.jvm, "--holders");
        bool is_walk_right = true;
        bool is_trace_right = true;
        for (size_t i = 0; i < COUNT_OF(leaks); i++) {
            const double bytes = sum_of(at_rest, leaks[i].class, "bytes");
            is_walk_right &=
                fabs(sum_of(heap, leaks[i].class, "bytes") - bytes) <= tolerance * bytes;
            is_trace_right &=
                fabs(held_by(heap, leaks[i].root, leaks[i].path_end) - COUNT) <= 0.03 * COUNT;
        }
        json_decref(heap);
        struct sampler *sampler = watch(holders.jvm->pid, REQUEST_READ_MEMORY);
        const struct frame *frame = NULL;
        watch_until(sampler, frame, frame_table(frame, "classes") != NULL);
        wrong_samples += !sample_is_right(frame, at_rest);
        watch_end(sampler);
        wrong_walks += !is_walk_right;
        wrong_traces += !is_trace_right;
    }
    print_message("%s: of %d, wrong were %d walks, %d traces and %d samples\n", setup->label,
                  rounds, wrong_walks, wrong_traces, wrong_samples);
    const int allowed = (rounds + 19) / 20;
    require(wrong_walks <= allowed && wrong_traces <= allowed && wrong_samples <= allowed);
    if (rounds >= 20) {
        check_allocation(setup, holders.jvm);
    }
    json_decref(at_rest);
    child_stop(holders.jvm);
}

/* Tickets move while their references wait in the trace's queue, and garbage takes their places. */
void check_heap_while_renewed(const struct jvm_setup *setup)
{
    struct holders holders = start(setup, "");
    command(&holders, "renew");
    double most_garbage = 0;
    for (int round = 0; round < 5; round++) {
        json_t *heap = heap_of(holders.jvm, "--holders");
        const json_t *rows = json_object_get(heap, "holders");
        double garbage = 0;
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *row = json_array_get(rows, i);
            garbage +=
                text_equals(text_of(row, "class"), "Holders$Order") ? number_of(row, "objects") : 0;
        }
        most_garbage = fmax(most_garbage, garbage);
        json_decref(heap);
    }
    child_stop(holders.jvm);
    assert_near(most_garbage, 0, 0.02 * COUNT);
}
