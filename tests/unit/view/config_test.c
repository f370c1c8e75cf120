#include "cli/settings.h"
#include "support/child.h"
#include "support/testing.h"

static struct config *config_with(const char *text)
{
    struct error err;
    struct config *config = config_new();
    assert_ok(config_add_text(config, "/home/config.yaml", text, strlen(text), &err), &err);
    return config;
}

static void test_every_setting_is_read(void **state)
{
    struct config *config =
        config_with(read_file(SOURCE_ROOT "/tests/data/views/version-1-config.yaml", NULL));
    require(config->interval == 0.25 && config->history == 32 * MIB && config->window == 300);
    require(config->glyphs == GLYPHS_ASCII && !config->mouse);
    assert_string_equal(config->view, "gc");
    assert_string_equal(config->theme, "light");
    assert_int_equal(keymap_action(&config->keys, 'x'), ACTION_QUIT);
    assert_int_equal(keymap_action(&config->keys, 'p'), ACTION_PAUSE);
    assert_int_equal(keymap_action(&config->keys, 'q'), ACTION_LIMIT);
    assert_int_equal(keymap_action(&config->keys, 'a'), ACTION_LIMIT);
    const struct alert_rule *added = &config->alerts[config->alert_count - 1];
    require(added->hold == 10 && added->severity == SEVERITY_CRITICAL && added->enabled);
    config_free(config);
}

static void test_a_file_changes_only_what_it_gives(void **state)
{
    struct config *config = config_with("keys:\nview: views/a.yaml\nalerts:\n"
                                        "  - {name: heap-full, for: 1m}\n"
                                        "  - {name: gc-overhead, when: gc.full.count > 0}\n");
    require(config->interval == 0.1 && config->mouse && config->alert_count == 3);
    assert_string_equal(config->view, "/home/views/a.yaml");
    require(config->alerts[0].hold == 60 && config->alerts[0].severity == SEVERITY_CRITICAL);
    require(config->alerts[1].hold == 0 && config->alerts[1].message == NULL);
    config_free(config);
    config_free(config_with("# all commented out\n"));
}

static void test_a_bad_config_is_explained_and_changes_nothing(void **state)
{
    static const char *const cases[][2] = {
        {"interval: 100", "2:11: '100' is not a duration"},
        {"interval: 0s", "must be from"},
        {"history: 10m", "'10m' is not a size"},
        {"history: 64", "not 64 B"},
        {"mouse: flase", "true or false"},
        {"keys: {qiut: q}", "2:8: 'qiut' is not a choice for 'action'; did you mean quit?"},
        {"keys: {quit: Ctrl+Q}", "'Ctrl+Q' is not a key"},
        {"keys: [q]", "action: keys"},
        {"keys:\n  mark: #", "'mark' has no key"},
        {"keys: {quit: [a, b, c, d, e]}", "at most 4"},
        {"keys: {quit: x, pause: x}", "'x' is given to both 'quit' and 'pause'"},
        {"alerts: {name: heap-ful, enabled: no}", "needs 'when'; did you mean heap-full?"},
        {"alerts: {when: true}", "needs 'name'"},
        {"alerts: {name: a, when: true, for: 10}", "not a duration"},
        {"alerts: {name: a, when: heap.used / heap.max}", "is not a condition"},
        {"alerts: [{name: a, when: true}, {name: a, when: true}]", "is named 'a' too"},
        {"alerts: {name: a, when: true, run: reboot}", "unknown key 'run'"},
        {"attach: true", "unknown key 'attach'"},
    };
    struct config *config = config_new();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        const char *text = textf("window: 1h\n%s\n", cases[i][0]);
        assert_false(config_add_text(config, "c.yaml", text, strlen(text), &err));
        assert_contains(error_line(&err).text, cases[i][1]);
        assert_same(config->window, 60);
    }
    config_free(config);
}

static void test_built_in_themes_cover_every_role(void **state)
{
    for (size_t i = 0; theme_built_in_name(i) != NULL; i++) {
        struct error err;
        struct theme theme;
        assert_ok(theme_load(theme_built_in_name(i), NULL, &theme, &err), &err);
        assert_string_equal(theme.name, theme_built_in_name(i));
        assert_int_equal(theme.light, text_equals(theme.name, "light"));
        for (size_t role = 0; role < ROLE_LIMIT; role++) {
            const struct look look = theme.looks[role];
            const bool has_colour =
                look.foreground != COLOUR_DEFAULT || look.background != COLOUR_DEFAULT;
            if (text_equals(theme.name, "monochrome") ? has_colour
                                                      : !has_colour && look.attributes == 0 &&
                                                            role != ROLE_TEXT && role != ROLE_BAR) {
                fail_with("role %s in theme %s", role_name(role), theme.name);
            }
        }
    }
}

static void test_a_theme_extends_a_built_in_one(void **state)
{
    struct error err;
    struct theme light;
    struct theme mine;
    assert_ok(theme_load("light", NULL, &light, &err), &err);
    scratch_text("mine.yaml",
                 "extends: light\nroles:\n  good: 'Bold #20c040 on 17/black'\n  muted: 244\n");
    assert_ok(theme_load("mine", (const char *[]){scratch_path(""), NULL}, &mine, &err), &err);
    const struct look good = {COLOUR_RGB | 0x20C040, 17, 2, 0, ATTRIBUTE_BOLD};
    assert_memory_equal(&mine.looks[ROLE_GOOD], &good, sizeof good);
    assert_memory_equal(&mine.looks[ROLE_EDEN], &light.looks[ROLE_EDEN], sizeof good);
    require(mine.light && mine.looks[ROLE_MUTED].basic_foreground == COLOUR_DEFAULT);

    static const char *const bad[][2] = {{"gren", "did you mean green?"},
                                         {"256", "0 to 255"},
                                         {"red blue", "follows 'on'"},
                                         {"red on #102030", "in quotes"},
                                         {"bold #102030", "in quotes"}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(theme_load(scratch_text("bad.yaml", textf("roles:\n  good: %s\n", bad[i][0])),
                                NULL, &mine, &err));
        assert_contains(err.remedy, bad[i][1]);
    }
}

static void test_flags_beat_the_user_who_beats_the_system(void **state)
{
    run_shell(textf("cd %s && mkdir -p first/heaptop second/heaptop user/heaptop/views",
                    scratch_path("")));
    scratch_text("second/heaptop/config.yaml", "interval: 2s\nwindow: 2m\nhistory: 2MiB\n");
    scratch_text("first/heaptop/config.yaml", "interval: 1s\nwindow: 3m\n");
    scratch_text("user/heaptop/config.yaml", "interval: 3s\ntheme: light\nview: mine\n");
    scratch_text("user/heaptop/views/mine.yaml", "rows: {type: cycles}");
    setenv("XDG_CONFIG_DIRS", textf("%s:%s", scratch_path("first"), scratch_path("second")), 1);
    setenv("XDG_CONFIG_HOME", scratch_path("user"), 1);
    setenv("NO_COLOR", "1", 1);

    struct error err;
    struct settings settings;
    struct arguments flags = {
        .options = {{&theme_option, "colorblind"}, {&view_option, "overview"}}};
    assert_ok(settings_load(&flags, &settings, &err), &err);
    require(settings.config->interval == 3 && settings.config->window == 180 &&
            settings.config->history == 2 * MIB);
    assert_string_equal(textf("%s %s", settings.theme.name, settings.view), "light mine");
    settings_free(&settings);

    flags.option_count = 2;
    assert_ok(settings_load(&flags, &settings, &err), &err);
    assert_string_equal(textf("%s %s", settings.theme.name, settings.view), "colorblind overview");
    settings_free(&settings);

    flags = (struct arguments){.options = {{&config_option, scratch_text("other.yaml", "")}},
                               .option_count = 1};
    assert_ok(settings_load(&flags, &settings, &err), &err);
    assert_same(settings.config->interval, 1);
    assert_string_equal(textf("%s %s", settings.theme.name, settings.view), "monochrome overview");
    settings_free(&settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_setting_is_read),
        cmocka_unit_test(test_a_file_changes_only_what_it_gives),
        cmocka_unit_test(test_a_bad_config_is_explained_and_changes_nothing),
        cmocka_unit_test(test_built_in_themes_cover_every_role),
        cmocka_unit_test(test_a_theme_extends_a_built_in_one),
        cmocka_unit_test(test_flags_beat_the_user_who_beats_the_system),
    };
    return run_tests_in(tests);
}
