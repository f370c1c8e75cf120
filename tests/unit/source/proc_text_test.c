/* The kernel's texts, parts of which the watched process chooses. */
#include "process/cgroup.h"
#include "process/maps.h"
#include "source/jvm/options/main_class.h"
#include "support/testing.h"

#include <unistd.h>

#define STAT "42 (a) b (\x1B) S 1 42 42 0 -1 0 11 0 12 0 300 200 0 0 20 0 19 0 500 4096000 25 0"
#define MAPS "7f00-8f00 rw-s 00001000 fe:01 1234    /tmp/a b (deleted)"
#define CGROUP "3:cpu,cpuacct:/one\n2:memory:/two\n0::/three\n"

static void test_stat_survives_an_odd_name(void **state)
{
    struct process_stat stat;
    assert_true(process_stat_parse(STAT, &stat));
    assert_string_equal(stat.name, "a) b (?");
    assert_int_equal(stat.state, 'S');
    assert_int_equal(stat.major_faults, 12);
    assert_int_equal(stat.threads, 19);
    assert_same(stat.user_time, 300.0 / sysconf(_SC_CLK_TCK));
    assert_int_equal(stat.resident_bytes, 25 * sysconf(_SC_PAGESIZE));
    assert_false(process_stat_parse("42 (cut) S 1 2", &stat));
}

static void test_a_mapping_keeps_blanks_in_its_path(void **state)
{
    char line[] = MAPS;
    struct mapping mapping;
    assert_true(mapping_parse(line, &mapping));
    assert_int_equal(mapping.end - mapping.start, 0x1000);
    assert_int_equal(mapping.inode, 1234);
    assert_string_equal(mapping.path, "/tmp/a b");
    assert_true(mapping.deleted);
}

static void test_the_innermost_pid_is_the_last(void **state)
{
    assert_int_equal(process_status_inner_id("Name:\tNSpid: 9\nNSpid:\t4242\t77\t1\nX:\t3\n"), 1);
    assert_int_equal(process_status_inner_id("Name:\tx\n"), 0);
}

static void test_a_controller_is_found_in_either_version(void **state)
{
    bool unified = true;
    assert_string_equal(cgroup_path(textf(CGROUP), "cpu", &unified), "/one");
    assert_false(unified);
    assert_string_equal(cgroup_path(textf(CGROUP), "io", &unified), "/three");
    assert_true(unified);
    assert_null(cgroup_path(textf("2:memory:/two\n"), "cpu", &unified));
}

static void test_a_jvm_is_named_by_its_class_or_jar(void **state)
{
    char name[PROCESS_NAME_SIZE];
    assert_true(main_class_from_command("/opt/My App/orders.jar --port 80",
                                        "/opt/My App/orders.jar", name));
    assert_string_equal(name, "orders.jar");
    assert_true(main_class_from_command("org.h2.tools.Server -baseDir /x/y.jar", ".", name));
    assert_string_equal(name, "org.h2.tools.Server");
    assert_false(main_class_from_command("", "", name));
    static const char words[] = "java\0-cp\0a.jar\0-Xmx1g\0Main\0argument";
    assert_true(main_class_from_arguments(words, sizeof words, name));
    assert_string_equal(name, "Main");
}

static void test_random_damage_keeps_results_in_bounds(void **state)
{
    uint64_t seed = 3;
    for (int round = 0; round < 5000; round++) {
        char stat_text[] = STAT;
        char maps_text[] = MAPS;
        char cgroup_text[] = CGROUP;
        random_damage(&seed, (uint8_t *)stat_text, sizeof stat_text - 1);
        random_damage(&seed, (uint8_t *)maps_text, sizeof maps_text - 1);
        random_damage(&seed, (uint8_t *)cgroup_text, sizeof cgroup_text - 1);
        struct process_stat stat;
        assert_true(!process_stat_parse(stat_text, &stat) || strchr(stat.name, '\x1B') == NULL);
        struct mapping mapping;
        assert_true(!mapping_parse(maps_text, &mapping) ||
                    (mapping.start <= mapping.end && strlen(mapping.path) < sizeof maps_text));
        bool unified = false;
        const char *path = cgroup_path(cgroup_text, "memory", &unified);
        assert_true(path == NULL || strchr(path, '\n') == NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_stat_survives_an_odd_name),
        cmocka_unit_test(test_a_mapping_keeps_blanks_in_its_path),
        cmocka_unit_test(test_the_innermost_pid_is_the_last),
        cmocka_unit_test(test_a_controller_is_found_in_either_version),
        cmocka_unit_test(test_a_jvm_is_named_by_its_class_or_jar),
        cmocka_unit_test(test_random_damage_keeps_results_in_bounds),
    };
    return run_tests_in(tests);
}
