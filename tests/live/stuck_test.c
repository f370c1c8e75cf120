/* A process whose memory or files block a read costs only its own row. */
#include "base/file.h"
#include "screen/support/pty.h"
#include "support/isolation.h"
#include "support/jvm.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The leak check at exit would itself wait for the thread that was left behind. */
#define HEAPTOP_UNCHECKED "env ASAN_OPTIONS=detect_leaks=0 '" HEAPTOP_PROGRAM "' "
#define COUNTER_FOLDER "/tmp/hsperfdata_root"

enum { LIBRARY_SIZE = 1 << 16 };

/* It starts after this process, so it comes later in every scan. */
static pid_t healthy_jvm(void)
{
    static struct child *jvm;
    isolation_require();
    if (jvm == NULL) {
        jvm = jvm_start(17, "-XX:+UseSerialGC -XX:+PerfDisableSharedMem -Xmx32m Sleeper");
    }
    return jvm->pid;
}

static void *library;
static int faults = -1;

/* This process becomes a JVM whose library is never paged in, until `faults` is closed. */
static void block_own_memory(void)
{
    healthy_jvm();
    faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC);
    if (faults < 0) {
        skip_without("userfaultfd");
    }
    int fd = open("/tmp/libjvm.so", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    require(ftruncate(fd, LIBRARY_SIZE) == 0);
    library = mmap(NULL, LIBRARY_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    file_close(&fd);
    struct uffdio_register range = {.range = {(uintptr_t)library, LIBRARY_SIZE},
                                    .mode = UFFDIO_REGISTER_MODE_MISSING};
    require(madvise(library, LIBRARY_SIZE, MADV_DONTFORK) == 0);
    require(ioctl(faults, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API}) == 0);
    require(ioctl(faults, UFFDIO_REGISTER, &range) == 0);
}

static int unblock(void **state)
{
    if (faults >= 0) {
        /* First, as a reader that waits for a page can hold up munmap. */
        file_close(&faults);
        munmap(library, LIBRARY_SIZE);
    }
    return 0;
}

static const char *output_of(const char *arguments)
{
    struct child *heaptop = child_start(textf("exec " HEAPTOP_UNCHECKED "%s", arguments));
    assert_int_equal(child_wait(heaptop), 0);
    return child_output(heaptop);
}

static void check_list(pid_t stuck)
{
    const char *list = output_of("list");
    assert_contains(list, textf("process %d is not answering", stuck));
    assert_contains(list, "Serial");
    assert_lacks(list, textf("process %d is not", healthy_jvm()));
}

static void list_and_the_search_for_a_name_pass_blocked_memory(void **state)
{
    block_own_memory();
    check_list(getpid());
    assert_contains(output_of("export --count 1 Sleeper"), textf("\"pid\":%d,", healthy_jvm()));
}

/* Nobody reads the device, so even the mount's first request goes unanswered. */
static void list_and_the_search_for_a_name_pass_a_dead_mount(void **state)
{
    healthy_jvm();
    int device = open("/dev/fuse", O_RDWR | O_CLOEXEC);
    if (device < 0) {
        skip_without("FUSE");
    }
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC -Xmx32m KnownRate seconds=0 retain=1 a:1:1024");
    require(mount("dead", COUNTER_FOLDER, "fuse", 0,
                  textf("fd=%d,rootmode=40000,user_id=0,group_id=0", device)) == 0);
    check_list(jvm->pid);
    assert_contains(output_of("export --count 1 Sleeper"), textf("\"pid\":%d,", healthy_jvm()));
    file_close(&device);
    require(umount2(COUNTER_FOLDER, MNT_DETACH) == 0);
    child_stop(jvm);
}

static double scraped(const char *address, const char *series)
{
    const char *page = run_shell(textf("curl -s --noproxy '*' --max-time 5 %s", address)).output;
    const char *line = strstr(page, textf("\n%s", series));
    return line != NULL ? strtod(strstr(line, "} ") + 1, NULL) : (double)NAN;
}

static void serve_goes_on_with_the_others_and_exits(void **state)
{
    need_program("curl");
    block_own_memory();
    struct child *server =
        child_start("exec " HEAPTOP_UNCHECKED "serve --listen 0 --interval 200ms");
    child_wait_for(server, "/metrics\n");
    const char *address = child_wait_for(server, "127.0.0.1:");
    const char *uptime = textf("heaptop_uptime_seconds{pid=\"%d\"", healthy_jvm());
    double first = NAN;
    wait_until((first = scraped(address, uptime)) > 0);
    wait_until(scraped(address, uptime) > first);
    wait_until(scraped(address, "heaptop_processes{readable=\"false\"") == 1);
    kill(server->pid, SIGTERM);
    assert_int_equal(child_wait(server), 0);
}

static void the_list_of_processes_will_not_open_it_and_still_quits(void **state)
{
    block_own_memory();
    struct pty *pty = pty_start(200, 24, "exec " HEAPTOP_UNCHECKED "--interval 200ms");
    const char *problem = textf("process %d is not answering", getpid());
    pty_wait_for(pty, problem);
    pty_wait_for(pty, "Serial");
    pty_send(pty, "/stuck\r\r");
    /* Once in its row, and once as the refusal. */
    pty_wait_until(pty, pty_shows(pty, problem) &&
                            strstr(strstr(pty_text(pty), problem) + 1, problem) != NULL);
    pty_quit(pty);
}

static void one_that_answers_again_loses_the_mark(void **state)
{
    block_own_memory();
    struct pty *pty = pty_heaptop(200, 24, "--interval 200ms");
    pty_wait_for(pty, textf("process %d is not answering", getpid()));
    unblock(NULL);
    pty_wait_for_no(pty, "not answering");
    pty_wait_for(pty, "Serial");
    pty_quit(pty);
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(list_and_the_search_for_a_name_pass_blocked_memory, unblock),
        cmocka_unit_test_teardown(serve_goes_on_with_the_others_and_exits, unblock),
        cmocka_unit_test_teardown(the_list_of_processes_will_not_open_it_and_still_quits, unblock),
        cmocka_unit_test_teardown(one_that_answers_again_loses_the_mark, unblock),
        cmocka_unit_test(list_and_the_search_for_a_name_pass_a_dead_mount),
    };
    return run_tests_in(tests);
}
