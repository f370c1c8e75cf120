/* The HTML page, as headless Chromium parses and lays it out. */
#include "unit/report/support/reports.h"

#include <unistd.h>

#define HOSTILE "</td><img id=x src=x><script>document.title='x'</script>"

/* It loads the page in a frame, and writes what it finds into its own body. */
static const char probe[] =
    "<iframe src=page.html width=1100 height=800></iframe><script>onload = () => {"
    "const page = frames[0].document, all = s => [...page.querySelectorAll(s)];"
    "const drawn = all('svg').filter(svg => svg.getBoundingClientRect().width > 300 &&"
    "  [...svg.querySelectorAll('path')].some(path => path.getBBox().width > 100));"
    "document.body.textContent = ['charts', drawn.length, 'active',"
    "  all('script,img,link,iframe,a,[src],[href]').length, 'overflow',"
    "  page.documentElement.scrollWidth > 1100, 'named',"
    "  all('td').some(cell => cell.textContent.includes('<img id=x')), 'end'].join(' ');"
    "}</script>";

static void hostile_thread(struct frame *frame, int tick)
{
    set_threads(frame, HOSTILE, tick * 300 * MIB, tick * MIB);
    frame_set_text(frame, "process.name", HOSTILE);
    frame_set_text(frame, "jvm.arguments", "-Dname=<img\xC2\xA0id=x> -Dother=<img id=x");
}

static char *seen_in_browser(const char *arguments)
{
    if (run_shell("command -v chromium").status != 0) {
        skip_without("chromium");
    }
    const struct outcome page =
        run_heaptop(textf("report --format html --show-secrets %s", arguments));
    assert_int_equal(page.status, 0);
    scratch_text("page.html", page.output);
    const struct outcome shown = run_shell(
        textf("chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
              "--disable-background-networking --disable-component-update %s --user-data-dir=%s "
              "--allow-file-access-from-files --dump-dom file://%s",
              geteuid() == 0 ? "--no-sandbox" : "", scratch_path("profile"),
              scratch_text("probe.html", probe)));
    assert_int_equal(shown.status, 0);
    return shown.output;
}

static void test_report_draws_its_charts_and_keeps_names_as_text(void **state)
{
    assert_contains(seen_in_browser(made_up_recording("hostile", 60, hostile_thread)),
                    "charts 6 active 0 overflow false named true end");
}

static void test_comparison_draws_its_charts(void **state)
{
    assert_contains(seen_in_browser(textf("%s %s", made_up_recording("a", 60, NULL),
                                          made_up_recording("b", 60, hostile_thread))),
                    "charts 4 active 0 overflow false named true end");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_report_draws_its_charts_and_keeps_names_as_text),
        cmocka_unit_test(test_comparison_draws_its_charts),
    };
    return run_tests_in(tests);
}
