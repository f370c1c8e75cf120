#include "view/keys.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct action_info actions[ACTION_LIMIT] = {
    [ACTION_NEXT_VIEW] = {"next-view", "Views", "next view", {']'}},
    [ACTION_PREVIOUS_VIEW] = {"previous-view", NULL, "previous view", {'['}},
    [ACTION_NEXT_PANEL] = {"next-panel", NULL, "focus the next panel", {TAB_KEY}},
    [ACTION_PREVIOUS_PANEL] = {"previous-panel", NULL, "focus the one before", {SHIFT_TAB_KEY}},
    [ACTION_ZOOM_PANEL] = {"zoom-panel", NULL, "enlarge the panel", {'z'}},
    [ACTION_EDIT_VIEW] = {"edit-view", NULL, "edit this view", {'e'}},
    [ACTION_PROCESSES] = {"processes", NULL, "list of processes", {'p', '0'}},

    [ACTION_UP] = {"up", "In a panel", "row up", {UP_KEY, 'k'}},
    [ACTION_DOWN] = {"down", NULL, "row down", {DOWN_KEY, 'j'}},
    [ACTION_LEFT] = {"left", NULL, "left, or a frame back", {LEFT_KEY, 'h'}},
    [ACTION_RIGHT] = {"right", NULL, "right, or a frame on", {RIGHT_KEY, 'l'}},
    [ACTION_PAGE_UP] = {"page-up", NULL, "page up", {PAGE_UP_KEY, CONTROL_KEY('b')}},
    [ACTION_PAGE_DOWN] = {"page-down", NULL, "page down", {PAGE_DOWN_KEY, CONTROL_KEY('f')}},
    [ACTION_FIRST] = {"first", NULL, "first row", {'g'}},
    [ACTION_LAST] = {"last", NULL, "last row", {'G'}},
    [ACTION_SORT] = {"sort", NULL, "sort by next column", {'s', F1_KEY + 5}},
    [ACTION_REVERSE] = {"reverse", NULL, "reverse the order", {'S'}},
    [ACTION_FILTER] = {"filter", NULL, "filter the rows", {'/'}},
    [ACTION_SELECT] = {"select", NULL, "open or chart the row", {ENTER_KEY}},

    [ACTION_PAUSE] = {"pause", "Time", "pause or play", {' '}},
    [ACTION_STEP_BACK] = {"step-back", NULL, "one frame back", {'T'}},
    [ACTION_STEP_FORWARD] = {"step-forward", NULL, "one frame on", {'t'}},
    [ACTION_JUMP_BACK] = {"jump-back", NULL, "jump back", {',', SHIFT_LEFT_KEY}},
    [ACTION_JUMP_FORWARD] = {"jump-forward", NULL, "jump on", {'.', SHIFT_RIGHT_KEY}},
    [ACTION_PREVIOUS_EVENT] = {"previous-event", NULL, "previous event", {'N'}},
    [ACTION_NEXT_EVENT] = {"next-event", NULL, "next event", {'n'}},
    [ACTION_PREVIOUS_MARK] = {"previous-mark", NULL, "previous mark, alert", {'{'}},
    [ACTION_NEXT_MARK] = {"next-mark", NULL, "next mark, alert", {'}'}},
    [ACTION_WORST] = {"worst", NULL, "to the longest wait", {'w'}},
    [ACTION_GO_TO] = {"go-to", NULL, "go to a time", {':'}},
    [ACTION_START] = {"start", NULL, "go to the start", {HOME_KEY}},
    [ACTION_NOW] = {"now", NULL, "to now, or to the end", {END_KEY}},
    [ACTION_SLOWER] = {"slower", NULL, "play slower", {'<'}},
    [ACTION_FASTER] = {"faster", NULL, "play faster", {'>'}},
    [ACTION_ZOOM_IN] = {"zoom-in", NULL, "show less time", {'+', '='}},
    [ACTION_ZOOM_OUT] = {"zoom-out", NULL, "show more time", {'-'}},

    [ACTION_RECORD] = {"record", "Keeping", "record, or stop", {'r'}},
    [ACTION_MARK] = {"mark", NULL, "drop a named mark", {'m'}},
    [ACTION_BASELINE] = {"baseline", NULL, "set Native's baseline", {'b'}},
    [ACTION_CLEAR_BASELINE] = {"clear-baseline", NULL, "clear the baseline", {'B'}},
    [ACTION_HOLDERS] = {"holders", NULL, "who holds the heap", {'H'}},
    [ACTION_ATTACH] = {"attach", "More access (asks first)", "attach, for a GC log", {'a'}},
    [ACTION_AGENT] = {"agent", NULL, "agent, for Alloc", {'A'}},
    [ACTION_NMT_DETAIL] = {"nmt-detail", NULL, "NMT detail, for Native", {'D'}},
    [ACTION_HELP] = {"help", "Other", "this help", {'?', F1_KEY}},
    [ACTION_CANCEL] = {"cancel", NULL, "back; clear a filter", {ESCAPE_KEY}},
    [ACTION_REDRAW] = {"redraw", NULL, "redraw the screen", {CONTROL_KEY('l')}},
    [ACTION_QUIT] = {"quit", NULL, "quit", {'q', F1_KEY + 9}},
};

/* A key's first name is the one shown. */
static const struct {
    const char *name;
    uint32_t key;
} names[] = {
    {"Space", ' '},
    {"Tab", TAB_KEY},
    {"Enter", ENTER_KEY},
    {"Return", ENTER_KEY},
    {"Esc", ESCAPE_KEY},
    {"Escape", ESCAPE_KEY},
    {"Backspace", BACKSPACE_KEY},
    {"Up", UP_KEY},
    {"Down", DOWN_KEY},
    {"Left", LEFT_KEY},
    {"Right", RIGHT_KEY},
    {"Shift-Left", SHIFT_LEFT_KEY},
    {"Shift-Right", SHIFT_RIGHT_KEY},
    {"Shift-Tab", SHIFT_TAB_KEY},
    {"PgUp", PAGE_UP_KEY},
    {"PageUp", PAGE_UP_KEY},
    {"PgDn", PAGE_DOWN_KEY},
    {"PageDown", PAGE_DOWN_KEY},
    {"Home", HOME_KEY},
    {"End", END_KEY},
    {"Insert", INSERT_KEY},
    {"Delete", DELETE_KEY},
};

/* The terminal turns these letters into a signal, flow control, Backspace, Tab or Enter. */
static const char reserved_controls[] = "chijmqsz";

struct key_label key_label(uint32_t key)
{
    struct key_label name = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].key == key) {
            text_copy(name.text, sizeof name.text, names[i].name);
            return name;
        }
    }
    if (key >= F1_KEY) {
        snprintf(name.text, sizeof name.text, "F%u", key - F1_KEY + 1);
    } else if (key >= ' ') {
        utf8_put(key, name.text);
    } else if (key != NO_KEY) {
        snprintf(name.text, sizeof name.text, "Ctrl-%c", (int)key + '@');
    }
    return name;
}

static uint32_t find_name(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(names[i].name, text) == 0) {
            return names[i].key;
        }
    }
    for (uint32_t key = F1_KEY; key < F1_KEY + FUNCTION_KEY_COUNT; key++) {
        if (strcasecmp(key_label(key).text, text) == 0) {
            return key;
        }
    }
    return NO_KEY;
}

static bool parse_control(char letter, uint32_t *key, struct error *err)
{
    if (strchr(reserved_controls, tolower((unsigned char)letter)) != NULL) {
        error_set(err, "the terminal keeps Ctrl-%c for itself", toupper((unsigned char)letter));
        return error_advise(err, "choose another key");
    }
    *key = CONTROL_KEY(letter);
    return true;
}

bool key_parse(const char *text, uint32_t *key, struct error *err)
{
    const size_t length = strlen(text);
    const size_t prefix = strlen("Ctrl-");
    if (length > 0 && utf8_decode(text, length, key) == length && *key >= ' ' &&
        *key != UTF8_INVALID) {
        return true;
    }
    if (length == prefix + 1 && strncasecmp(text, "Ctrl-", prefix) == 0 &&
        isalpha((unsigned char)text[prefix])) {
        return parse_control(text[prefix], key, err);
    }
    *key = find_name(text);
    if (*key == NO_KEY) {
        error_set(err, "'%s' is not a key", text);
        return error_advise(err, "write one character, or a name such as Space, PgUp, F6, Ctrl-F");
    }
    return true;
}

const struct action_info *action_info(enum action action)
{
    return &actions[action];
}

void keymap_init(struct keymap *keymap)
{
    for (enum action action = 0; action < ACTION_LIMIT; action++) {
        memcpy(keymap->keys[action], actions[action].keys, sizeof actions[action].keys);
    }
}

static void unbind(struct keymap *keymap, uint32_t key)
{
    for (enum action action = 0; action < ACTION_LIMIT; action++) {
        uint32_t *keys = keymap->keys[action];
        size_t kept = 0;
        for (size_t i = 0; i < KEYS_PER_ACTION; i++) {
            const uint32_t bound = keys[i];
            keys[i] = NO_KEY;
            if (bound != key) {
                keys[kept++] = bound;
            }
        }
    }
}

void keymap_bind(struct keymap *keymap, enum action action, const uint32_t *keys, size_t count)
{
    memset(keymap->keys[action], 0, sizeof keymap->keys[action]);
    size_t bound = 0;
    for (size_t i = 0; i < count && bound < KEYS_PER_ACTION; i++) {
        if (keymap_action(keymap, keys[i]) != action) {
            unbind(keymap, keys[i]);
            keymap->keys[action][bound++] = keys[i];
        }
    }
}

enum action keymap_action(const struct keymap *keymap, uint32_t key)
{
    for (enum action action = 0; action < ACTION_LIMIT; action++) {
        for (size_t i = 0; i < KEYS_PER_ACTION && keymap->keys[action][i] != NO_KEY; i++) {
            if (keymap->keys[action][i] == key) {
                return action;
            }
        }
    }
    return ACTION_LIMIT;
}
