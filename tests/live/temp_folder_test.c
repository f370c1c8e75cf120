/*
 * A JVM whose temporary folder is not /tmp, as with -XX:AltTempDir. No JDK up to 25 has that, so a
 * copy of one has the name changed in its libjvm.so.
 */
#include "source/jvm/attach/temp_folder.h"
#include "support/isolation.h"
#include "support/jvm.h"
#include "support/testing.h"

#include <sys/mount.h>

#define MOVED "/srv"
#define OPTION "-XX:+IgnoreUnrecognizedVMOptions -XX:AltTempDir=" MOVED

static const char *moved_java(void)
{
    static bool is_made;
    isolation_require();
    need_workloads();
    if (!is_made) {
        require(mount("tmpfs", MOVED, "tmpfs", 0, "mode=1777") == 0);
        require(run_shell(textf("java=$(readlink -f %s) && cp -rs ${java%%/bin/java} /tmp/jdk && "
                                "cd /tmp/jdk && for f in bin/java lib/libjli.so; do "
                                "cp --remove-destination $(readlink -f $f) $f; done && "
                                "LC_ALL=C sed -i -z 's|/tmp$|" MOVED "|' lib/server/libjvm.so",
                                jdk_tool(17, "java")))
                    .status == 0);
        is_made = true;
    }
    return "/tmp/jdk/bin/java";
}

/* Both sources come to work, with their files in `folder`, and the JVM prints no thread dump. */
static void check_attach(const char *java, const char *flags, const char *folder)
{
    struct child *jvm = child_start(
        textf("exec %s -Xmx32m -XX:+UseSerialGC -cp " WORKLOADS_JAR " %s Sleeper", java, flags));
    child_wait_for(jvm, "READY");
    struct child *heaptop = child_start(
        textf("exec " HEAPTOP_PROGRAM " export %d --attach --agent --metrics sources", jvm->pid));
    wait_until(strstr(child_output(jvm), "thread dump") != NULL ||
               (strstr(child_output(heaptop), "\"attach\",\"state\":\"ok\"") != NULL &&
                strstr(child_output(heaptop), "\"agent\",\"state\":\"ok\"") != NULL));
    assert_string_equal(child_output(jvm), "READY\n");
    const char *files =
        run_shell(textf("cd /proc/%d && readlink fd/* && cat maps", jvm->pid)).output;
    assert_contains(files, textf("%s/heaptop-log-", folder));
    assert_contains(files, textf("%s/heaptop-agent-", folder));
    child_stop(heaptop);
    assert_string_equal(
        run_shell("ls -A /tmp " MOVED " | grep -E '^(heaptop-(log|agent)|.attach)'").output, "");
    child_stop(jvm);
}

static void the_counter_file_shows_the_folder(void **state)
{
    check_attach(moved_java(), "", MOVED);
}

static void without_a_counter_file_the_option_does(void **state)
{
    check_attach(moved_java(), "-XX:+PerfDisableSharedMem " OPTION, MOVED);
}

static void a_jvm_that_ignores_the_option_is_reached_too(void **state)
{
    moved_java();
    check_attach(jdk_tool(17, "java"), OPTION, "/tmp");
    check_attach(jdk_tool(17, "java"), "-XX:+PerfDisableSharedMem " OPTION, MOVED);
}

static void only_an_absolute_path_that_fits_is_taken(void **state)
{
    char path[TEMP_FOLDER_SIZE] = "";
    require(temp_folder_of_counter_file("/a/hsperfdata_1/hsperfdata_app/7", path));
    assert_string_equal(path, "/a/hsperfdata_1");
    require(!temp_folder_of_counter_file("/tmp/heaptop_0/7", path));
    require(
        temp_folder_of_options("-XX:AltTempDir=/a -XX:AltTempDir=/b -Dx=-XX:AltTempDir=/c", path));
    assert_string_equal(path, "/b");
    require(!temp_folder_of_options("-XX:AltTempDir=a", path));
    require(!temp_folder_of_options(textf("-XX:AltTempDir=/%0200d", 0), path));
    assert_string_equal(temp_folder_for_commands(&(struct temp_folder){.path = "/a b%p"}), "/tmp");
    uint64_t seed = 5;
    for (int i = 0; i < 5000; i++) {
        char text[] = "/a/hsperfdata_app/7 -XX:AltTempDir=/b -XX:AltTempDir=/c";
        random_damage(&seed, (uint8_t *)text, sizeof text - 1);
        if (i % 2 ? temp_folder_of_counter_file(text, path) : temp_folder_of_options(text, path)) {
            require(path[0] == '/' && strstr(text, path) != NULL);
        }
    }
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_counter_file_shows_the_folder),
        cmocka_unit_test(without_a_counter_file_the_option_does),
        cmocka_unit_test(a_jvm_that_ignores_the_option_is_reached_too),
        cmocka_unit_test(only_an_absolute_path_that_fits_is_taken),
    };
    return run_tests_in(tests);
}
