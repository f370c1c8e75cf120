#include "source/jvm/gclog/log_outputs.h"
#include "source/jvm/gclog/log_tail.h"
#include "support/frames.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct process self;

static void append(const char *path, const char *text)
{
    FILE *file = fopen(path, "a");
    require(file != NULL);
    fputs(text, file);
    fclose(file);
}

/* As the JVM does it. The time says which archive was written later. */
static void rotate(const char *path, int archive, time_t written)
{
    const struct timespec times[] = {{.tv_sec = written}, {.tv_sec = written}};
    require(utimensat(AT_FDCWD, path, times, 0) == 0);
    require(rename(path, textf("%s.%d", path, archive)) == 0);
    append(path, "");
}

static const char *drain(struct log_tail *tail)
{
    const char *all = "";
    struct string_view line;
    for (enum tail_step step; (step = log_tail_next(tail, &line)) != TAIL_END;) {
        all = step == TAIL_LOST ? textf("%s(lost) ", all)
                                : textf("%s%.*s ", all, (int)line.length, line.at);
    }
    return all;
}

static void a_line_waits_for_its_end(void **state)
{
    const char *path = scratch_text("slow.log", "skipped\nhalf\nold\nne");
    struct log_tail *tail = log_tail_open(&self, log_output_at(path, 0), strlen("lf\nold\nne"));
    assert_string_equal(drain(tail), "old ");
    append(path, "w\n");
    assert_string_equal(drain(tail), "new ");
    assert_string_equal(drain(tail), "");
    log_tail_close(tail);
}

static void rotations_lose_no_line(void **state)
{
    const char *path = scratch_text("turning.log", "a\n");
    struct log_tail *tail = log_tail_open(&self, log_output_at(path, 3), 1000);
    assert_string_equal(drain(tail), "a ");
    append(path, "b\n");
    rotate(path, 0, 100);
    append(path, "c\n");
    assert_string_equal(drain(tail), "b c ");
    for (int i = 1; i <= 3; i++) {
        rotate(path, i % 3, 100 + i);
        append(path, textf("%d\n", i));
    }
    assert_string_equal(drain(tail), "1 2 3 ");
    for (int i = 4; i <= 7; i++) {
        rotate(path, i % 3, 100 + i);
        append(path, textf("%d\n", i));
    }
    assert_string_equal(drain(tail), "(lost) 7 ");
    log_tail_close(tail);
}

static void truncation_is_seen_even_when_the_file_has_grown_again(void **state)
{
    const char *path = scratch_text("cut.log", "one\ntw");
    struct log_tail *tail = log_tail_open(&self, log_output_at(path, 0), 1000);
    assert_string_equal(drain(tail), "one ");
    require(truncate(path, 0) == 0);
    append(path, "a longer line\n");
    assert_string_equal(drain(tail), "(lost) a longer line ");
    require(truncate(path, 0) == 0);
    assert_string_equal(drain(tail), "(lost) ");
    log_tail_close(tail);
}

/* As after copytruncate, when the JVM goes on writing where it was. */
static void the_first_line_after_a_hole_is_read(void **state)
{
    const char *path = scratch_text("hole.log", "one\n");
    struct log_tail *tail = log_tail_open(&self, log_output_at(path, 0), 1000);
    assert_string_equal(drain(tail), "one ");
    require(truncate(path, 0) == 0 && truncate(path, 1 << 30) == 0);
    append(path, "two\n");
    assert_string_equal(drain(tail), "(lost) ");
    assert_string_equal(drain(tail), "(lost) two ");
    log_tail_close(tail);
}

static void a_fifo_is_never_opened(void **state)
{
    const char *path = scratch_path("fifo");
    require(mkfifo(path, 0600) == 0);
    assert_null(log_tail_open(&self, log_output_at(path, 0), 1000));
    assert_int_equal(errno, EINVAL);
}

static void options_name_the_files_and_their_topics(void **state)
{
    enum { ALL_GC = TOPIC_GC | TOPIC_PHASES | TOPIC_MARKING | TOPIC_PACING };
    static const struct {
        const char *arguments, *path;
        unsigned topics;
        int file_count;
    } cases[] = {
        {"-Xmx1g -Xlog:gc:gc.log -Xss1m", "gc.log", TOPIC_GC, 5},
        {"-Xlog:gc*,safepoint:file=/my logs/%p.log:time:filecount=12,filesize=1m",
         "/my logs/%p.log", ALL_GC | TOPIC_SAFEPOINTS, 12},
        {"-Xlog:stats+gc=debug:file=\"a:b.log\"", "a:b.log", TOPIC_PACING, 5},
        {"-Xlog:gc*,gc+stats=off:a -Xlog:safepoint:file=a", "a",
         TOPIC_GC | TOPIC_PHASES | TOPIC_MARKING | TOPIC_SAFEPOINTS, 5},
        {"-Xlog:gc:a -Xlog:disable -Xlog::b::filecount=0", "b", ALL_GC | TOPIC_SAFEPOINTS, 0},
        {"-Xloggc:old.log -XX:+PrintGCDetails", "old.log", ALL_GC, 5},
        {"-Xlog:all=warning:w.log", "w.log", 0, 5},
        {"-Xlog:gc -Xlog:gc*:stdout -Xlog:gc:stderr:uptime -Xlog:async", NULL, 0, 0},
    };
    static struct log_outputs outputs;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        log_outputs_parse(cases[i].arguments, &outputs);
        assert_int_equal(outputs.count, cases[i].path != NULL);
        if (cases[i].path != NULL) {
            assert_string_equal(outputs.items[0].path, cases[i].path);
            assert_int_equal(outputs.items[0].topics, cases[i].topics);
            assert_int_equal(outputs.items[0].file_count, cases[i].file_count);
        }
    }
}

int main(void)
{
    struct error err;
    assert_ok(process_open(&self, getpid(), &err), &err);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_waits_for_its_end),
        cmocka_unit_test(rotations_lose_no_line),
        cmocka_unit_test(truncation_is_seen_even_when_the_file_has_grown_again),
        cmocka_unit_test(the_first_line_after_a_hole_is_read),
        cmocka_unit_test(a_fifo_is_never_opened),
        cmocka_unit_test(options_name_the_files_and_their_topics),
    };
    return run_tests_in(tests);
}
