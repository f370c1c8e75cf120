#include "live/support/agent_checks.h"

#include "source/jvm/vm/libjvm_file.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LENGTH = 126, OBJECT_SIZE = 16 + 8 * LENGTH, WALKERS = 2, MOST_ROUNDS = 5 };
/* Between two walks a thread also touches a few small objects, and allocates some. */
enum { STRAYS_PER_ROUND = 100 };
/* The JVM copies some of those for it, outside the slow path. Only the trap sees such a race. */
enum { STRAY_RACES = 8 };

enum { SLOW, COPIES, COPIED, ABANDONED, ABANDONED_BYTES, EVACUATED, COLUMNS };
enum { TRAP_SLOW, TRAP_SLOW_NARROW, TRAP_UNDO, TRAP_ALLOCATE, TRAPS };

static const char *const columns[COLUMNS] = {"barrier_slow",    "copies",
                                             "copied_bytes",    "abandoned_copies",
                                             "abandoned_bytes", "evacuated_bytes"};

struct walker {
    const char *name;
    int traps[TRAPS];
    double first[COLUMNS];
};

static uint64_t function_address(pid_t pid, const char *pattern)
{
    struct process process;
    struct error err;
    static struct libjvm_place place;
    assert_ok(process_open(&process, pid, &err), &err);
    require(libjvm_locate(&process, &place));
    process_close(&process);
    const char *line =
        run_shell(textf("nm %s | grep -E '%s[A-Za-z0-9_]*$'", place.path, pattern)).output;
    require(line[0] != '\0');
    return place.start + strtoull(line, NULL, 16);
}

/* The processor counts each time that the thread gets there, whatever the agent does. */
static int set_trap(pid_t tid, uint64_t address)
{
    struct perf_event_attr trap = {
        .type = PERF_TYPE_BREAKPOINT,
        .size = sizeof trap,
        .bp_type = HW_BREAKPOINT_X,
        .bp_addr = address,
        .bp_len = sizeof(long),
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    const int fd = (int)syscall(SYS_perf_event_open, &trap, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0) {
        skip_without("hardware breakpoints");
    }
    return fd;
}

static double hits(int trap)
{
    uint64_t count = 0;
    require(read(trap, &count, sizeof count) == sizeof count);
    return (double)count;
}

/* Returns a frame of the time after it, when both threads rest. */
static const struct frame *walk(struct child *jvm, struct sampler *sampler, int round)
{
    child_send(jvm, "2\n");
    child_wait_for(jvm, textf("DONE %d\n", round));
    const struct frame *frame = watch_next(sampler);
    const double until = frame->uptime + 1.2; /* threads are read at least once a second */
    watch_until(sampler, frame,
                frame->uptime > until &&
                    cell_number(frame, "threads", "walker-0", "evacuated_bytes") >= 0 &&
                    cell_number(frame, "threads", "walker-1", "evacuated_bytes") >= 0);
    return frame;
}

static double figure(const struct frame *frame, const struct walker *walker, size_t column)
{
    return cell_number(frame, "threads", walker->name, columns[column]) - walker->first[column];
}

static double of_both(const struct frame *frame, const struct walker *walkers, size_t column)
{
    return figure(frame, &walkers[0], column) + figure(frame, &walkers[1], column);
}

static void check_walker(const struct frame *frame, const struct walker *walker, int rounds,
                         bool has_buffers)
{
    double got[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++) {
        got[i] = figure(frame, walker, i);
    }
    const double entries = hits(walker->traps[TRAP_SLOW]) + hits(walker->traps[TRAP_SLOW_NARROW]);
    const double undone = hits(walker->traps[TRAP_UNDO]);
    const double allocations = hits(walker->traps[TRAP_ALLOCATE]);
    print_message("%s: slow %.0f (trap %.0f), copies %.0f, bytes %.0f (buffer %.0f, %.0f heap "
                  "allocations), abandoned %.0f (trap %.0f), bytes %.0f\n",
                  walker->name, got[SLOW], entries, got[COPIES], got[COPIED], got[EVACUATED],
                  allocations, got[ABANDONED], undone, got[ABANDONED_BYTES]);
    const double strays = STRAYS_PER_ROUND * rounds;
    assert_same(got[SLOW], entries);
    assert_near(got[COPIED] / OBJECT_SIZE, got[COPIES], strays);
    assert_near(got[ABANDONED_BYTES] / OBJECT_SIZE, got[ABANDONED], 2);
    /* Each copy outside the buffer, kept or not, took one allocation from the heap. */
    const double outside = (got[COPIED] - got[EVACUATED]) / OBJECT_SIZE + got[ABANDONED] - undone;
    require(got[ABANDONED] >= undone - STRAY_RACES);
    require(outside >= -strays && outside <= allocations);
    if (!has_buffers) {
        assert_near(got[COPIES] + got[ABANDONED], allocations, strays);
    }
}

/* What the thread was told of itself is what heaptop saw, but for the printing itself. */
static void check_probe(struct child *jvm, const struct frame *frame, const char *name, int round)
{
    const char *heading = textf("%s round %d: ", name, round);
    char *next = child_wait_for(jvm, heading) + strlen(heading);
    for (size_t i = 0; i < EVACUATED; i++) {
        const double unit = i == COPIED || i == ABANDONED_BYTES ? OBJECT_SIZE : 1;
        assert_near(strtod(next, &next), cell_number(frame, "threads", name, columns[i]),
                    STRAYS_PER_ROUND * unit);
    }
}

static void check_totals(const struct frame *frame)
{
    const struct table *threads = frame_table(frame, "threads");
    for (size_t i = 0; i < EVACUATED; i++) {
        double sum = 0;
        for (size_t row = 0; row < threads->row_count; row++) {
            sum += fmax(table_number(table_find(threads, columns[i]), row), 0);
        }
        assert_same(frame_number(frame, textf("barrier.%s", i == SLOW ? "slow" : columns[i])), sum);
    }
}

void check_barriers(int jdk, const char *flags)
{
    struct child *jvm =
        jvm_start(jdk, textf("-agentpath:" AGENT_LIBRARY "=barriers -XX:+UseShenandoahGC -Xmx256m "
                             "-XX:+UnlockDiagnosticVMOptions -XX:ShenandoahGCHeuristics=aggressive "
                             "%s Barriers %d",
                             flags, LENGTH));
    const uint64_t addresses[TRAPS] = {
        function_address(jvm->pid, "Runtime29load_reference_barrier_strong"),
        function_address(jvm->pid, "Runtime36load_reference_barrier_strong_narrow"),
        function_address(jvm->pid, "PLAB15undo_allocation"),
        function_address(jvm->pid, "ShenandoahHeap15allocate_memory"),
    };
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY | REQUEST_BARRIERS);
    const struct frame *frame = walk(jvm, sampler, 1);
    struct walker walkers[WALKERS] = {{.name = "walker-0"}, {.name = "walker-1"}};
    for (struct walker *walker = walkers; walker < walkers + WALKERS; walker++) {
        for (size_t i = 0; i < COLUMNS; i++) {
            walker->first[i] = figure(frame, walker, i);
        }
        for (size_t i = 0; i < TRAPS; i++) {
            const pid_t tid = (pid_t)cell_number(frame, "threads", walker->name, "tid");
            walker->traps[i] = set_trap(tid, addresses[i]);
        }
    }
    /* It is chance whether a race is lost, and how much the collector leaves to the walkers. */
    int round = 1;
    do {
        frame = walk(jvm, sampler, ++round);
    } while (round < MOST_ROUNDS &&
             (of_both(frame, walkers, ABANDONED) == 0 || of_both(frame, walkers, COPIES) < 5000));
    for (struct walker *walker = walkers; walker < walkers + WALKERS; walker++) {
        check_walker(frame, walker, round - 1, strstr(flags, "-UseTLAB") == NULL);
        check_probe(jvm, frame, walker->name, round);
        for (size_t i = 0; i < TRAPS; i++) {
            close(walker->traps[i]);
        }
    }
    require(of_both(frame, walkers, COPIES) > STRAYS_PER_ROUND);
    check_totals(frame);
    watch_end(sampler);
    child_stop(jvm);
}
