/* Typing one line of text. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum line_result { LINE_TYPING, LINE_ACCEPTED, LINE_CANCELLED };

/* Characters are added at the end. Backspace takes one, Ctrl-W a word and Ctrl-U all. */
enum line_result prompt_edit(char *text, size_t size, uint32_t key);
