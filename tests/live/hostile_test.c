/* heaptop as root, and an unprivileged JVM whose files and names are traps. */
#include "base/file.h"
#include "fuzz/support/promises.h"
#include "process/target_file.h"
#include "source/jvm/agent/agent_library.h"
#include "source/jvm/attach/log_folder.h"
#include "source/jvm/gclog/log_tail.h"
#include "source/jvm/vm/elf_symbols.h"
#include "support/frames.h"
#include "support/isolation.h"
#include "support/jvm.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#define AS_NOBODY "setpriv --reuid=65534 --regid=65534 --clear-groups "
#define SECRET "/tmp/secret"
#define LOG "/tmp/logs/gc.log"
#define TERABYTE ((off_t)1 << 40)
/* A window title, a colour, the same in 8 bits, a direction override and a stray byte. */
#define ESCAPES "\\e]0;owned\\a\\e[31m\\xc2\\x9b1m\\xe2\\x80\\xae\\xff"

/* Each makes the file "$trap". */
static const char *const traps[] = {
    "ln -s " SECRET " $trap",   "ln -s /proc/self/root" SECRET " $trap",
    "ln " SECRET " $trap",      "ln -s /proc/self/maps $trap",
    "ln -s $trap $trap",        "mkfifo -m 666 $trap",
    "mknod -m 666 $trap c 1 5", "mkdir $trap",
};

static struct child *jvm;

static void shell(const char *command)
{
    const struct outcome outcome = run_shell(command);
    if (outcome.status != 0) {
        fail_with("%s: %s", command, outcome.errors);
    }
}

static pid_t hostile_jvm(void)
{
    isolation_require();
    need_workloads();
    if (jvm == NULL) {
        shell("mkdir -m 777 /tmp/logs && cp '" WORKLOADS_JAR "' /tmp/workloads.jar && "
              "echo '[0.1s][info][gc] Using G1' >" SECRET " && chmod 600 " SECRET);
        shell(textf("ln -s '%s' $'/tmp/" ESCAPES "'", jdk_tool(17, "java")));
        jvm = child_start("cd /; exec " AS_NOBODY "$'/tmp/" ESCAPES
                          "' -cp /tmp/workloads.jar -Xmx32m "
                          "-XX:+UseSerialGC -Xlog:gc:file=" LOG " $'-XX:OnError=" ESCAPES "' "
                          "KnownRate seconds=0 report=600000 retain=1 $'worker" ESCAPES ":1:1024'");
        child_wait_for(jvm, "READY");
    }
    return jvm->pid;
}

static struct process process_of(pid_t pid)
{
    struct process process;
    struct error err;
    assert_ok(process_open(&process, pid, &err), &err);
    return process;
}

/* Watches until `source` has succeeded or failed, and says which. */
static bool source_works(const char *source, uint32_t requests)
{
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY | requests);
    const struct frame *frame = NULL;
    watch_until(sampler, frame,
                !text_equals(cell_text(frame, "sources", source, "state"), "starting"));
    const bool works = text_equals(cell_text(frame, "sources", source, "state"), "ok");
    require(frame_number(frame, "process.rss") > 0);
    watch_end(sampler);
    return works;
}

/* Nothing reads or changes the secret, and `source` works only if `works`. */
static void try_traps(const char *path, const char *source, uint32_t requests, bool works)
{
    int alarms = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    require(inotify_add_watch(alarms, SECRET, IN_ACCESS | IN_MODIFY) >= 0);
    for (size_t i = 0; i < COUNT_OF(traps); i++) {
        shell(textf("trap=%s; %s", path, traps[i]));
        char events[4096];
        if (source_works(source, requests) != works || read(alarms, events, sizeof events) > 0) {
            fail_with("%s fell for: %s", source, traps[i]);
        }
        require(remove(path) == 0);
    }
    file_close(&alarms);
}

/* Hides the real file under a mount, as a user with a namespace can, so no mapping says "deleted".
 */
static void try_traps_over(const char *path, const char *source, bool works)
{
    const char *folder = dirname(textf("%s", path));
    shell(textf("mkdir -p /tmp/cover && mount --bind /tmp/cover %s", folder));
    try_traps(textf("/tmp/cover%s", strrchr(path, '/')), source, 0, works);
    require(umount(folder) == 0);
}

static void traps_for_the_counter_file_are_refused(void **state)
{
    const char *path = textf("/tmp/hsperfdata_nobody/%d", hostile_jvm());
    require(source_works("counters", 0));
    try_traps_over(path, "counters", false);
}

static void traps_for_the_log_are_refused(void **state)
{
    hostile_jvm();
    require(source_works("gclog", 0));
    try_traps_over(LOG, "gclog", false);
}

static void traps_for_libjvm_leave_the_loaded_copy(void **state)
{
    const char *path =
        run_shell(textf("grep -om1 '/.*/libjvm.so' /proc/%d/maps | tr -d '\\n'", hostile_jvm()))
            .output;
    try_traps_over(path, "memory", true);
}

static void traps_for_the_attach_socket_are_refused(void **state)
{
    try_traps(textf("/tmp/.java_pid%d", hostile_jvm()), "attach", REQUEST_ATTACH, false);
}

static void a_link_for_the_attach_trigger_is_not_followed(void **state)
{
    const char *trigger = textf("/tmp/.attach_pid%d", hostile_jvm());
    shell(textf(AS_NOBODY "ln -s /tmp/made-by-root %s", trigger));
    source_works("attach", REQUEST_ATTACH);
    require(access("/tmp/made-by-root", F_OK) != 0);
    remove(trigger);
}

static void a_log_folder_is_emptied_with_the_users_rights(void **state)
{
    struct process process = process_of(hostile_jvm());
    shell("mkdir /tmp/heaptop-log-0123456789abcdef && touch "
          "/tmp/heaptop-log-0123456789abcdef/gc.log");
    struct string_view listing =
        string_view_of("#2: file=/tmp/heaptop-log-0123456789abcdef/gc.log all=off");
    struct log_folder folder;
    require(log_folder_adopt_next(&folder, &(struct attach_target){.process = &process}, &listing));
    log_folder_remove(&folder);
    log_folder_close(&folder);
    require(access("/tmp/heaptop-log-0123456789abcdef/gc.log", F_OK) == 0);
    process_close(&process);
}

static void the_agents_folder_is_made_and_removed_with_the_users_rights(void **state)
{
    struct process process = process_of(hostile_jvm());
    struct agent_library library;
    struct error err;
    struct stat status;
    assert_ok(agent_library_place(&library, &process, "/tmp", &err), &err);
    require(stat(library.path, &status) == 0 && status.st_uid == process.uid);
    agent_library_close(&library, true);
    require(access(textf("/tmp/%s", library.name), F_OK) != 0);

    assert_ok(agent_library_place(&library, &process, "/tmp", &err), &err);
    const char *folder = textf("/tmp/%s", library.name);
    shell(textf("mv %s /tmp/moved && chown -R root /tmp/moved && mkdir %s", folder, folder));
    agent_library_close(&library, true);
    require(access(folder, F_OK) == 0);
    require(access(textf("/tmp/moved%s", strrchr(library.path, '/')), F_OK) == 0);
    process_close(&process);
}

static void an_old_attach_trigger_is_removed_only_with_the_users_rights(void **state)
{
    const char *trigger = textf("/tmp/.attach_pid%d", hostile_jvm());
    shell(textf("touch -d yesterday %s", trigger));
    require(!source_works("attach", REQUEST_ATTACH));
    require(remove(trigger) == 0);
}

static void a_process_that_gives_up_root_loses_its_rights(void **state)
{
    hostile_jvm();
    struct child *daemon =
        child_start("echo READY; read -r; exec " AS_NOBODY "sh -c 'echo DROPPED; read x'");
    child_wait_for(daemon, "READY");
    struct process process = process_of(daemon->pid);
    int fd = process_file_open(&process, SECRET);
    require(fd >= 0);
    file_close(&fd);
    child_send(daemon, "\n");
    child_wait_for(daemon, "DROPPED");
    require(process_file_open(&process, SECRET) < 0 && errno == EACCES);
    process_close(&process);
}

static void capabilities_without_root_open_no_secret(void **state)
{
    const pid_t pid = hostile_jvm();
    shell("cp '" HEAPTOP_PROGRAM "' /tmp/heaptop; mv " LOG " /tmp/logs/real; ln -s " SECRET
          " " LOG);
    const struct outcome doctor = run_shell(
        textf("ASAN_OPTIONS=detect_leaks=0 setpriv --reuid=1 --regid=1 --clear-groups "
              "--inh-caps=+sys_ptrace,+dac_read_search --ambient-caps=+sys_ptrace,+dac_read_search "
              "/tmp/heaptop doctor %d",
              pid));
    shell("mv /tmp/logs/real " LOG);
    assert_contains(doctor.output, "cannot read the GC log");
}

static void a_huge_counter_file_costs_nothing(void **state)
{
    const char *path = textf("/tmp/hsperfdata_nobody/%d", hostile_jvm());
    require(truncate(path, TERABYTE) == 0);
    require(source_works("counters", 0));
}

static void a_huge_mmv_file_is_refused(void **state)
{
    isolation_require();
    shell("mkdir /tmp/mmv && truncate -s 17M /tmp/mmv/huge");
    int fd = open("/tmp/mmv/huge", O_RDWR | O_CLOEXEC);
    void *mapped = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    struct error err;
    assert_null(sampler_open(getpid(), &(struct source_options){0}, &err));
    assert_contains(err.cause, "too large");
    munmap(mapped, 1);
    file_close(&fd);
}

/* With e_shnum 0, the first section header holds the count. */
static void a_library_that_ranges_a_billion_sections_is_refused(void **state)
{
    const struct {
        Elf64_Ehdr file;
        Elf64_Shdr first;
    } head = {
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
         .e_shoff = sizeof(Elf64_Ehdr),
         .e_shentsize = sizeof(Elf64_Shdr)},
        {.sh_size = 1 << 30},
    };
    int fd = open(scratch_file("libjvm.so", &head, sizeof head), O_RDWR | O_CLOEXEC);
    require(ftruncate(fd, TERABYTE) == 0);
    assert_false(symbols_read(fd, &(struct name_map){0}));
    file_close(&fd);
}

static void a_log_that_leaps_is_skipped_and_not_read(void **state)
{
    struct process process = process_of(hostile_jvm());
    const char *path = scratch_text("leaping.log", "first\n");
    struct log_tail *tail = log_tail_open(&process, log_output_at(path, 1), 1 << 20);
    struct string_view line;
    assert_int_equal(log_tail_next(tail, &line), TAIL_LINE);
    assert_int_equal(log_tail_next(tail, &line), TAIL_END);
    require(truncate(path, TERABYTE) == 0);
    shell(textf("printf '\\nlast\\n' >>%s", path));
    assert_int_equal(log_tail_next(tail, &line), TAIL_END);
    assert_int_equal(log_tail_next(tail, &line), TAIL_LOST);
    assert_int_equal(log_tail_next(tail, &line), TAIL_LINE);
    require(string_view_starts_with(line, "last"));
    log_tail_close(tail);
    process_close(&process);
}

static void no_name_reaches_the_terminal_as_a_command(void **state)
{
    static const char *const commands[] = {
        "list #",
        "list --format json #",
        "doctor --show-secrets",
        "stat -snap --show-secrets",
        "export --show-secrets --count 3",
        "export --show-secrets --count 3 --format trace",
        "snapshot --show-secrets --size 250x80 --duration 200ms --view threads",
        "snapshot --show-secrets --size 250x80 --duration 200ms --view runtime --format svg",
    };
    const pid_t pid = hostile_jvm();
    size_t named = 0;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct outcome outcome = run_heaptop(textf("%s %d", commands[i], pid));
        assert_int_equal(outcome.status, 0);
        check_text(outcome.output);
        check_text(outcome.errors);
        assert_lacks(outcome.output, "\xe2\x80\xae");
        named += strstr(outcome.output, "owned") != NULL;
    }
    require(named >= 3);
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traps_for_the_counter_file_are_refused),
        cmocka_unit_test(traps_for_the_log_are_refused),
        cmocka_unit_test(traps_for_libjvm_leave_the_loaded_copy),
        cmocka_unit_test(traps_for_the_attach_socket_are_refused),
        cmocka_unit_test(an_old_attach_trigger_is_removed_only_with_the_users_rights),
        cmocka_unit_test(a_link_for_the_attach_trigger_is_not_followed),
        cmocka_unit_test(a_log_folder_is_emptied_with_the_users_rights),
        cmocka_unit_test(the_agents_folder_is_made_and_removed_with_the_users_rights),
        cmocka_unit_test(a_process_that_gives_up_root_loses_its_rights),
        cmocka_unit_test(capabilities_without_root_open_no_secret),
        cmocka_unit_test(a_huge_counter_file_costs_nothing),
        cmocka_unit_test(a_huge_mmv_file_is_refused),
        cmocka_unit_test(a_library_that_ranges_a_billion_sections_is_refused),
        cmocka_unit_test(no_name_reaches_the_terminal_as_a_command),
        cmocka_unit_test(a_log_that_leaps_is_skipped_and_not_read),
    };
    return run_tests_in(tests);
}
