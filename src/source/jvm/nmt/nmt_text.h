/* The replies to VM.native_memory, which are untrusted. Each function cuts up the text it reads. */
#pragma once

#include "source/jvm/nmt/nmt.h"

enum { NMT_MAX_SITES = 48 };

/* Takes any category, up to NMT_MAX_CATEGORIES. False when there is none: `err` says why. */
bool nmt_parse_summary(char *reply, struct nmt_summary *summary, struct error *err);
/* Gives the tables `native_regions` and `native_sites`. False when the reply holds no detail. */
bool nmt_parse_detail(char *reply, struct frame *part, struct error *err);
