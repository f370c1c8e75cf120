/* What some requests need of a JVM, in words, for those that offer them. */
#pragma once

#define BARRIERS_SUMMARY "count Shenandoah's barrier in the JVM that '-- java' starts"
#define NMT_DETAIL_FLAG "-XX:NativeMemoryTracking=detail"
