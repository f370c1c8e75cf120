/* `stat` and the process list beside jstat, and a libheaptop add beside a plain one. */
#include "bench/support/meter.h"
#include "screen/support/pty.h"
#include "support/jvm.h"

#include <fcntl.h>
#include <heaptop.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUNS = 15, JVMS = 20, ADDS = 200 * 1000 * 1000 };

static double time_to_finish(char *const *words)
{
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    const double start = clock_monotonic();
    pid_t pid = 0;
    int status = 0;
    require(posix_spawn(&pid, words[0], &quiet, NULL, words, environ) == 0);
    require(waitpid(pid, &status, 0) == pid && status == 0);
    posix_spawn_file_actions_destroy(&quiet);
    return clock_monotonic() - start;
}

static void measure_stat(void **state)
{
    struct child *jvm = jvm_start(17, "Sleeper");
    char *pid = textf("%d", jvm->pid);
    double ours[RUNS];
    double theirs[RUNS];
    for (size_t i = 0; i < RUNS; i++) {
        ours[i] = time_to_finish((char *[]){HEAPTOP_PROGRAM, "stat", "-gcutil", pid, NULL});
        theirs[i] =
            time_to_finish((char *[]){textf("%s", jdk_tool(17, "jstat")), "-gcutil", pid, NULL});
    }
    child_stop(jvm);
    printf("stat -gcutil %.2f ms, jstat %.0f ms\n", median_of(ours, RUNS) * 1e3,
           median_of(theirs, RUNS) * 1e3);
    judge("stat's time / jstat's", median_of(ours, RUNS) / median_of(theirs, RUNS), 1.0 / 50);
    require_no_miss();
}

static double cpu_of_all(struct child *const *children)
{
    double total = 0;
    for (size_t i = 0; i < JVMS; i++) {
        total += cpu_of(children[i]->pid);
    }
    return total;
}

/* One after the other, as the list would otherwise also watch the twenty jstats. */
static void measure_list(void **state)
{
    const double seconds = setting_or("BENCH_SECONDS", 20);
    struct child *jvms[JVMS];
    struct child *jstats[JVMS];
    for (size_t i = 0; i < JVMS; i++) {
        jvms[i] = jvm_start(17, "-Xmx32m Sleeper");
    }
    struct pty *list = pty_start(160, 50, "exec $HEAPTOP");
    pty_wait_for(list, "Sleeper");
    pump_for(list, 5);
    const double list_start = cpu_of(list->pid);
    pump_for(list, seconds);
    const double list_total = cpu_of(list->pid);
    pty_quit(list);

    for (size_t i = 0; i < JVMS; i++) {
        jstats[i] =
            child_start(textf("exec '%s' -gcutil %d 100ms", jdk_tool(17, "jstat"), jvms[i]->pid));
        child_wait_for(jstats[i], "GCT");
    }
    const double jstat_start = cpu_of_all(jstats);
    clock_sleep(seconds);
    const double jstat_total = cpu_of_all(jstats);
    for (size_t i = 0; i < JVMS; i++) {
        child_stop(jstats[i]);
        child_stop(jvms[i]);
    }
    printf("CPU ms: the list %.0f to start, then %.2f a second; %d jstats %.0f, then %.0f\n",
           list_start * 1e3, (list_total - list_start) / seconds * 1e3, JVMS, jstat_start * 1e3,
           (jstat_total - jstat_start) / seconds * 1e3);
    judge("list's CPU / jstats', once started",
          (list_total - list_start) / (jstat_total - jstat_start), 0.01);
    judge("list's CPU / jstats', start included", list_total / jstat_total, 0.01);
    require_no_miss();
}

static heaptop_counter counter;
static __thread int64_t plain_total;

/* In a function of its own, as in real code: in a bare loop either add would be optimised away. */
__attribute__((noinline)) static void add_plainly(int64_t amount)
{
    plain_total += amount;
    __asm__ volatile("" ::: "memory");
}

__attribute__((noinline)) static void add_published(int64_t amount)
{
    heaptop_add(counter, amount);
    __asm__ volatile("" ::: "memory");
}

static void *time_adds(void *result)
{
    double *seconds = result;
    const double start = clock_thread_cpu();
    for (int64_t i = 0; i < ADDS; i++) {
        add_plainly(i);
    }
    const double middle = clock_thread_cpu();
    for (int64_t i = 0; i < ADDS; i++) {
        add_published(i);
    }
    seconds[0] = middle - start;
    seconds[1] = clock_thread_cpu() - middle;
    return NULL;
}

static void measure_add(void **state)
{
    enum { MOST_THREADS = 8 };
    counter = heaptop_counter_new("adds", HEAPTOP_COUNT);
    require(heaptop_start("benchmark") == 0);
    for (size_t count = 1; count <= MOST_THREADS; count *= 2) {
        pthread_t threads[MOST_THREADS];
        double seconds[MOST_THREADS][2];
        double plain = 0;
        double published = 0;
        for (size_t i = 0; i < count; i++) {
            require(pthread_create(&threads[i], NULL, time_adds, seconds[i]) == 0);
        }
        for (size_t i = 0; i < count; i++) {
            pthread_join(threads[i], NULL);
            plain += seconds[i][0] / (double)count / ADDS;
            published += seconds[i][1] / (double)count / ADDS;
        }
        judge(textf("%zu threads: heaptop_add %.2f ns / plain %.2f ns", count, published * 1e9,
                    plain * 1e9),
              published / plain, 2);
    }
    heaptop_stop();
    require_no_miss();
}

int main(int argc, char **argv)
{
    continue_alone(argv[0]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measure_stat),
        cmocka_unit_test(measure_list),
        cmocka_unit_test(measure_add),
    };
    return run_tests_in(tests);
}
