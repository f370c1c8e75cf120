/* From bare heaptop to the culprit, in a pid namespace with two Tomcats under wrk. */
#include "screen/support/pty.h"
#include "support/jvm.h"

#define ALONE "unshare --user --map-root-user --pid --fork --mount-proc --kill-child"

static int keys_pressed;

/* `blog` is healthy, and `shop` has the incident. */
static struct pty *start_host(const char *incident)
{
    need_program("wrk");
    const char *script = scratch_text(
        "host.sh",
        textf("serve() {\n"
              "  mkdir $1 && cd $1\n"
              "  (sleep 5; echo $2; sleep 600) | %s -XX:+UseG1GC -Xmx512m -XX:+PerfDisableSharedMem"
              " -Dcatalina.base=$PWD -cp '" SHOP_JARS "' Shop . 0 >out 2>&1 &\n"
              "  until grep -q READY out; do sleep 0.1; done\n"
              "  wrk -t1 -c4 -d600s $(grep READY out | cut -d' ' -f2) >/dev/null &\n"
              "}\n"
              "(serve blog; cd ..; serve shop %s) </dev/null\n"
              "exec $HEAPTOP\n",
              jdk_tool(17, "java"), incident));
    keys_pressed = 0;
    return pty_start(80, 24, textf("exec " ALONE " sh %s", script));
}

static void press(struct pty *pty, const char *key, const char *text)
{
    keys_pressed++;
    pty_press(pty, key, text);
    print_message("%s", pty_text(pty));
}

static void open_the_shop(struct pty *pty)
{
    int shop = 0;
    int blog = 0;
    pty_find(pty, " shop ", &(int){0}, &shop);
    pty_find(pty, " blog ", &(int){0}, &blog);
    if (shop > blog) {
        press(pty, DOWN, " shop ");
    }
    press(pty, "\r", "Overview");
}

static void to_the_leaking_field(void **state)
{
    struct pty *pty = start_host("map");
    open_the_shop(pty);
    pty_wait_for(pty, "heap-leak");
    press(pty, "\r", "Trace who holds");
    press(pty, "y", "static Shop.QUOTES");
    assert_in_range(keys_pressed, 3, 5);
    pty_press(pty, ESCAPE, "Collections and waits");
    pty_wait_for(pty, "Shop.QUOTES");
    pty_quit(pty);
}

static void to_the_stack_of_the_locks_owner(void **state)
{
    struct pty *pty = start_host("convoy");
    open_the_shop(pty);
    pty_wait_for(pty, "held at Shop.restock");
    press(pty, "\r", "HELD AT");
    press(pty, "\r", "Enter stack");
    press(pty, "\r", "Shop.serve");
    assert_in_range(keys_pressed, 4, 5);
    pty_press(pty, ESCAPE, "HELD AT");
    pty_press(pty, ESCAPE, "● LIVE");
    pty_wait_for(pty, "lock-contention");
    pty_quit(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(to_the_leaking_field),
        cmocka_unit_test(to_the_stack_of_the_locks_owner),
    };
    return run_tests_in(tests);
}
