/* The manual's recipe for containers, with podman. The guest's own files stand in for an image. */
#include "live/support/exports.h"

#define PODMAN_RUN "podman run --network none "
#define STATIC_BINARY BUILD_ROOT "/packaging/static/heaptop"

static struct child *container;

static char *shell(const char *command)
{
    const struct outcome outcome = run_shell(command);
    if (outcome.status != 0) {
        fail_with("%s: %s", command, outcome.errors);
    }
    return outcome.output;
}

static void start_container(void)
{
    if (container == NULL) {
        shell("mkdir -p /image /empty && mount --bind / /image && cp " STATIC_BINARY " /empty");
        container = child_start(
            textf("exec " PODMAN_RUN
                  "-i --name shop --user 1000:1000 --memory 300m --tmpfs /tmp --rootfs /image %s",
                  jvm_command(17, "-XX:+UseG1GC Holders 1000")));
        child_wait_for(container, "READY");
    }
}

static void assert_sees_all(const char *heaptop, const char *target)
{
    const json_t *frame = json_kept(shell(textf("%s export %s --count 1", heaptop, target)));
    assert_same(exported_number(frame, "cgroup.memory.limit"), 300 * MIB);
    require(exported_number(frame, "regions.count") > 0);
    assert_contains(shell(textf("%s stacks %s", heaptop, target)), "Holders.main");
    assert_contains(shell(textf("%s heap %s --holders", heaptop, target)), "Cache.entries");
}

static void from_the_host(void **state)
{
    start_container();
    const char *id = textf("%.12s", shell("podman inspect --format '{{.Id}}' shop"));
    assert_contains(run_heaptop("list").output, id);
    assert_sees_all(HEAPTOP_PROGRAM, id);
    assert_sees_all(HEAPTOP_PROGRAM, "$(podman inspect --format '{{.State.Pid}}' shop)");
}

static void from_a_sidecar(void **state)
{
    start_container();
    assert_sees_all(PODMAN_RUN
                    "--rm --pid container:shop --cap-add SYS_PTRACE --rootfs /empty /heaptop",
                    "Holders");
}

static void a_sidecar_that_may_not_trace_is_told_so(void **state)
{
    start_container();
    const struct outcome outcome =
        run_shell(PODMAN_RUN "--rm --pid container:shop --rootfs /empty /heaptop stacks 1");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.errors, "SYS_PTRACE");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(from_the_host),
        cmocka_unit_test(from_a_sidecar),
        cmocka_unit_test(a_sidecar_that_may_not_trace_is_told_so),
    };
    return run_tests_in(tests);
}
