/* Classes and holders on every collector that has a walk, and in Tomcat. */
#include "live/support/heap_checks.h"
#include "live/support/memory_checks.h"
#include "support/testing.h"

#define LOADED                                                                                     \
    "jdk8-g1 jdk11-parallel jdk17-g1 jdk25-serial jdk17-shenandoah jdk25-shenandoah "              \
    "jdk25-shenandoah-gen jdk11-zgc jdk21-zgc jdk25-zgc"

enum { ROUNDS = 20 };

static bool has_walk(const struct jvm_setup *setup)
{
    return strcmp(setup->collector, "CMS") != 0 && strcmp(setup->collector, "Epsilon") != 0;
}

static void test_at_rest(void **state)
{
    check_heap_at_rest(*state, "");
}

static void test_wide_pointers(void **state)
{
    check_heap_at_rest(*state, "-XX:-UseCompressedOops");
}

static void test_compact_headers(void **state)
{
    check_heap_at_rest(*state, "-XX:+UseCompactObjectHeaders");
}

static void test_under_load(void **state)
{
    check_heap_under_load(*state, ROUNDS);
}

static double served(const struct child *jvm)
{
    const char *last = strrchr(child_output(jvm), 'D');
    return last != NULL ? strtod(last + 1, NULL) : 0;
}

static void test_tomcats_sessions(void **state)
{
    const struct jvm_setup *setup = *state;
    struct child *jvm = child_start(textf(
        "exec %s %s -Xmx1g -Dleaks=true -cp '" WORKLOADS_JAR
        ":/usr/share/tomcat10/lib/*:/usr/share/tomcat10/bin/tomcat-juli.jar' Healthy tomcat %s",
        jdk_tool(setup->jdk, "java"), setup->flags, scratch_path(setup->label)));
    child_wait_for(jvm, "SERVED");
    wait_until(served(jvm) > 2000);
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const double before = served(jvm);
        json_t *heap = heap_of(jvm, "--holders");
        const double carts =
            held_by(heap, NULL,
                    "ManagerBase.sessions > ConcurrentHashMap.table > Node.val > "
                    "StandardSession.attributes > ConcurrentHashMap.table > Node.val");
        wrong += carts < 0.97 * before;
        json_decref(heap);
    }
    print_message("%s: %d of %d traces missed some of %.0f sessions\n", setup->label, wrong, ROUNDS,
                  served(jvm));
    require(wrong <= 1);
    child_stop(jvm);
}

static void test_renewed(void **state)
{
    check_heap_while_renewed(*state);
}

static double sampled_at(struct watched *watched)
{
    return frame_number(watched_sample(watched), "classes.uptime");
}

static void test_a_still_heap_is_sampled_seldom(void **state)
{
    struct watched watched = watched_start(*state, "-Xms256m -Xmx256m Quiet");
    watched_command(&watched, "gc");
    const double began = watched.frame->uptime;
    wait_until(sampled_at(&watched) > began + 5);
    const double last = sampled_at(&watched);
    watched_command(&watched, "gc");
    wait_until(sampled_at(&watched) != last || watched.frame->uptime > last + 33);
    assert_same(sampled_at(&watched), last);

    watched_command(&watched, "keep 50");
    watched_command(&watched, "gc");
    wait_until(sampled_at(&watched) != last);
    watched_stop(&watched);
}

int main(void)
{
    const char *walked = "";
    for (size_t i = 0; i < jvm_setup_count; i++) {
        walked = has_walk(&jvm_setups[i]) ? textf("%s %s", walked, jvm_setups[i].label) : walked;
    }
    return run_test_on_setups("at rest", test_at_rest, walked) +
           run_test_on_setups("wide pointers", test_wide_pointers,
                              "jdk8-g1 jdk17-parallel jdk25-serial jdk21-shenandoah") +
           run_test_on_setups("compact headers", test_compact_headers,
                              "jdk25-g1 jdk25-parallel jdk25-serial jdk25-shenandoah jdk25-zgc") +
           run_test_on_setups("under load", test_under_load, LOADED) +
           run_test_on_setups("renewed", test_renewed,
                              "jdk11-parallel jdk17-g1 jdk21-zgc jdk25-zgc") +
           run_test_on_setups("still", test_a_still_heap_is_sampled_seldom, "jdk17-g1") +
           run_test_on_setups("tomcat", test_tomcats_sessions,
                              "jdk17-g1 jdk21-parallel jdk17-serial jdk21-shenandoah jdk25-zgc");
}
