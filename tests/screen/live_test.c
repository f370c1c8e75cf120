/* The dashboard, over real JVMs. */
#include "screen/support/pty.h"
#include "support/jvm.h"

#include <glob.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORKLOAD "-Xmx32m -XX:+UseSerialGC KnownRate seconds=0 retain=1 steady:10:1024"

static struct child *jvm;

static struct child *shared_jvm(void)
{
    jvm = jvm != NULL ? jvm : jvm_start(17, WORKLOAD);
    return jvm;
}

/* Its text changes with every frame. */
static const char *watch(pid_t pid)
{
    const char *view = scratch_text("ticker.yaml", "rows:\n"
                                                   "  - type: text\n"
                                                   "    text: '<{alloc.total / 1B}>'\n"
                                                   "  - type: events\n"
                                                   "    kinds: [mark, exit]\n");
    return textf("%d --interval 50ms --view %s", pid, view);
}

static const char *ticker(struct pty *pty)
{
    const char *start = strchr(pty_find(pty, "│ <", NULL, NULL), '<');
    return textf("%.*s", (int)strcspn(start, ">") + 1, start);
}

static void wait_for_a_tick(struct pty *pty)
{
    pty_wait_for_no(pty, ticker(pty));
}

static const char *only_file(const char *pattern)
{
    glob_t found;
    require(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    const char *path = textf("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static void the_past_is_visited_while_sampling_goes_on(void **state)
{
    struct pty *pty = pty_heaptop(100, 24, watch(shared_jvm()->pid));
    wait_for_a_tick(pty);
    wait_for_a_tick(pty);
    pty_press(pty, " ", "Space play");
    const char *paused_at = ticker(pty);
    pty_send(pty, HOME);
    pty_wait_for_no(pty, paused_at);
    pty_press(pty, END, "LIVE");
    wait_for_a_tick(pty);
    pty_quit(pty);
}

static void a_recording_holds_what_came_before_its_key(void **state)
{
    struct pty *pty = pty_heaptop(200, 24, watch(shared_jvm()->pid));
    pty_press(pty, "mbefore déploy\r", "marked");
    pty_press(pty, ESCAPE, "q quit");
    pty_wait_for(pty, "before déploy");
    pty_press(pty, "r", pty_home("state/heaptop/KnownRate-"));
    pty_wait_for(pty, "REC");
    pty_quit(pty);

    const char *path = only_file(pty_home("state/heaptop/*"));
    assert_contains(pty_text(pty), textf("recorded to %s", path));
    assert_contains(run_heaptop(textf("export %s", path)).output, "before déploy");
    struct stat status;
    require(stat(path, &status) == 0 && (status.st_mode & 0777) == 0600);
}

static void a_state_folder_that_cannot_be_made_is_named(void **state)
{
    struct pty *pty = pty_start(
        200, 24, textf("XDG_STATE_HOME=/dev/null/x exec $HEAPTOP %s", watch(shared_jvm()->pid)));
    pty_wait_for(pty, "q quit");
    pty_press(pty, "r", "set XDG_STATE_HOME");
    wait_for_a_tick(pty);
    pty_quit(pty);
}

static void a_lost_terminal_ends_the_program_and_its_recording(void **state)
{
    struct pty *pty =
        pty_start(200, 24, textf("trap '' HUP; exec $HEAPTOP %s", watch(shared_jvm()->pid)));
    pty_wait_for(pty, "q quit");
    pty_press(pty, "rmlast words\r", "marked");
    pty_press(pty, ESCAPE, "q quit");
    pty_wait_for(pty, "last words");
    pty_hang_up(pty);
    assert_int_equal(pty_wait(pty), 0);
    const char *path = only_file(pty_home("state/heaptop/*"));
    assert_int_equal(run_heaptop(textf("check %s", path)).status, 0);
    assert_contains(run_heaptop(textf("export %s", path)).output, "last words");
}

static void keys_work_while_the_target_is_stopped(void **state)
{
    struct pty *pty = pty_heaptop(100, 40, watch(shared_jvm()->pid));
    kill(jvm->pid, SIGSTOP);
    pty_wait_for(pty, "STOPPED");
    pty_press(pty, "?", "next view");
    pty_press(pty, ESCAPE, "│ <");
    kill(jvm->pid, SIGCONT);
    pty_wait_for_no(pty, "STOPPED");
    wait_for_a_tick(pty);
    pty_quit(pty);
}

static void attach_waits_for_a_yes(void **state)
{
    const char *socket = textf("/tmp/.java_pid%d", shared_jvm()->pid);
    struct pty *pty = pty_heaptop(100, 24, watch(jvm->pid));
    pty_press(pty, "a", "Attach to this JVM?");
    pty_press(pty, "\r", "attach stays off");
    wait_for_a_tick(pty);
    wait_for_a_tick(pty);
    require(access(socket, F_OK) != 0);
    pty_press(pty, "a", "y: yes");
    pty_press(pty, "y", "turning attach on");
    pty_wait_for(pty, "ATTACH");
    pty_wait_until(pty, access(socket, F_OK) == 0);
    pty_press(pty, "a", "turning attach off");
    pty_quit(pty);
}

static void the_agent_waits_for_a_yes_and_shows_while_it_is_on(void **state)
{
    struct pty *pty = pty_heaptop(80, 24, textf("%d --view allocations", shared_jvm()->pid));
    pty_wait_for(pty, "press A");
    pty_press(pty, "A", "Load the agent into this JVM?");
    pty_press(pty, "n", "the agent stays off");
    assert_lacks(read_file(textf("/proc/%d/maps", jvm->pid), NULL), "heaptop");
    pty_press(pty, "A", "y: yes");
    pty_press(pty, "y", "AGENT");
    pty_wait_until(pty, strstr(pty_text(pty), "press A") == NULL);
    pty_wait_for(pty, "byte[]");
    pty_press(pty, "A", "press A");
    pty_wait_until(pty, strstr(pty_text(pty), "AGENT") == NULL);
    pty_quit(pty);
}

static void only_a_pause_leaves_live_time_and_the_title_bar_shows_it(void **state)
{
    struct pty *pty = pty_heaptop(100, 30, textf("%d", shared_jvm()->pid));
    pty_press(pty, LEFT, "this is live");
    assert_lacks(pty_text(pty), "PAUSED");
    const VTermScreenCell live = pty_cell(pty, 50, 0);
    pty_press(pty, " ", "NOT LIVE");
    const VTermScreenCell past = pty_cell(pty, 50, 0);
    require(!vterm_color_is_equal(&live.bg, &past.bg));
    pty_press(pty, END, "● LIVE");
    pty_quit(pty);
}

static void the_first_seconds_fill_the_charts(void **state)
{
    const char *view =
        scratch_text("span.yaml", "rows: [{type: chart, value: heap.used, height: 5}]");
    struct pty *pty = pty_heaptop(100, 30, textf("%d --view %s", shared_jvm()->pid, view));
    pty_wait_until(pty, pty_shows(pty, "last ") && !pty_shows(pty, "last 60"));
    pty_wait_for(pty, "last 10.0 s");
    pty_quit(pty);
}

static void every_tab_is_whole_at_80_columns(void **state)
{
    struct pty *pty = pty_heaptop(80, 24, textf("%d", shared_jvm()->pid));
    pty_wait_for(pty,
                 "¹Overview  ²Regions ³Threads ⁴GC ⁵Waits ⁶Native ⁷Alloc ⁸Runtime ⁹Counters Heap");
    pty_click_on(pty, "Counters");
    pty_wait_for(pty,
                 "¹Overview ²Regions ³Threads ⁴GC ⁵Waits ⁶Native ⁷Alloc ⁸Runtime ⁹Counters  Heap");
    pty_quit(pty);
}

static void without_memory_the_views_lead_to_the_remedy(void **state)
{
    struct pty *pty =
        pty_heaptop(80, 24, textf("%d --no-memory --view threads", shared_jvm()->pid));
    pty_wait_for(pty, "needs the JVM's memory: see Sources, under Runtime.");
    pty_press(pty, "8", "run without --no-memory");
    pty_quit(pty);
}

static void history_stays_when_the_target_exits(void **state)
{
    struct pty *pty = pty_heaptop(100, 24, watch(shared_jvm()->pid));
    wait_for_a_tick(pty);
    wait_for_a_tick(pty);
    kill(jvm->pid, SIGTERM); /* and it is left a zombie */
    jvm = NULL;
    pty_wait_for(pty, "EXITED");
    const char *last = ticker(pty);
    pty_send(pty, HOME);
    pty_wait_for_no(pty, last);
    pty_press(pty, END, last);
    pty_quit(pty);
}

static void a_launched_program_writes_to_a_file_and_not_to_the_screen(void **state)
{
    const char *java = jvm_command(17, "-XX:+UseSerialGC KnownRate seconds=1 a:1:1024");
    struct pty *pty = pty_start(200, 24, textf("exec $HEAPTOP -- sh -c \"%s\"", java));
    pty_wait_for(pty, "output goes to");
    pty_wait_for(pty, "EXITED");
    pty_quit(pty);
    const char *path = only_file(pty_home("state/heaptop/*"));
    assert_contains(pty_text(pty), path);
    assert_contains(read_file(path, NULL), "READY");
    assert_lacks(buffer_text(&pty->received), "READY");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_past_is_visited_while_sampling_goes_on),
        cmocka_unit_test(a_recording_holds_what_came_before_its_key),
        cmocka_unit_test(a_state_folder_that_cannot_be_made_is_named),
        cmocka_unit_test(a_lost_terminal_ends_the_program_and_its_recording),
        cmocka_unit_test(keys_work_while_the_target_is_stopped),
        cmocka_unit_test(attach_waits_for_a_yes),
        cmocka_unit_test(the_agent_waits_for_a_yes_and_shows_while_it_is_on),
        cmocka_unit_test(every_tab_is_whole_at_80_columns),
        cmocka_unit_test(only_a_pause_leaves_live_time_and_the_title_bar_shows_it),
        cmocka_unit_test(the_first_seconds_fill_the_charts),
        cmocka_unit_test(without_memory_the_views_lead_to_the_remedy),
        cmocka_unit_test(history_stays_when_the_target_exits),
        cmocka_unit_test(a_launched_program_writes_to_a_file_and_not_to_the_screen),
    };
    return run_tests_in(tests);
}
