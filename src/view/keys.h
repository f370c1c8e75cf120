/* Keys, the named actions they stand for, and the bindings between them. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A key is a Unicode character, a control code (Ctrl-A is 1), or one of these. */
enum named_key {
    NO_KEY = 0,
    TAB_KEY = '\t',
    ENTER_KEY = '\r',
    ESCAPE_KEY = 0x1B,
    BACKSPACE_KEY = 0x7F,
    UP_KEY = 0x110000,
    DOWN_KEY,
    LEFT_KEY,
    RIGHT_KEY,
    SHIFT_LEFT_KEY,
    SHIFT_RIGHT_KEY,
    SHIFT_TAB_KEY,
    PAGE_UP_KEY,
    PAGE_DOWN_KEY,
    HOME_KEY,
    END_KEY,
    INSERT_KEY,
    DELETE_KEY,
    F1_KEY, /* F2 to F12 follow */
};

enum { FUNCTION_KEY_COUNT = 12 };

#define CONTROL_KEY(letter) ((uint32_t)(letter)&0x1FU)

struct key_label {
    char text[16];
};

/* One character, or a name in any letter case: "Space", "PgUp", "F6", "Ctrl-F", "Shift-Tab". */
bool key_parse(const char *text, uint32_t *key, struct error *err);
/* The form that key_parse reads. */
struct key_label key_label(uint32_t key);

/* In the order of the help screen. */
enum action {
    ACTION_NEXT_VIEW,
    ACTION_PREVIOUS_VIEW,
    ACTION_NEXT_PANEL,
    ACTION_PREVIOUS_PANEL,
    ACTION_ZOOM_PANEL,
    ACTION_EDIT_VIEW,
    ACTION_PROCESSES,

    ACTION_UP,
    ACTION_DOWN,
    ACTION_LEFT, /* where a panel has no use for these two, they step in time */
    ACTION_RIGHT,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_SORT,
    ACTION_REVERSE,
    ACTION_FILTER,
    ACTION_SELECT,

    ACTION_PAUSE,
    ACTION_STEP_BACK,
    ACTION_STEP_FORWARD,
    ACTION_JUMP_BACK,
    ACTION_JUMP_FORWARD,
    ACTION_PREVIOUS_EVENT,
    ACTION_NEXT_EVENT,
    ACTION_PREVIOUS_MARK,
    ACTION_NEXT_MARK,
    ACTION_WORST,
    ACTION_GO_TO,
    ACTION_START,
    ACTION_NOW,
    ACTION_SLOWER,
    ACTION_FASTER,
    ACTION_ZOOM_IN,
    ACTION_ZOOM_OUT,

    ACTION_RECORD,
    ACTION_MARK,
    ACTION_BASELINE,
    ACTION_CLEAR_BASELINE,
    ACTION_HOLDERS,
    ACTION_ATTACH,
    ACTION_AGENT,
    ACTION_NMT_DETAIL,
    ACTION_HELP,
    ACTION_CANCEL,
    ACTION_REDRAW,
    ACTION_QUIT,

    ACTION_LIMIT, /* also "no action" */
};

enum { KEYS_PER_ACTION = 4 };

struct action_info {
    const char *name;    /* as the config names it */
    const char *heading; /* set on the first action of each group */
    const char *help;
    uint32_t keys[KEYS_PER_ACTION]; /* the defaults */
};

const struct action_info *action_info(enum action action);

/* Unused places hold NO_KEY, and come last. A digit that is not bound opens that view. */
struct keymap {
    uint32_t keys[ACTION_LIMIT][KEYS_PER_ACTION];
};

void keymap_init(struct keymap *keymap);
/* Replaces the action's keys with up to KEYS_PER_ACTION, taking them from any other action. */
void keymap_bind(struct keymap *keymap, enum action action, const uint32_t *keys, size_t count);
/* ACTION_LIMIT when the key is not bound. */
enum action keymap_action(const struct keymap *keymap, uint32_t key);
