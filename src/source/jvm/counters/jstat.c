#include "source/jvm/counters/jstat.h"

#include "base/memory.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define YOUNG "sun.gc.generation.0"
#define OLD "sun.gc.generation.1"
#define EDEN YOUNG ".space.0"
#define SURVIVOR0 YOUNG ".space.1"
#define SURVIVOR1 YOUNG ".space.2"
#define TENURED OLD ".space.0"
#define METASPACE "sun.gc.metaspace"
#define CLASS_SPACE "sun.gc.compressedclassspace"
#define COLLECTOR "sun.gc.collector"

enum { TIMESTAMP_WIDTH = 15, FIRST_JDK_WITH_CONCURRENT_COLUMNS = 11 };

enum form {
    FORM_COUNT,
    FORM_KIB,
    FORM_PERCENT, /* the first counter of the second */
    FORM_GC_TIME,
    FORM_GC_TOTAL, /* a counter that is not there adds nothing */
    FORM_TIME,
    FORM_TEXT,
};

static const int form_decimals[] = {[FORM_KIB] = 1,      [FORM_PERCENT] = 2, [FORM_GC_TIME] = 3,
                                    [FORM_GC_TOTAL] = 3, [FORM_TIME] = 2,    [FORM_TEXT] = 0};

/* A title ends at a '/', which tells apart the columns that share one. */
static const struct jstat_column {
    const char *title;
    int width;
    enum form form;
    const char *counters[3];
} columns[] = {
    {"S0C", 11, FORM_KIB, {SURVIVOR0 ".capacity"}},
    {"S1C", 11, FORM_KIB, {SURVIVOR1 ".capacity"}},
    {"S0U", 11, FORM_KIB, {SURVIVOR0 ".used"}},
    {"S1U", 11, FORM_KIB, {SURVIVOR1 ".used"}},
    {"S0CMX", 12, FORM_KIB, {SURVIVOR0 ".maxCapacity"}},
    {"S1CMX", 12, FORM_KIB, {SURVIVOR1 ".maxCapacity"}},
    {"EC", 12, FORM_KIB, {EDEN ".capacity"}},
    {"EU", 12, FORM_KIB, {EDEN ".used"}},
    {"ECMX", 12, FORM_KIB, {EDEN ".maxCapacity"}},
    {"OC", 12, FORM_KIB, {TENURED ".capacity"}},
    {"OU", 12, FORM_KIB, {TENURED ".used"}},
    {"NGCMN", 12, FORM_KIB, {YOUNG ".minCapacity"}},
    {"NGCMX", 12, FORM_KIB, {YOUNG ".maxCapacity"}},
    {"NGC", 12, FORM_KIB, {YOUNG ".capacity"}},
    {"OGCMN", 12, FORM_KIB, {OLD ".minCapacity"}},
    {"OGCMX", 12, FORM_KIB, {OLD ".maxCapacity"}},
    {"OGC", 12, FORM_KIB, {OLD ".capacity"}},
    {"MC", 10, FORM_KIB, {METASPACE ".capacity"}},
    {"MU", 10, FORM_KIB, {METASPACE ".used"}},
    {"MCMN", 10, FORM_KIB, {METASPACE ".minCapacity"}},
    {"MCMX", 10, FORM_KIB, {METASPACE ".maxCapacity"}},
    {"CCSC", 9, FORM_KIB, {CLASS_SPACE ".capacity"}},
    {"CCSU", 9, FORM_KIB, {CLASS_SPACE ".used"}},
    {"CCSMN", 9, FORM_KIB, {CLASS_SPACE ".minCapacity"}},
    {"CCSMX", 9, FORM_KIB, {CLASS_SPACE ".maxCapacity"}},
    {"S0", 6, FORM_PERCENT, {SURVIVOR0 ".used", SURVIVOR0 ".capacity"}},
    {"S1", 6, FORM_PERCENT, {SURVIVOR1 ".used", SURVIVOR1 ".capacity"}},
    {"E", 6, FORM_PERCENT, {EDEN ".used", EDEN ".capacity"}},
    {"O", 6, FORM_PERCENT, {TENURED ".used", TENURED ".capacity"}},
    {"M", 6, FORM_PERCENT, {METASPACE ".used", METASPACE ".capacity"}},
    {"CCS", 6, FORM_PERCENT, {CLASS_SPACE ".used", CLASS_SPACE ".capacity"}},
    {"TT", 2, FORM_COUNT, {"sun.gc.policy.tenuringThreshold"}},
    {"MTT", 3, FORM_COUNT, {"sun.gc.policy.maxTenuringThreshold"}},
    {"DSS", 11, FORM_KIB, {"sun.gc.policy.desiredSurvivorSize"}},
    {"YGC", 6, FORM_COUNT, {COLLECTOR ".0.invocations"}},
    {"FGC", 5, FORM_COUNT, {COLLECTOR ".1.invocations"}},
    {"CGC", 5, FORM_COUNT, {COLLECTOR ".2.invocations"}},
    {"YGCT", 9, FORM_GC_TIME, {COLLECTOR ".0.time"}},
    {"FGCT", 9, FORM_GC_TIME, {COLLECTOR ".1.time"}},
    {"CGCT", 9, FORM_GC_TIME, {COLLECTOR ".2.time"}},
    {"GCT", 9, FORM_GC_TOTAL, {COLLECTOR ".0.time", COLLECTOR ".1.time", COLLECTOR ".2.time"}},
    {"LGCC", 20, FORM_TEXT, {"sun.gc.lastCause"}},
    {"GCC", 20, FORM_TEXT, {"sun.gc.cause"}},
    {"Loaded", 6, FORM_COUNT, {"java.cls.loadedClasses", "java.cls.sharedLoadedClasses"}},
    {"Bytes/loaded", 7, FORM_KIB, {"sun.cls.loadedBytes", "sun.cls.sharedLoadedBytes"}},
    {"Unloaded", 8, FORM_COUNT, {"java.cls.unloadedClasses", "java.cls.sharedUnloadedClasses"}},
    {"Bytes/unloaded", 7, FORM_KIB, {"sun.cls.unloadedBytes", "sun.cls.sharedUnloadedBytes"}},
    {"Time/class", 10, FORM_TIME, {"sun.cls.time"}},
    {"Compiled", 8, FORM_COUNT, {"sun.ci.totalCompiles"}},
    {"Failed", 6, FORM_COUNT, {"sun.ci.totalBailouts"}},
    {"Invalid", 7, FORM_COUNT, {"sun.ci.totalInvalidates"}},
    {"Time/compiler", 8, FORM_TIME, {"java.ci.totalTime"}},
    {"FailedType", 10, FORM_COUNT, {"sun.ci.lastFailedType"}},
    {"FailedMethod", 12, FORM_TEXT, {"sun.ci.lastFailedMethod"}},
    {"Size", 6, FORM_COUNT, {"sun.ci.lastSize"}},
    {"Type", 4, FORM_COUNT, {"sun.ci.lastType"}},
    {"Method", 6, FORM_TEXT, {"sun.ci.lastMethod"}},
};

#define COLLECTIONS "YGC YGCT FGC FGCT CGC CGCT GCT"
#define OLD_COLLECTIONS "YGC FGC FGCT CGC CGCT GCT"
#define METASPACE_CAPACITY "MCMN MCMX MC CCSMN CCSMX CCSC "

static const struct jstat_option options[] = {
    {"class", "Loaded Bytes/loaded Unloaded Bytes/unloaded Time/class"},
    {"compiler", "Compiled Failed Invalid Time/compiler FailedType FailedMethod"},
    {"gc", "S0C S1C S0U S1U EC EU OC OU MC MU CCSC CCSU " COLLECTIONS},
    {"gccapacity",
     "NGCMN NGCMX NGC S0C S1C EC OGCMN OGCMX OGC OC " METASPACE_CAPACITY "YGC FGC CGC"},
    {"gccause", "S0 S1 E O M CCS " COLLECTIONS " LGCC GCC"},
    {"gcmetacapacity", METASPACE_CAPACITY OLD_COLLECTIONS},
    {"gcnew", "S0C S1C S0U S1U TT MTT DSS EC EU YGC YGCT"},
    {"gcnewcapacity", "NGCMN NGCMX NGC S0CMX S0C S1CMX S1C ECMX EC YGC FGC CGC"},
    {"gcold", "MC MU CCSC CCSU OC OU " OLD_COLLECTIONS},
    {"gcoldcapacity", "OGCMN OGCMX OGC OC " OLD_COLLECTIONS},
    {"gcutil", "S0 S1 E O M CCS " COLLECTIONS},
    {"printcompilation", "Compiled Size Type Method"},
};

const struct jstat_option *jstat_option_at(size_t index)
{
    return index < COUNT_OF(options) ? &options[index] : NULL;
}

/* Up to JDK 8 the version reads "1.8". */
static bool has_concurrent_columns(const struct frame *frame)
{
    const char *version =
        scalars_text(&frame->counters, "java.property.java.vm.specification.version");
    return version == NULL || strtol(version, NULL, 10) >= FIRST_JDK_WITH_CONCURRENT_COLUMNS;
}

static const struct jstat_column *next_column(const char **titles, const struct frame *frame)
{
    while (**titles != '\0') {
        const char *title = *titles;
        const size_t length = strcspn(title, " ");
        *titles += length + (title[length] == ' ');
        if (text_starts_with(title, "CGC") && !has_concurrent_columns(frame)) {
            continue;
        }
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            if (strlen(columns[i].title) == length &&
                strncmp(columns[i].title, title, length) == 0) {
                return &columns[i];
            }
        }
        assert(false && "an option names a column that the table lacks");
    }
    return NULL;
}

static void end_line(struct buffer *out)
{
    out->bytes[out->length - 1] = '\n';
}

void jstat_add_header(struct buffer *out, const struct jstat_option *option,
                      const struct frame *frame, bool timestamp)
{
    if (timestamp) {
        buffer_printf(out, "%-*s ", TIMESTAMP_WIDTH, "Timestamp");
    }
    const char *titles = option->columns;
    for (const struct jstat_column *column = NULL;
         (column = next_column(&titles, frame)) != NULL;) {
        const int length = (int)strcspn(column->title, "/");
        const int indent = column->form == FORM_TEXT ? 0 : (column->width - length) / 2;
        buffer_printf(out, "%*s%-*.*s ", indent, "", column->width - indent, length, column->title);
    }
    end_line(out);
}

static double column_number(const struct jstat_column *column, const struct scalars *counters)
{
    if (column->form == FORM_PERCENT) {
        const double used = scalars_number(counters, column->counters[0]);
        const double capacity = scalars_number(counters, column->counters[1]);
        /* In jstat's own order, which decides how a tie is rounded. */
        return (1 - (capacity - used) / capacity) * 100;
    }
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(column->counters) && column->counters[i] != NULL; i++) {
        const double term = scalars_number(counters, column->counters[i]);
        sum += isnan(term) && column->form == FORM_GC_TOTAL ? 0 : term;
    }
    return column->form == FORM_COUNT ? sum
           : column->form == FORM_KIB ? sum / KIB
                                      : sum / scalars_number(counters, "sun.os.hrt.frequency");
}

static void add_number(struct buffer *out, int width, int decimals, double number)
{
    if (isfinite(number)) {
        buffer_printf(out, "%*.*f ", width, decimals, number);
    } else {
        buffer_printf(out, "%*s ", width, "-");
    }
}

void jstat_add_row(struct buffer *out, const struct jstat_option *option, const struct frame *frame,
                   bool timestamp)
{
    if (timestamp) {
        add_number(out, TIMESTAMP_WIDTH, 1, frame->uptime);
    }
    const char *titles = option->columns;
    for (const struct jstat_column *column = NULL;
         (column = next_column(&titles, frame)) != NULL;) {
        if (column->form == FORM_TEXT) {
            const char *text = scalars_text(&frame->counters, column->counters[0]);
            buffer_printf(out, "%-*s ", column->width, text != NULL ? text : "-");
        } else {
            add_number(out, column->width, form_decimals[column->form],
                       column_number(column, &frame->counters));
        }
    }
    end_line(out);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct scalar *)a)->name, ((const struct scalar *)b)->name);
}

void jstat_add_snap(struct buffer *out, const struct frame *frame, bool unsupported)
{
    const size_t count = frame->counters.count;
    struct scalar *sorted = memory_alloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = frame->counters.items[i];
    }
    qsort(sorted, count, sizeof *sorted, compare_names);
    for (const struct scalar *counter = sorted; counter < sorted + count; counter++) {
        if (counter->quality == QUALITY_ABSENT ||
            (!unsupported && text_starts_with(counter->name, "sun."))) {
            continue;
        }
        if (counter->kind == KIND_TEXT) {
            buffer_printf(out, "%s=\"%s\"\n", counter->name, text_get(&counter->text));
        } else if (counter->is_integer) {
            buffer_printf(out, "%s=%" PRId64 "\n", counter->name, counter->integer);
        } else {
            buffer_printf(out, "%s=%.17g\n", counter->name, counter->number);
        }
    }
    free(sorted);
}
