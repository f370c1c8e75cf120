#include "source/stream/decoders.h"

#include "base/shared_object.h"

/* Not libarchive's "all": some of those start programs, and one takes plain text for its own. */
bool decoders_load(struct decoders *decoders, struct error *err)
{
#define FIND(name) {#name, &decoders->name},
#define SKIP(name)
    *decoders = (struct decoders){0};
    const struct shared_function archive[] = {
        {"archive_read_support_filter_gzip", &decoders->filters[0]},
        {"archive_read_support_filter_bzip2", &decoders->filters[1]},
        {"archive_read_support_filter_xz", &decoders->filters[2]},
        {"archive_read_support_filter_zstd", &decoders->filters[3]},
        {"archive_read_support_filter_lz4", &decoders->filters[4]},
        {"archive_read_support_filter_lzip", &decoders->filters[5]},
        {"archive_read_support_filter_compress", &decoders->filters[6]},
        {"archive_read_support_format_tar", &decoders->formats[0]},
        {"archive_read_support_format_zip", &decoders->formats[1]},
        {"archive_read_support_format_7zip", &decoders->formats[2]},
        {"archive_read_support_format_rar", &decoders->formats[3]},
        {"archive_read_support_format_rar5", &decoders->formats[4]},
        DECODER_FUNCTIONS(FIND, SKIP){NULL, NULL},
    };
    const struct shared_function json[] = {DECODER_FUNCTIONS(SKIP, FIND){NULL, NULL}};
    return shared_object_load("libarchive.so.13", "libarchive13", archive, err) &&
           shared_object_load("libjansson.so.4", "libjansson4", json, err);
}
