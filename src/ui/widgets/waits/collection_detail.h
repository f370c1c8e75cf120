/* One collection in full: its steps on a time line of their own, and who waited for it. */
#pragma once

#include "ui/widgets/waits/event_style.h"
#include "ui/widgets/widget.h"

/* Call these right after collections_update. */
int collection_detail_rows(const struct collections *collections, size_t place,
                           struct session *session);
void collection_draw_detail(const struct collections *collections, size_t place,
                            const struct widget_context *context, struct canvas *canvas,
                            struct rect area);
