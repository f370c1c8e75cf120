/* The dashboard under random keys and sizes, while JVMs come, stop and go. See `./dev soak`. */
#include "screen/support/pty.h"
#include "support/isolation.h"
#include "support/jvm.h"

#include <glob.h>
#include <signal.h>

#define DEFAULT_SECONDS 60.0
#define ROUND_SECONDS 8.0
enum { JVMS = 3, SPARE_DESCRIPTORS = 128, SPARE_THREADS = 16 };

struct soak {
    struct pty *pty;
    struct child *jvms[JVMS];
    const char *errors;
    uint64_t seed;
    size_t keys_sent;
    size_t jvms_started;
    size_t most_descriptors;
};

static void replace_jvm(struct soak *soak, struct child **jvm)
{
    if (*jvm != NULL) {
        kill((*jvm)->pid, random_below(&soak->seed, 2) == 0 ? SIGKILL : SIGTERM);
        child_stop(*jvm);
    }
    const struct jvm_setup *setup = &jvm_setups[random_below(&soak->seed, jvm_setup_count)];
    const char *const extras[] = {
        "", "-XX:+PerfDisableSharedMem", "-XX:NativeMemoryTracking=summary",
        setup->jdk > 8 ? "-Xlog:gc*:file=/tmp/gc-%p.log::filecount=2,filesize=16k" : ""};
    *jvm = child_start(textf(
        "exec %s",
        jvm_command(setup->jdk,
                    textf("%s %s -Xmx96m -XX:TieredStopAtLevel=1 KnownRate seconds=0 "
                          "report=60000 retain=2 gcAt=3 steady:4:1024",
                          setup->flags, extras[random_below(&soak->seed, COUNT_OF(extras))]))));
    soak->jvms_started++;
}

static void stir_jvms(struct soak *soak)
{
    struct child **jvm = &soak->jvms[random_below(&soak->seed, JVMS)];
    if (child_has_ended(*jvm) || random_below(&soak->seed, 3) > 0) {
        replace_jvm(soak, jvm);
    } else {
        kill((*jvm)->pid, random_below(&soak->seed, 2) == 0 ? SIGSTOP : SIGCONT);
    }
}

static void check_alive(struct soak *soak)
{
    if (pty_has_ended(soak->pty)) {
        fail_with("heaptop ended with status %d:\n%s", soak->pty->status,
                  read_file(soak->errors, NULL));
    }
}

/* No question comes where the key went to a prompt, or turned something off. */
static void agree_if_asked(struct pty *pty)
{
    const double end = clock_monotonic() + 0.5;
    while (clock_monotonic() < end && !pty_shows(pty, "y: yes")) {
        pty_pump(pty);
    }
    pty_send(pty, "y");
}

/* Any key but those that quit or suspend, and any click but on the row of hints, which can quit. */
static void act(struct soak *soak)
{
    static const char plain[] = "123456789[]\t\t\tzekjjjhlgGsS/\r\r\r Tt,.Nn{}w:<>+-rm?\f";
    static const char *const others[] = {HOME, END, END, "\033[5~", "\033[6~", "\033[Z",
                                         "a",  "A", "é", "pj\r",    "pjj\r"};
    struct pty *pty = soak->pty;
    const size_t kind = random_below(&soak->seed, 100);
    if (kind < 3) {
        pty_resize(pty, 2 + (int)random_below(&soak->seed, 200),
                   2 + (int)random_below(&soak->seed, 60));
    } else if (kind < 13) {
        char click[48];
        snprintf(click, sizeof click, "\033[<%d;%zu;%zuM\033[<0;1;1m",
                 kind < 9 ? 0 : 64 + (int)kind % 2,
                 1 + random_below(&soak->seed, (size_t)pty->width),
                 1 + random_below(&soak->seed, (size_t)pty->height - 1));
        pty_send(pty, click);
    } else if (kind < 25) {
        const char *keys = others[random_below(&soak->seed, COUNT_OF(others))];
        pty_send(pty, keys);
        if (strcasecmp(keys, "a") == 0) {
            agree_if_asked(pty);
        }
    } else {
        pty_send(pty, (char[]){plain[random_below(&soak->seed, sizeof plain - 1)], '\0'});
    }
    soak->keys_sent++;
}

static size_t count_entries(pid_t pid, const char *folder)
{
    glob_t found;
    require(glob(textf("/proc/%d/%s/*", pid, folder), 0, NULL, &found) == 0);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* Keys that are typed while the editor starts are dropped, so they are sent until they work. */
static bool answers(struct pty *pty, const char *keys, bool with_help)
{
    pty_send(pty, keys);
    for (const double end = clock_monotonic() + 2; clock_monotonic() < end;) {
        pty_pump(pty);
        if (pty_shows(pty, "this help") == with_help) {
            return true;
        }
    }
    return false;
}

/* Enter gets out of any prompt or question. */
static void check_health(struct soak *soak)
{
    struct pty *pty = soak->pty;
    pty_resize(pty, 160, 50);
    pty_wait_until(pty, answers(pty, "\r\r?", true));
    pty_wait_until(pty, answers(pty, "\r", false));
    const size_t descriptors = count_entries(pty->pid, "fd");
    soak->most_descriptors =
        descriptors > soak->most_descriptors ? descriptors : soak->most_descriptors;
    assert_in_range(descriptors, 1, SPARE_DESCRIPTORS);
    assert_in_range(count_entries(pty->pid, "task"), 1, SPARE_THREADS);
    buffer_clear(&pty->received);
}

static void play_a_round(struct soak *soak)
{
    stir_jvms(soak);
    for (const double end = clock_monotonic() + ROUND_SECONDS; clock_monotonic() < end;) {
        act(soak);
        clock_sleep((double)random_below(&soak->seed, 150) / 1000);
        pty_pump(soak->pty);
        check_alive(soak);
    }
    check_health(soak);
}

static void nothing_crashes_hangs_or_leaks(void **state)
{
    isolation_require();
    const char *seconds = getenv("SOAK_SECONDS");
    const char *seed = getenv("SOAK_SEED");
    struct soak soak = {.errors = scratch_path("errors"),
                        .seed = seed != NULL ? strtoull(seed, NULL, 10) : 1};
    for (size_t i = 0; i < JVMS; i++) {
        replace_jvm(&soak, &soak.jvms[i]);
    }
    soak.pty = pty_start(120, 36, textf("EDITOR=true exec $HEAPTOP 2>%s", soak.errors));
    pty_wait_for(soak.pty, "q quit");
    const double end =
        clock_monotonic() + (seconds != NULL ? strtod(seconds, NULL) : DEFAULT_SECONDS);
    while (clock_monotonic() < end) {
        play_a_round(&soak);
    }
    pty_wait_until(soak.pty, answers(soak.pty, "\r\rq", false) && pty_has_ended(soak.pty));
    const int status = pty_wait(soak.pty);
    if (status != 0) {
        fail_with("heaptop ended with status %d:\n%s", status, read_file(soak.errors, NULL));
    }
    pty_wait_until(soak.pty, pty_is_restored(soak.pty));
    printf("%zu keys, %zu JVMs, at most %zu descriptors\n", soak.keys_sent, soak.jvms_started,
           soak.most_descriptors);
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_crashes_hangs_or_leaks)};
    return run_tests_in(tests);
}
