#include "source/jvm/options/jvm_options.h"
#include "source/jvm/options/main_class.h"
#include "source/secrets.h"
#include "support/testing.h"

static const char *masked(secrets_rule *rule, const char *text)
{
    struct buffer once = {0};
    struct buffer twice = {0};
    rule(text, &once);
    rule(buffer_text(&once), &twice);
    if (!text_equals(buffer_text(&twice), buffer_text(&once))) {
        fail_with("'%s' became '%s' and then '%s'", text, buffer_text(&once), buffer_text(&twice));
    }
    const char *result = textf("%s", buffer_text(&once));
    buffer_free(&once);
    buffer_free(&twice);
    return result;
}

static void check(secrets_rule *rule, const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(masked(rule, cases[i][0]), cases[i][cases[i][1] != NULL]);
    }
}

static void options_keep_flags_and_the_names_of_properties(void **state)
{
    static const char *const cases[][2] = {
        {""},
        {"-Xmx256m -XX:+UseG1GC -XX:MaxGCPauseMillis=50 -XX:G1ConcRSHotCardLimit=4 -ea"},
        {"-XX:MaxRAMPercentage=75.0 -XX:ShenandoahGCMode=generational -XX:HeapBaseMinAddress=0x8f"},
        {"-Xlog:gc*,safepoint=info:file=/var/log/gc-%p.log:time,uptime:filecount=5,filesize=20M"},
        {"-Xlog:gc:file=\"gc.log\"::filecount=0 -Xlog:disable -Xlog -Xloggc:logs/gc.log"},
        {"--add-opens=java.base/java.lang=ALL-UNNAMED -javaagent:/opt/otel-1.2.jar -Xshare:off"},
        {"-Dflag -Dfile.encoding=UTF-8 -Djava.awt.headless=true ..."},
        {"-Du=jdbc:oracle:thin:scott/PW@//h -Xmx1g", "-Du=*** -Xmx1g"},
        {"-Dpin=1234 -Dempty= -Db.c", "-Dpin=*** -Dempty=*** -Db.c"},
        {"-Dj={\"password\" : \"PW\"} -ea", "-Dj=*** -ea"},
        {"-Dx=a -PW --PW -DPW -XPW -XX:PW -XmxPW -ea", "-Dx=*** -ea"},
        {"-XX:OnError=curl -u admin:PW x -Xss1m", "-XX:OnError=*** -Xss1m"},
        {"-XX:OnError=1234 -XX:HeapDumpPath=/PW", "-XX:OnError=*** -XX:HeapDumpPath=***"},
        {"-javaagent:a.jar=PW -agentlib:jdwp=PW", "-javaagent:a.jar=*** -agentlib:jdwp=***"},
        {"-Xlog:gc:file=/logs/key=PW/gc.log:time -ea", "-Xlog:gc:file=/logs/key=*** -ea"},
        {"-Dx=\"a -Dy=\\\" -DPW=1\" -ea", "-Dx=*** -ea"},
        {"-Xmx1g -Xnew -Dhttps://PW@h=1 -ea", "-Xmx1g *** -ea"},
        {"-Dx=PW ...", "-Dx=*** ..."},
    };
    check(jvm_options_mask, cases, COUNT_OF(cases));
}

static void ordinary_names_stay_whole(void **state)
{
    static const char *const cases[][2] = {
        {"http-nio-8080-exec-1"},
        {"GC Thread#0"},
        {"C2 CompilerThread0"},
        {"ForkJoinPool.commonPool-worker-1"},
        {"GC task thread#0 (ParallelGC)"},
        {"RMI TCP Connection(1)-127.0.0.1"},
        {"kafka-producer-network-thread | producer-1"},
        {"elasticsearch[node-1][search][T#3]"},
        {"CompactionExecutor:12"},
        {"Log4j2-TF-1-AsyncLoggerConfig-2"},
        {"qtp1234567890-45"},
        {"Connector-Scheduler@1b6d3586-1"},
        {"com.example.OAuth2TokenServiceApplication$Main"},
        {"注文処理-ワ??"},
    };
    check(secrets_mask_name, cases, COUNT_OF(cases));
}

static void names_are_masked_from_the_first_word_that_is_not_plain(void **state)
{
    static const char *const cases[][2] = {
        {"HikariPool jdbc:postgresql://app:PW@db", "HikariPool ***"},
        {"OkHttp https://host/reset/PW", "OkHttp https:***"},
        {"scott/PW", "scott/***"},
        {"administrat:123", "administrat:***"},
        {"job key=PW and more", "job key=***"},
        {"job c2VjcmV0==", "job ***"},
        {"job {\"a\" : \"PW\"}", "job ***"},
        {"job -p PW", "job ***"},
        {"pwd PW", "pwd ***"},
        {"auth-token-PW", "auth-token-***"},
        {"token-service-2", "token-service-2"},
        {"New I/O worker #3", "New I/O worker #3"},
        {"job Bearer PW", "job Bearer ***"},
        {"session-5f4dcc3b5aa765d61d8327deb882cf99", "session-***"},
        {"user-123e4567-e89b-12d3-a456-426614174000-1", "user-***"},
        {"ghp_u8Kq2LmZx9TbW4nRv7YcD1sFh3Jp", "ghp_***"},
        {"card4111111111111111", "card***"},
    };
    check(secrets_mask_name, cases, COUNT_OF(cases));
}

static void commands_paths_and_messages_are_masked(void **state)
{
    assert_string_equal(masked(secrets_mask_command, "Main"), "Main");
    assert_string_equal(masked(secrets_mask_command, "/a/b.jar --password -PW"), "/a/b.jar ***");
    assert_string_equal(masked(secrets_mask_path, "/My Logs/gc.log"), "/My Logs/gc.log");
    assert_string_equal(masked(secrets_mask_mapping, "[anon:cache]"), "[anon:cache]");
    assert_string_equal(masked(secrets_mask_mapping, "memfd:a:PW@h"), "memfd:***");
    static const char *const cases[][2] = {
        {"the GC log that the JVM writes, as with -Xlog:gc*"},
        {"cannot read the GC log /a/gc.log: permission denied; run heaptop as the JVM's user"},
        {"cannot read the GC log /a: PW/x: no such file",
         "cannot read the GC log /***: no such file"},
        {"the GC log a=PW is not a regular file", "the GC log a=*** is not a regular file"},
    };
    check(secrets_mask_message, cases, COUNT_OF(cases));
}

static const char *noise(uint64_t *seed, size_t most)
{
    static const char *const pieces[] = {
        "-", " ", " -", "=", "\"", "'", ":", "://",  "@",   "&",    "/",    "\\",
        "a", "1", "é",  "*", ".",  "?", ",", " -u ", "***", " ...", "true",
    };
    const char *text = "";
    for (size_t left = random_below(seed, most + 1); left > 0; left--) {
        text = textf("%s%s", text, pieces[random_below(seed, COUNT_OF(pieces))]);
    }
    return text;
}

static void a_secret_in_a_value_is_masked_whatever_stands_around_it(void **state)
{
    static const char *const starts[] = {"-Dname=",           "-XX:OnError=",   "-XX:ErrorFile=",
                                         "-javaagent:a.jar=", "--module-path=", "-Xunknown"};
    struct buffer exact = {0};
    for (uint64_t round = 0, seed = 1; round < 3000; round++) {
        const char *start = starts[random_below(&seed, COUNT_OF(starts))];
        const char *before = noise(&seed, 6);
        const char *option = textf("%s%sSESAME%s", start, before, noise(&seed, 6));
        assert_lacks(masked(jvm_options_mask, textf("-ea %s -Xmx1g", option)), "SESAME");
        assert_lacks(masked(secrets_mask_command, textf("Main %s", option)), "SESAME");

        buffer_clear(&exact);
        jvm_options_add(&exact, textf("-Dname=%s -DSESAME=1 %s", before, noise(&seed, 6)));
        jvm_options_add(&exact, "-Xmx1g");
        assert_string_equal(masked(jvm_options_mask, buffer_text(&exact)), "-Dname=*** -Xmx1g");
    }
    buffer_free(&exact);
}

/* As the kernel does, wherever the cut falls. */
static void a_secret_in_a_name_is_masked_however_the_name_is_cut(void **state)
{
    static const char *const leads[] = {"u:", "x://u:", "k=", "u/", "\"k\" : \"", "--p ", "x://"};
    for (uint64_t round = 0, seed = 1; round < 3000; round++) {
        const char *before = noise(&seed, 3);
        const char *lead = leads[random_below(&seed, COUNT_OF(leads))];
        char *name = textf("%s %sSESAME%s", before, lead, noise(&seed, 4));
        name[random_below(&seed, strlen(name) + 1)] = '\0';
        assert_lacks(masked(secrets_mask_name, name), "S");
    }
}

static void a_process_name_takes_in_no_argument(void **state)
{
    char name[PROCESS_NAME_SIZE];
    assert_true(main_class_from_command("/opt/server PW --plugin p.jar", "/opt/server", name));
    assert_string_equal(name, "server");
    assert_true(main_class_from_command("/opt/server a/PW.jar", NULL, name));
    assert_string_equal(name, "server");
    static const char file[] = "java\0@options\0PW";
    assert_false(main_class_from_arguments(file, sizeof file, name));
    static const char module[] = "java\0--module=shop/Main\0PW";
    assert_true(main_class_from_arguments(module, sizeof module, name));
    assert_string_equal(name, "Main");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_keep_flags_and_the_names_of_properties),
        cmocka_unit_test(ordinary_names_stay_whole),
        cmocka_unit_test(names_are_masked_from_the_first_word_that_is_not_plain),
        cmocka_unit_test(commands_paths_and_messages_are_masked),
        cmocka_unit_test(a_secret_in_a_value_is_masked_whatever_stands_around_it),
        cmocka_unit_test(a_secret_in_a_name_is_masked_however_the_name_is_cut),
        cmocka_unit_test(a_process_name_takes_in_no_argument),
    };
    return run_tests_in(tests);
}
