/* The JVM's replies to VM.native_memory, and the kernel's smaps. */
#include "fuzz/support/promises.h"
#include "source/native/nmt_text.h"
#include "source/native/smaps.h"

static void check_entry(const struct smaps_entry *entry, void *context)
{
    uint64_t *reached = context;
    require(entry->mapping.start >= *reached);
    require(entry->resident <= entry->mapping.end - entry->mapping.start);
    *reached = entry->mapping.end;
}

static void read_smaps(char *text, size_t length)
{
    FILE *file = fmemopen(text, length + 1, "r");
    uint64_t reached = 0;
    require(file != NULL && smaps_walk(file, check_entry, &reached));
    fclose(file);
}

void fuzz_native(const uint8_t *bytes, size_t length)
{
    struct frame *part = frame_new();
    struct nmt_summary summary = {0};
    struct error err;
    char *text = fuzz_text(bytes, length);
    read_smaps(text, length);
    if (nmt_parse_summary(text, &summary, &err)) {
        nmt_publish(&summary, part);
        require(!(frame_number(part, "native.committed") < 0));
    } else {
        check_error(&err);
    }
    if (!nmt_parse_detail(memcpy(text, bytes, length), part, &err)) {
        check_error(&err);
    }
    check_frame(part);
    free(text);
    frame_free(part);
}
