#include "support/jvm.h"

#include "base/text.h"
#include "support/testing.h"

#include <glob.h>
#include <unistd.h>

#define SERIAL "-XX:+UseSerialGC"
#define PARALLEL "-XX:+UseParallelGC"
#define CMS "-XX:+UseConcMarkSweepGC"
#define G1 "-XX:+UseG1GC"
#define SHENANDOAH "-XX:+UseShenandoahGC"
#define ZGC "-XX:+UseZGC"
#define UNLOCK "-XX:+UnlockExperimentalVMOptions "
#define EPSILON UNLOCK "-XX:+UseEpsilonGC"

const struct jvm_setup jvm_setups[] = {
    {"jdk8-serial", 8, "Serial", true, SERIAL},
    {"jdk8-parallel", 8, "Parallel", true, PARALLEL},
    {"jdk8-cms", 8, "CMS", true, CMS},
    {"jdk8-g1", 8, "G1", true, G1},
    {"jdk11-serial", 11, "Serial", true, SERIAL},
    {"jdk11-parallel", 11, "Parallel", true, PARALLEL},
    {"jdk11-cms", 11, "CMS", true, CMS},
    {"jdk11-g1", 11, "G1", true, G1},
    {"jdk11-zgc", 11, "ZGC", false, UNLOCK ZGC},
    {"jdk11-epsilon", 11, "Epsilon", false, EPSILON},
    {"jdk17-serial", 17, "Serial", true, SERIAL},
    {"jdk17-parallel", 17, "Parallel", true, PARALLEL},
    {"jdk17-g1", 17, "G1", true, G1},
    {"jdk17-shenandoah", 17, "Shenandoah", false, SHENANDOAH},
    {"jdk17-zgc", 17, "ZGC", false, ZGC},
    {"jdk17-epsilon", 17, "Epsilon", false, EPSILON},
    {"jdk21-serial", 21, "Serial", true, SERIAL},
    {"jdk21-parallel", 21, "Parallel", true, PARALLEL},
    {"jdk21-g1", 21, "G1", true, G1},
    {"jdk21-shenandoah", 21, "Shenandoah", false, SHENANDOAH},
    {"jdk21-zgc", 21, "ZGC", false, ZGC},
    {"jdk21-zgc-gen", 21, "ZGC", true, ZGC " -XX:+ZGenerational"},
    {"jdk21-epsilon", 21, "Epsilon", false, EPSILON},
    {"jdk25-serial", 25, "Serial", true, SERIAL},
    {"jdk25-parallel", 25, "Parallel", true, PARALLEL},
    {"jdk25-g1", 25, "G1", true, G1},
    {"jdk25-shenandoah", 25, "Shenandoah", false, SHENANDOAH},
    {"jdk25-shenandoah-gen", 25, "Shenandoah", true,
     SHENANDOAH " -XX:ShenandoahGCMode=generational"},
    {"jdk25-zgc", 25, "ZGC", true, ZGC},
    {"jdk25-epsilon", 25, "Epsilon", false, EPSILON},
};

const size_t jvm_setup_count = COUNT_OF(jvm_setups);

const struct jvm_setup *jvm_setup_labelled(const char *label)
{
    for (size_t i = 0; i < jvm_setup_count; i++) {
        if (strcmp(jvm_setups[i].label, label) == 0) {
            return &jvm_setups[i];
        }
    }
    fail_with("no JVM set-up is labelled %s", label);
}

static const char *first_match(const char *pattern)
{
    glob_t matches;
    const char *path = NULL;
    if (glob(pattern, 0, NULL, &matches) == 0) {
        path = textf("%s", matches.gl_pathv[0]);
    }
    globfree(&matches);
    return path;
}

const char *jdk_tool(int jdk, const char *tool)
{
    const char *folder = getenv("HEAPTOP_JDKS");
    if (folder == NULL) {
        folder = textf("%s/.cache/heaptop", getenv("HOME"));
    }
    const char *path = first_match(textf("%s/jdk%d/bin/%s", folder, jdk, tool));
    if (path == NULL) {
        path = first_match(textf("/usr/lib/jvm/java-%d-openjdk-*/bin/%s", jdk, tool));
    }
    if (path == NULL) {
        skip_without(textf("%s of JDK %d", tool, jdk));
    }
    return path;
}

void need_workloads(void)
{
    if (access(WORKLOADS_JAR, R_OK) != 0) {
        skip_without("javac, to build the workloads");
    }
}

const char *jvm_command(int jdk, const char *arguments)
{
    need_workloads();
    return textf("'%s' -cp '%s' %s", jdk_tool(jdk, "java"), WORKLOADS_JAR, arguments);
}

struct child *jvm_start(int jdk, const char *arguments)
{
    struct child *child = child_start(textf("exec %s", jvm_command(jdk, arguments)));
    child_wait_for(child, "READY");
    return child;
}

struct child *jvm_start_setup(const struct jvm_setup *setup, const char *arguments)
{
    return jvm_start(setup->jdk, textf("%s %s", setup->flags, arguments));
}

int run_test_on_setups(const char *name, void (*test)(void **state), const char *wanted)
{
    struct CMUnitTest tests[COUNT_OF(jvm_setups)];
    size_t count = 0;
    for (size_t i = 0; i < jvm_setup_count; i++) {
        const char *label = jvm_setups[i].label;
        if (wanted == NULL || strstr(textf(" %s ", wanted), textf(" %s ", label)) != NULL) {
            tests[count++] = (struct CMUnitTest){
                .name = textf("%s on %s", name, label),
                .test_func = test,
                .initial_state = (void *)&jvm_setups[i],
            };
        }
    }
    require(count > 0);
    testing_begin();
    return _cmocka_run_group_tests(name, tests, count, NULL, NULL);
}

const char *jvm_early_workers(const struct jvm_setup *setup)
{
    return text_equals(setup->collector, "G1") ? "-XX:-UseDynamicNumberOfGCThreads" : "";
}
