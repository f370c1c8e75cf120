#include "unit/ui/support/calm.h"

#include "support/child.h"
#include "support/testing.h"

/* From red to yellow, and not grey. */
static bool is_warm(unsigned long colour)
{
    const long red = (long)(colour >> 16);
    const long green = (long)(colour >> 8 & 0xFF);
    const long blue = (long)(colour & 0xFF);
    return red >= green && red - blue >= 60;
}

void assert_calm(const char *recording)
{
    static const char *const views[] = {"overview", "regions",     "threads", "gc",  "pacing",
                                        "native",   "allocations", "runtime", "heap"};
    static const char *const looks[] = {"80x24 --theme dark", "120x36 --theme light",
                                        "200x55 --theme dark"};
    for (size_t i = 0; i < COUNT_OF(views) * COUNT_OF(looks); i++) {
        const char *command = textf("snapshot %s --view %s --size %s", recording,
                                    views[i / COUNT_OF(looks)], looks[i % COUNT_OF(looks)]);
        const char *picture = run_heaptop(textf("%s --format svg", command)).output;
        assert_contains(picture, "</svg>");
        for (const char *at = picture; (at = strstr(at, "=\"#")) != NULL; at++) {
            char *end = NULL;
            const unsigned long colour = strtoul(at + 3, &end, 16);
            if (end == at + 9 && is_warm(colour)) {
                fail_with("#%06lx in %s:\n%s", colour, command, run_heaptop(command).output);
            }
        }
    }
}
