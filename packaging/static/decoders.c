/* Linked in place of source/stream/decoders.c. Zip is left out, as it brings an LGPL library. */
#include "source/stream/decoders.h"

bool decoders_load(struct decoders *decoders, struct error *err)
{
#define LINK(name) .name = (name),
    (void)err;
    *decoders = (struct decoders){
        .filters = {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                    archive_read_support_filter_xz, archive_read_support_filter_zstd},
        .formats = {archive_read_support_format_tar},
        DECODER_FUNCTIONS(LINK, LINK)};
    return true;
}
