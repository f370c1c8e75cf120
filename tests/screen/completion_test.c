#include "cli/command.h"
#include "screen/support/pty.h"
#include "support/isolation.h"
#include "support/jvm.h"

#define SCRIPTS SOURCE_ROOT "/packaging/completions"

static const char *offers(const char *words)
{
    const struct outcome outcome = run_heaptop(textf("--complete %s", words));
    assert_int_equal(outcome.status, 0);
    return outcome.output;
}

static void every_command_and_option_is_offered(void **state)
{
    const char *first = offers("''");
    for (size_t i = 0; command_at(i) != NULL; i++) {
        const struct command *command = command_at(i);
        assert_contains(first, command->name[0] != '\0' ? command->summary : ":files\n");
        const char *options = offers(textf("%s --", command->name));
        for (size_t j = 0; command->options[j] != NULL; j++) {
            const struct option_spec *spec = command->options[j];
            assert_contains(options, textf("--%s\t%s\n", spec->name, spec->help));
        }
    }
}

static void values_fit_their_option(void **state)
{
    assert_string_equal(offers("list --format ''"), "text\t\njson\t\n");
    assert_string_equal(offers("snapshot --format=s"), "--format=svg\t\n");
    assert_string_equal(offers("--theme li"), "light\t\n:files\n");
    assert_string_equal(offers("record 1 -o ''"), ":files\n");
    assert_string_equal(offers("record --interval ''"), "");
    assert_string_equal(offers("record -- java --in"), ":files\n");
    assert_string_equal(offers("stat -gcu"), "-gcutil\t\n");
    assert_contains(offers("views reg"), "regions\tThe heap");
}

static void a_jvm_is_offered_by_pid_and_by_name(void **state)
{
    struct child *jvm = jvm_start(17, "Sleeper");
    assert_contains(offers("doctor ''"), textf("%d\tSleeper\n", jvm->pid));
    assert_contains(offers("record -o night --force ''"), "\tSleeper\n");
    assert_string_equal(offers("record 1 -o night ''"), "");
    assert_contains(offers("Slee"), textf("Sleeper\t%d\n", jvm->pid));
    child_stop(jvm);
}

static void completes_in(const char *shell)
{
    static const struct {
        const char *typed;
        const char *completed;
    } cases[] = {
        {"heaptop snaps", "heaptop snapshot"},
        {"heaptop record --kee", "heaptop record --keep"},
        {"heaptop --view regi", "heaptop --view regions"},
        {"heaptop export --format=cs", "heaptop export --format=csv"},
        {"heaptop replay nig", "heaptop replay night.heaptop"},
    };
    struct pty *pty = pty_start(
        100, 24,
        textf("cd $HOME && touch night.heaptop && PATH=$(dirname $HEAPTOP):$PATH exec %s", shell));
    pty_wait_for(pty, "ready>");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pty_press(pty, textf("%s\t", cases[i].typed), cases[i].completed);
        pty_send(pty, "\025");
    }
    pty_send(pty, "exit 0\r");
    assert_int_equal(pty_wait(pty), 0);
}

static void bash_completes(void **state)
{
    completes_in(textf("bash --rcfile %s",
                       scratch_text("bashrc", "PS1='ready> '; . '" SCRIPTS "/heaptop.bash'\n")));
}

static void zsh_completes(void **state)
{
    scratch_text(".zshrc", "PS1='ready> '; bindkey -e; fpath=('" SCRIPTS "' $fpath)\n"
                           "autoload compinit; compinit -u -D\n");
    completes_in(textf("env ZDOTDIR=%s %s -d", scratch_path(""), need_program("zsh")));
}

static void fish_completes(void **state)
{
    const char *start = scratch_text("start.fish", "function fish_prompt; echo 'ready> '; end\n"
                                                   "set fish_autosuggestion_enabled 0\n"
                                                   "source '" SCRIPTS "/heaptop.fish'\n");
    completes_in(textf("%s --no-config -C 'source %s'", need_program("fish"), start));
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_and_option_is_offered),
        cmocka_unit_test(values_fit_their_option),
        cmocka_unit_test(a_jvm_is_offered_by_pid_and_by_name),
        cmocka_unit_test(bash_completes),
        cmocka_unit_test(zsh_completes),
        cmocka_unit_test(fish_completes),
    };
    return run_tests_in(tests);
}
