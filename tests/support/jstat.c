#include "support/jstat.h"

#include "support/jvm.h"
#include "support/testing.h"

static char *squeeze(const char *text)
{
    char *squeezed = textf("%s", text);
    char *to = squeezed;
    for (; *text != '\0'; text++) {
        const bool spare =
            *text == ' ' && (to == squeezed || to[-1] == '\n' || text[1] == ' ' || text[1] == '\n');
        if (!spare) {
            *to++ = *text;
        }
    }
    *to = '\0';
    return squeezed;
}

void assert_same_fields(const char *actual, const char *expected)
{
    assert_non_null(strchr(expected, '\n'));
    assert_string_equal(squeeze(actual), squeeze(expected));
}

void assert_stat_equals_jstat(int jdk, const char *arguments)
{
    const char *jstat = jdk_tool(jdk, "jstat");
    char *options = run_shell(textf("'%s' -options", jstat)).output;
    assert_string_equal(run_heaptop("stat -options").output, options);
    for (const char *option = NULL; (option = strtok_r(options, "\n", &options)) != NULL;) {
        const char *words = textf("%s %s", option, arguments);
        const char *expected =
            run_shell(textf("'%s' -J-XX:TieredStopAtLevel=1 %s", jstat, words)).output;
        assert_same_fields(run_heaptop(textf("stat %s", words)).output, expected);
    }
}
