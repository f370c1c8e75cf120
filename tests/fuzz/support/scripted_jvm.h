/* The made-up JVM, changed and then damaged as a fuzzer's input says. */
#pragma once

#include "unit/source/support/fake_jvm.h"

/* Each of its words points at it, so it can stand for a structure of any type. */
enum { SCRIPTED_OBJECT = FAKE_BASE + FAKE_MEMORY_SIZE / 4, SCRIPTED_OBJECT_SIZE = 4096 };

/* Quicker than fake_jvm_new. */
struct fake_jvm *scripted_jvm_plain(void);
/*
 * The input is lines that make the JVM another, a NUL, and then damage, of which the first round
 * is done and the rest left in `patches`. A line is one of:
 *
 *   f NAME NUMBER     a field's offset          u FLAG            the collector
 *   s NAME NUMBER     a static's value          y NAME SIZE       a symbol, at the latest PLACE
 *   t NAME NUMBER     a type's size             w PLACE NUMBER    a word of the object
 *   c NAME NUMBER     a constant                x PLACE TEXT      a text in the object
 *
 * "@N" is the address of place N. With no number, it is the object.
 */
struct fake_jvm *scripted_jvm_new(const uint8_t *bytes, size_t length, struct cursor *patches);
void scripted_jvm_damage(struct fake_jvm *jvm, struct cursor *patches);
