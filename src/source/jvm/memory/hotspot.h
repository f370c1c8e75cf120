/* The sources that read a JVM's memory. */
#pragma once

#include "source/jvm/jvm.h"
#include "source/jvm/sources.h"

struct hotspot;

/* The state of hotspot_source over a JVM that is open already, which it takes and will close. */
struct hotspot *hotspot_adopt(struct vm *vm, const struct source_context *context);
