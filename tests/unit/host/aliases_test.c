/* What tells processes apart, from a made-up /proc/PID. */
#include "host/aliases.h"
#include "process/ports.h"
#include "support/child.h"
#include "support/frames.h"

#include <fcntl.h>

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define SERVICE(name) "0::/system.slice/" name ".service\n"

static struct process made_up(void)
{
    return (struct process){.directory = open(scratch_path(""), O_RDONLY)};
}

/* Blanks part the words of `command`. */
static struct aliases aliases_of(const char *command, const char *cgroup)
{
    char *words = strdup(command);
    for (char *blank = words; (blank = strchr(blank, ' ')) != NULL;) {
        *blank++ = '\0';
    }
    scratch_file("cmdline", words, strlen(command));
    scratch_text("cgroup", cgroup);
    free(words);
    struct process process = made_up();
    const struct aliases aliases = aliases_read(&process);
    process_close(&process);
    return aliases;
}

static void only_known_and_plain_values_are_taken(void **state)
{
    static const struct {
        const char *command;
        enum alias alias;
        const char *name;
    } cases[] = {
        {"java -Dcatalina.base=/srv/shop// Main", ALIAS_BASE, "shop"},
        {"java -Dcatalina.base=/a -Dcatalina.base=b Main", ALIAS_BASE, "b"},
        {"java -jar start.jar jetty.base=/srv/blog", ALIAS_BASE, "blog"},
        {"java -Dcatalina.base=.. Main", ALIAS_BASE, ""},
        {"java -Dcatalina.base=/ Main", ALIAS_BASE, ""},
        {"java -Dcatalina.base=/srv/key=hunter2 Main", ALIAS_BASE, ""},
        {"java org.apache.catalina.startup.Bootstrap", ALIAS_SERVER, "tomcat"},
        {"java -jar a.jar --spring.application.name=cart", ALIAS_APP, "cart"},
        {"java -Dspring.application.name=a:hunter2@db Main", ALIAS_APP, ""},
        {"java -Dspring.application.name=\033[2J Main", ALIAS_APP, ""},
        {"java -Dspring.application.name.key=hunter2 Main", ALIAS_APP, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct aliases aliases = aliases_of(cases[i].command, "");
        assert_string_equal(aliases.names[cases[i].alias], cases[i].name);
    }
}

static void the_innermost_unit_is_the_service(void **state)
{
    static const char *const cases[][2] = {
        {SERVICE("tomcat@shop"), "tomcat@shop"},
        {SERVICE("a\033b"), "a?b"},
        {"0::/system.slice/shop.service/payload\n", "shop"},
        {"4:memory:/\n1:name=systemd:/system.slice/shop.service\n0::/\n", "shop"},
        {"0::/user.slice/user@1000.service/app.slice/shop.service\n", "shop"},
        {"0::/user.slice/user@1000.service/app.slice/terminal.scope\n", ""},
        {"0::/\n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct aliases aliases = aliases_of("java", cases[i][0]);
        assert_string_equal(aliases.names[ALIAS_SERVICE], cases[i][1]);
    }
}

static void the_instance_is_the_first_name_that_no_other_has(void **state)
{
    const char *command = "java -Dcatalina.base=/opt/web";
    struct aliases shop = aliases_of(command, SERVICE("shop"));
    struct aliases boxed = aliases_of(command, "0::/system.slice/docker-" ID ".scope\n");
    struct aliases bare = aliases_of(command, "");
    assert_string_equal(aliases_instance(&shop), "web");
    aliases_compare(&shop, &boxed);
    aliases_compare(&shop, &bare);
    assert_string_equal(aliases_instance(&shop), "shop");
    assert_string_equal(aliases_instance(&boxed), "0123456789ab");
    assert_string_equal(aliases_instance(&bare), "web");

    assert_true(aliases_match_whole(&shop, "Shop"));
    assert_true(aliases_match_whole(&shop, "shop.service"));
    assert_false(aliases_match_whole(&shop, "web.service"));
    assert_true(aliases_match_part(&shop, "sho"));
    assert_true(aliases_match_whole(&boxed, "0123456789ab"));
    assert_false(aliases_match_part(&boxed, "ab"));
}

static const char *socket_line(const char *address, const char *status, int inode)
{
    return textf("   0: %s 00000000:0000 %s 00000000:00000000 00:00000000 00000000  1000        0 "
                 "%d 1 0000000000000000 100 0 0 10 0\n",
                 address, status, inode);
}

static void ports_are_those_of_its_own_listening_sockets(void **state)
{
    require(run_shell(textf("cd '%s' && mkdir fd net && ln -s /dev/null fd/0 && "
                            "for n in 1 2 3 4 5 6; do ln -s \"socket:[7$n]\" fd/$n; done",
                            scratch_path("")))
                .status == 0);
    scratch_text("net/tcp", textf("heading\n%s%s%s", socket_line("0100007F:1F90", "0A", 71),
                                  socket_line("0100007F:0016", "0A", 99),
                                  socket_line("0100007F:0017", "01", 72)));
    scratch_text("net/tcp6",
                 textf("heading\n%s%s%s%s   4: cut", socket_line("00:FFFF", "0A", 73),
                       socket_line("00:1F90", "0A", 74), socket_line("00:1F45", "0A", 75),
                       socket_line("00:0050", "0A", 76)));
    struct process process = made_up();
    const struct ports ports = ports_read(&process);
    process_close(&process);
    assert_int_equal(ports.count, 4);
    assert_true(ports_hold(&ports, 65535));
    assert_false(ports_hold(&ports, 65536 + 80));
    const struct ports_text shown = ports_format(&ports);
    assert_string_equal(shown.text, ":80,8005,8080+");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_known_and_plain_values_are_taken),
        cmocka_unit_test(the_innermost_unit_is_the_service),
        cmocka_unit_test(the_instance_is_the_first_name_that_no_other_has),
        cmocka_unit_test(ports_are_those_of_its_own_listening_sockets),
    };
    return run_tests_in(tests);
}
