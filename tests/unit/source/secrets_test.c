#include "source/secrets.h"
#include "support/testing.h"

static void secret_values_are_masked(void **state)
{
    static const char *const cases[][2] = {
        {"-Ddb.password=hunter2 -Xmx1g", "-Ddb.password=*** -Xmx1g"},
        {"-DAPI_TOKEN=a=b,c -Dx=1", "-DAPI_TOKEN=*** -Dx=1"},
        {"-DclientSecret=two words -ea", "-DclientSecret=*** -ea"},
        {"-Dpwd='a -b' -ea", "-Dpwd=*** -ea"},
        {"-Djavax.net.ssl.keyStorePassword=x", "-Djavax.net.ssl.keyStorePassword=***"},
        {"-Dapikey=x -Daws.accessKeyId=y", "-Dapikey=*** -Daws.accessKeyId=***"},
        {"Main --token abc --port 80", "Main --token *** --port 80"},
        {"Main -storepass:abc", "Main -storepass:***"},
        {"Main key=abc", "Main key=***"},
        {"-Durl=jdbc:pg://h/db?user=a&password=b&ssl=1",
         "-Durl=jdbc:pg://h/db?user=a&password=***&ssl=1"},
        {"-Durl=amqp://bob:p@ss@host:5672/x", "-Durl=amqp://bob:***@host:5672/x"},
        {"-javaagent:a.jar=license_key=abc -ea", "-javaagent:a.jar=license_key=*** -ea"},
        {"-Dconf={\"password\":\"abc\"} -ea", "-Dconf={\"password\":*** -ea"},
    };
    struct buffer masked = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(secrets_mask(cases[i][0], &masked));
        assert_string_equal(buffer_text(&masked), cases[i][1]);
    }
    buffer_free(&masked);
}

static void other_arguments_stay_as_they_are(void **state)
{
    static const char *const cases[] = {
        "",
        "-Xmx256m -XX:+UseG1GC -XX:MaxGCPauseMillis=20",
        "org.keycloak.Main -Dkeycloak.home=/opt -Dpassive=true",
        "com.example.TokenService start",
        "Main --ask-password --port 80",
        "-Ddb.password= -ea",
        "-Durl=http://host:8080/a@b",
    };
    struct buffer masked = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(secrets_mask(cases[i], &masked));
        assert_string_equal(buffer_text(&masked), cases[i]);
    }
    buffer_free(&masked);
}

static void a_secret_is_masked_whatever_stands_around_it(void **state)
{
    static const char *const pieces[] = {"-", " ", "=", "\"",  "'", ":", "://",
                                         "@", "&", "?", "key", "a", "é"};
    struct buffer text = {0};
    struct buffer masked = {0};
    for (uint64_t round = 0, seed = 1; round < 5000; round++) {
        buffer_clear(&text);
        for (size_t i = 0; i < 16; i++) {
            buffer_add_text(&text, i == 8 ? " -Dpassword=SESAME" : "");
            buffer_add_text(&text, pieces[random_below(&seed, COUNT_OF(pieces))]);
        }
        assert_true(secrets_mask(buffer_text(&text), &masked));
        assert_lacks(buffer_text(&masked), "SESAME");
    }
    buffer_free(&text);
    buffer_free(&masked);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secret_values_are_masked),
        cmocka_unit_test(other_arguments_stay_as_they_are),
        cmocka_unit_test(a_secret_is_masked_whatever_stands_around_it),
    };
    return run_tests_in(tests);
}
