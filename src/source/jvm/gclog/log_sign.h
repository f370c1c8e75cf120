/* What a line of either format tells at a glance: enough to put files in order. */
#pragma once

#include "source/jvm/gclog/log_line.h"

enum sign_kind {
    SIGN_NONE,       /* it is no line of a GC log */
    SIGN_HEADING,    /* with which JDK 8 begins each file */
    SIGN_BANNER,     /* with which a later JDK begins its run */
    SIGN_COLLECTION, /* of a collection or a stall */
    SIGN_OTHER,
};

struct log_sign {
    enum sign_kind kind;
    struct stamp stamp;
    struct string_view prefix; /* what stands before the JVM's own line */
    double id;                 /* of its collection, or NaN */
    double young_id;           /* of a young pause that it ends; else NaN */
};

struct log_sign log_line_sign(struct string_view text);
