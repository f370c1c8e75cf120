#include "source/jvm/gclog/jdk8_heading.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>

static double flag_value(struct string_view flags, const char *flag)
{
    return string_view_take_through(&flags, flag) ? string_view_take_number(&flags) : (double)NAN;
}

static void read_flags(struct log_parser *parser, struct string_view flags)
{
    static const char *const collectors[][2] = {
        {"+UseConcMarkSweepGC", "CMS"},     {"+UseG1GC", "G1"},
        {"+UseShenandoahGC", "Shenandoah"}, {"+UseParallelGC", "Parallel"},
        {"+UseParallelOldGC", "Parallel"},  {"+UseSerialGC", "Serial"},
    };
    struct log_facts *facts = &parser->facts;
    for (size_t i = COUNT_OF(collectors); i-- > 0;) {
        facts->collector =
            string_view_contains(flags, collectors[i][0]) ? collectors[i][1] : facts->collector;
    }
    facts->heap_max = flag_value(flags, "-XX:MaxHeapSize=");
    facts->region_size = flag_value(flags, "-XX:G1HeapRegionSize=");
    text_copy_bytes(parser->arguments, sizeof parser->arguments, flags.at, flags.length);
    facts->arguments = parser->arguments;
    facts->headings++;
    facts->from_start |= !parser->jdk8.is_continued && !parser->saw_event;
    parser->jdk8.is_continued = false;
}

/* "OpenJDK 64-Bit Server VM (25.402-b06) for linux-amd64 JRE (1.8.0_402-b06), built on" */
static bool read_version(struct log_parser *parser, struct string_view line)
{
    if (!string_view_take_through(&line, " JRE (") || !string_view_contains(line, "built on")) {
        return false;
    }
    if (string_view_starts_with(line, "1.") || string_view_take_through(&line, ") (")) {
        size_t length = 0;
        while (length < line.length && (ascii_is_digit(line.at[length]) || line.at[length] == '.' ||
                                        line.at[length] == '_')) {
            length++;
        }
        text_copy_bytes(parser->facts.version, sizeof parser->facts.version, line.at, length);
    }
    return true;
}

bool jdk8_heading_read(struct log_parser *parser, struct string_view line)
{
    if (string_view_take_through(&line, JDK8_FLAGS_LINE)) {
        read_flags(parser, line);
        return true;
    }
    if (string_view_contains(line, " GC log file created ")) {
        parser->jdk8.is_continued = true;
        return true;
    }
    return read_version(parser, line);
}
