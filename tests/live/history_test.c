/* What happened to a JVM before heaptop came must not make its figures wrong. */
#include "source/jvm/memory/hotspot.h"
#include "support/frames.h"
#include "support/jvm.h"

#include <sys/uio.h>

#define SUSPENDED 4.0

static void paced_time_that_a_log_has_reset_is_a_lower_bound(void **state)
{
    struct child *jvm = jvm_start_setup(*state, "-Xmx64m Steps hold:35 rate:1:3000");
    child_wait_for(jvm, "DONE");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = watch_next(sampler);
    const double paced = cell_number(frame, "threads", "main", "paced_time");
    require(paced > 0);
    assert_int_equal(table_find(frame_table(frame, "threads"), "paced_time")->quality,
                     QUALITY_EXACT);
    watch_end(sampler);

    const char *commands = "VM.log output=stdout what=gc+stats\\nGC.run\\nGC.run\\n"
                           "VM.log output=stdout what=gc+stats=off\\n";
    const struct jvm_setup *setup = *state;
    assert_int_equal(run_shell(textf("printf '%s' | '%s' %d -f /dev/stdin", commands,
                                     jdk_tool(setup->jdk, "jcmd"), jvm->pid))
                         .status,
                     0);
    child_wait_for(jvm, "%): main");
    sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    frame = watch_next(sampler);
    require(frame_number(frame, "pacing.time") < paced);
    assert_int_equal(metric_quality(frame, "pacing.time"), QUALITY_LOWER_BOUND);
    watch_end(sampler);
    child_stop(jvm);
}

/* After a suspension the wall clock is ahead of the JVM's. Moving its start does the same. */
static void fake_suspension(pid_t pid)
{
    struct sampler *sampler = watch(pid, REQUEST_READ_MEMORY);
    watch_next(sampler);
    const struct vm *vm = ((const struct jvm *)sampler_runtime(sampler))->vm;
    const char *symbol =
        run_shell(
            textf("nm \"$(awk '/libjvm.so/ { print $6; exit }' /proc/%d/maps)\" | "
                  "awk '/initial_time_count/ { print $1 }'; awk '/libjvm.so/ { print $1; exit }' "
                  "/proc/%d/maps",
                  pid, pid))
            .output;
    const uint64_t address = strtoull(symbol, NULL, 16) + strtoull(strchr(symbol, '\n'), NULL, 16);
    uint64_t origin = reader_pointer(vm_reader(vm), address);
    require(origin != 0);
    origin += (uint64_t)(SUSPENDED * 1e9);
    const struct iovec local = {&origin, sizeof origin};
    const struct iovec remote = {(void *)address, sizeof origin};
    require(process_vm_writev(pid, &local, 1, &remote, 1, 0) == sizeof origin);
    watch_end(sampler);
}

static void pauses_keep_their_place_after_a_suspension(void **state)
{
    struct child *jvm =
        jvm_start(25, "-XX:+UseSerialGC -Xms400m -Xmn300m -Xlog:gc:stdout:uptime Quiet");
    wait_until(strtod(run_shell(textf("ps -o etimes= -p %d", jvm->pid)).output, NULL) > SUSPENDED);
    fake_suspension(jvm->pid);
    int commands = 0;
    for (uint32_t requests = 0; requests <= REQUEST_READ_MEMORY; requests++) {
        struct sampler *sampler = watch(jvm->pid, requests);
        const double asked_at = clock_monotonic();
        const struct frame *frame = watch_next(sampler);
        const double asked = frame->uptime;
        const size_t logged = strlen(child_output(jvm));
        child_send(jvm, "gc\n");
        child_wait_for(jvm, textf("DONE %d", ++commands));
        const double done = asked + clock_monotonic() - asked_at;
        const struct event *pause = NULL;
        watch_until(sampler, frame,
                    (pause = event_of_kind(frame, EVENT_PAUSE)) != NULL &&
                        event_end(pause) >= asked - 0.002);
        require(pause->start <= done);
        if (requests == REQUEST_READ_MEMORY) {
            assert_near(event_end(pause), strtod(strchr(child_output(jvm) + logged, '[') + 1, NULL),
                        0.1);
        }
        watch_end(sampler);
    }
    child_stop(jvm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pauses_keep_their_place_after_a_suspension),
    };
    return run_tests_in(tests) +
           run_test_on_setups("reset", paced_time_that_a_log_has_reset_is_a_lower_bound,
                              "jdk17-shenandoah jdk21-shenandoah jdk25-shenandoah");
}
