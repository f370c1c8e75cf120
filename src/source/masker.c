#include "source/masker.h"

#include "base/memory.h"
#include "source/secrets.h"

static void mask(struct scalars *set, const char *name, uint64_t *clean, struct buffer *scratch)
{
    const char *text = scalars_text(set, name);
    if (text == NULL || text_hash(text) == *clean) {
        return;
    }
    if (secrets_mask(text, scratch)) {
        text_set(&scalars_add(set, name, UNIT_NONE, KIND_TEXT)->text, buffer_text(scratch));
    } else {
        *clean = text_hash(text);
    }
}

/* A flag such as OnError holds a whole command line. */
static void mask_flags(struct frame *frame, struct buffer *scratch)
{
    const struct column *found = table_find(frame_table(frame, "flags"), "value");
    struct table *table = found != NULL ? frame_add_table(frame, "flags") : NULL;
    for (size_t row = 0; table != NULL && row < table->row_count; row++) {
        const char *value = table_text(table, found, row);
        if (value != NULL && secrets_mask(value, scratch)) {
            table_set_text(table, table_column(table, "value"), row, buffer_text(scratch));
            table_touch(table);
        }
    }
}

void masker_apply(struct masker *masker, struct frame *frame)
{
    static const char *const names[COUNT_OF(masker->clean_texts)] = {
        "jvm.arguments", "jvm.command", "java.rt.vmArgs", "java.rt.vmFlags", "sun.rt.javaCommand"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        mask(text_starts_with(names[i], "jvm.") ? &frame->metrics : &frame->counters, names[i],
             &masker->clean_texts[i], &masker->scratch);
    }
    const struct table *flags = frame_table(frame, "flags");
    if (flags != NULL && flags->stamp != masker->clean_flags) {
        mask_flags(frame, &masker->scratch);
        masker->clean_flags = flags->stamp;
    }
}

void masker_free(struct masker *masker)
{
    buffer_free(&masker->scratch);
}
