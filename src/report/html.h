/* What the HTML page and its charts share. */
#pragma once

#include "report/page.h"

void html_add_escaped(struct buffer *out, const char *text);
/* <TAG>text</TAG>, where `opening` may have attributes after the tag and `text` is escaped. */
void html_element(struct buffer *out, const char *opening, const char *text);
/* A figure with inline SVG. Writes nothing when no line has a value. */
void html_chart(struct buffer *out, const struct page_chart *chart);
