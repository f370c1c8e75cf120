#include "source/jvm/gclog/other_kinds.h"

#include "base/memory.h"

enum { ANYWHERE = -1, ZIP_FIRST_NAME = 30 };

#define CRASH_REPORT                                                                               \
    {                                                                                              \
        "a JVM's crash report (hs_err)", "read it as text: its head names the failing frame", true \
    }

static const struct {
    int offset;
    const char *sign;
    struct other_kind kind;
} kinds[] = {
    {0,
     "FLR",
     {"a Flight Recorder file (JFR)", "read it with 'jfr print' or Mission Control", true}},
    {0, "JAVA PROFILE 1.0", {"a heap dump (hprof)", "read it with Eclipse MAT or VisualVM", false}},
    {0, "\177ELF", {"a program or a core dump", "read a JVM's core dump with jhsdb", false}},
    {0, "\xCA\xFE\xBA\xBE", {"a Java class", "watch its JVM by name or pid", false}},
    {ZIP_FIRST_NAME, "META-INF/", {"a jar", "run it: heaptop -- java -jar FILE", false}},
    {0,
     "PK\3\4",
     {"a zip file in an archive, or one that the static binary does not open", "unzip it first",
      true}},
    {0,
     "\x89HEAPTOP",
     {"a recording in a folder or an archive", "name the recording itself, unpacked", false}},
    {ANYWHERE, "<verbosegc", {"a GC log of OpenJ9", "read it with IBM's GCMV, or GCViewer", true}},
    {ANYWHERE, "# A fatal error has been detected", CRASH_REPORT},
    {ANYWHERE, "# There is insufficient memory", CRASH_REPORT},
    {ANYWHERE, "Full thread dump ", {"a thread dump", "read it as text", true}},
    {ANYWHERE, "  YGCT  ", {"the output of jstat", "give the JVM's GC log, or its pid", true}},
};

const struct other_kind *other_kind_of(struct string_view head)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct string_view rest = head;
        const size_t offset = kinds[i].offset > 0 ? (size_t)kinds[i].offset : 0;
        string_view_skip(&rest, offset < rest.length ? offset : rest.length);
        if (kinds[i].offset == ANYWHERE ? string_view_contains(rest, kinds[i].sign)
                                        : string_view_starts_with(rest, kinds[i].sign)) {
            return &kinds[i].kind;
        }
    }
    return NULL;
}

bool other_kind_refuse(const struct other_kind *kind, const char *file, struct error *err)
{
    if (kind == NULL) {
        error_set(err, "%s is no kind of file that heaptop knows", file);
        return error_advise(err, "give a recording, a counter file or a GC log");
    }
    error_set(err, "%s is %s, which heaptop does not read", file, kind->name);
    return error_advise(err, "%s", kind->remedy);
}
