#include "source/jvm/nmt/nmt.h"

#include "base/memory.h"

#include <math.h>

static double whole_kib(double bytes)
{
    return round(bytes / KIB) * KIB;
}

void nmt_publish(const struct nmt_summary *summary, struct frame *part)
{
    struct table *table = frame_begin_table(part, "native");
    double reserved = 0;
    double committed = 0;
    for (size_t i = 0; i < summary->count; i++) {
        const struct nmt_category *category = &summary->categories[i];
        if (whole_kib(category->reserved) == 0) {
            continue;
        }
        const size_t row = table_add_row(table);
        table_put_text(table, "category", row, category->name);
        table_put(table, "reserved", row, whole_kib(category->reserved));
        table_put(table, "committed", row, whole_kib(category->committed));
        table_put(table, "malloc", row, whole_kib(category->allocated));
        reserved += category->reserved;
        committed += category->committed;
    }
    frame_set(part, "native.reserved", whole_kib(reserved));
    frame_set(part, "native.committed", whole_kib(committed));
}

enum area nmt_area(const char *category)
{
    static const struct {
        const char *category;
        enum area area;
    } areas[] = {
        {"Java Heap", AREA_HEAP}, {"Class", AREA_METASPACE}, {"Metaspace", AREA_METASPACE},
        {"Code", AREA_CODE},      {"GC", AREA_GC},           {"Thread Stack", AREA_STACKS},
    };
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        if (text_equals(category, areas[i].category)) {
            return areas[i].area;
        }
    }
    return AREA_ANONYMOUS;
}

bool nmt_explain_off(struct error *err)
{
    error_set(err, "Native Memory Tracking is off");
    return error_advise(err, "start the JVM with -XX:NativeMemoryTracking=summary");
}
