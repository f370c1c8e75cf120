/* The JVM's replies to VM.native_memory. */
#include "fuzz/support/promises.h"
#include "source/jvm/nmt/nmt_text.h"

void fuzz_native(const uint8_t *bytes, size_t length)
{
    struct frame *part = frame_new();
    struct nmt_summary summary = {0};
    struct error err;
    char *text = fuzz_text(bytes, length);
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
