#include "base/memory.h"
#include "view/expression/dimensions.h"
#include "view/loader/checker.h"
#include "view/suggest.h"
#include "view/view.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_CELLS = 10000, MAX_TEXT_BYTES = 4096 };

/* Blames the byte at `offset` of the scalar, where its place can be told. */
static bool blame_within(const struct checker *checker, const struct item *item, size_t offset)
{
    struct place place = item->place;
    if (item->on_one_line) {
        place.column += item->is_quoted;
        for (size_t i = 0; i < offset && item->text[i] != '\0'; i++) {
            place.column += ((unsigned char)item->text[i] & 0xC0) != 0x80;
        }
    }
    return document_blame(checker->document, place, checker->err);
}

static int fold(char letter)
{
    return letter == '-' ? '_' : tolower((unsigned char)letter);
}

static bool same_word(const char *a, const char *b)
{
    while (*a != '\0' && fold(*a) == fold(*b)) {
        a++;
        b++;
    }
    return *a == '\0' && *b == '\0';
}

bool checker_read_choice(const struct checker *checker, const struct field *field,
                         const struct item *item, size_t *index)
{
    const char *text = item->text != NULL ? item->text : "";
    for (*index = 0; field_choice(field, *index) != NULL; ++*index) {
        if (same_word(text, field_choice(field, *index))) {
            return true;
        }
    }
    struct suggestion suggestion = suggestion_for(text);
    struct buffer all = {0};
    for (size_t i = 0; field_choice(field, i) != NULL; i++) {
        suggestion_offer(&suggestion, field_choice(field, i));
        buffer_printf(&all, "%s%s", i == 0 ? "choose one of " : ", ", field_choice(field, i));
    }
    error_set(checker->err, "'%s' is not a choice for '%s'", text, field->key);
    suggestion_advise(
        &suggestion, all.length < ERROR_PART_SIZE / 2 ? buffer_text(&all) : "the manual lists them",
        checker->err);
    buffer_free(&all);
    return document_blame(checker->document, item->place, checker->err);
}

static bool write_switch(struct checker *checker, const struct field *field,
                         const struct item *item)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(item->text, words[i]) == 0) {
            buffer_printf(&checker->plain, "%zu", i % 2);
            return true;
        }
    }
    return checker_refuse(checker, item->place, "", "'%s' takes true or false, not '%s'",
                          field->key, item->text);
}

static bool write_integer(struct checker *checker, const struct field *field,
                          const struct item *item)
{
    const bool negative = item->text[0] == '-';
    double number = 0;
    enum unit unit = UNIT_NONE;
    const char *end = unit_scan(item->text + negative, &number, &unit);
    number = negative ? -number : number;
    if (end == NULL || *end != '\0' || unit != UNIT_NONE || number != floor(number) ||
        number < field->least || number > field->most) {
        return checker_refuse(checker, item->place, "",
                              "'%s' takes a whole number from %.0f to %.0f, not '%s'", field->key,
                              field->least, field->most, item->text);
    }
    buffer_printf(&checker->plain, "%d", (int)number);
    return true;
}

static bool write_quantity(struct checker *checker, const struct field *field,
                           const struct item *item)
{
    const enum unit unit = field->kind == FIELD_SIZE ? UNIT_BYTES : UNIT_SECONDS;
    double number = 0;
    if (!(unit == UNIT_BYTES ? unit_parse_size : unit_parse_duration)(item->text, &number,
                                                                      checker->err)) {
        return document_blame(checker->document, item->place, checker->err);
    }
    if (number < field->least || number > field->most) {
        return checker_refuse(checker, item->place, "", "'%s' must be from %s to %s, not %s",
                              field->key, unit_format(field->least, unit).text,
                              unit_format(field->most, unit).text, unit_format(number, unit).text);
    }
    buffer_printf(&checker->plain, "%.12f", number);
    return true;
}

static bool read_extent(const char *text, struct extent *extent)
{
    char *end = NULL;
    *extent = (struct extent){.kind = EXTENT_FIT};
    if (strcasecmp(text, "fit") == 0) {
        return true;
    }
    extent->amount = strtod(text, &end);
    if ((size_t)(end - text) != strspn(text, "0123456789.") || !(extent->amount >= 0.01) ||
        extent->amount > MAX_CELLS) {
        return false;
    }
    if (strcmp(end, "%") == 0) {
        *extent = (struct extent){EXTENT_PERCENT, extent->amount / 100};
        return extent->amount <= 1;
    }
    extent->kind = *end == '\0' ? EXTENT_CELLS : EXTENT_SHARE;
    return *end == '\0' ? extent->amount == floor(extent->amount) : strcasecmp(end, "fr") == 0;
}

static bool write_extent(struct checker *checker, const struct field *field,
                         const struct item *item)
{
    struct extent extent;
    if (!read_extent(item->text, &extent)) {
        return checker_refuse(checker, item->place,
                              "write cells (8), a part (30%), shares (2fr) or fit",
                              "'%s' is not a %s", item->text, field->key);
    }
    buffer_printf(&checker->plain, "{kind: %d, amount: %.12f}", extent.kind, extent.amount);
    return true;
}

/* Text that is safe to draw. Line ends stay only where `keeps_lines`, and never at the end. */
static const char *safe_text(const struct checker *checker, const char *text, bool keeps_lines)
{
    struct buffer safe = {0};
    while (text[strspn(text, "\n")] != '\0') {
        const size_t length = strcspn(text, "\n");
        safe.length +=
            text_copy_bytes((char *)buffer_reserve(&safe, length), length + 1, text, length);
        text += length;
        if (text[strspn(text, "\n")] != '\0') {
            buffer_add_byte(&safe, keeps_lines ? '\n' : ' ');
            text++;
        }
    }
    return document_keep(checker->document, buffer_text(&safe));
}

static bool write_text(struct checker *checker, const struct field *field, const struct item *item)
{
    const char *text = safe_text(checker, item->text, false);
    if ((field->flags & FIELD_HOLDS_HASH) != 0 && item->before_hash) {
        return checker_refuse(checker, item->place, "put the whole value in quotes",
                              "YAML takes the # after '%s' for a comment", text);
    }
    if (field->check != NULL && !field->check(text, checker->err)) {
        return document_blame(checker->document, item->place, checker->err);
    }
    buffer_add_byte(&checker->plain, '"');
    for (size_t left = strlen(text), taken = 0; left > 0; left -= taken, text += taken) {
        uint32_t character = 0;
        taken = utf8_decode(text, left, &character);
        buffer_printf(&checker->plain, "\\U%08X", character);
    }
    buffer_add_byte(&checker->plain, '"');
    return true;
}

static void write_compiled(struct checker *checker, struct compiled compiled)
{
    checker->compiled = memory_grow(checker->compiled, &checker->compiled_capacity,
                                    checker->compiled_count + 1, sizeof *checker->compiled);
    checker->compiled[checker->compiled_count++] = compiled;
    buffer_printf(&checker->plain, "%zu", checker->compiled_count);
}

static bool check_scale(const struct checker *checker, const struct field *field,
                        const struct item *item, enum unit unit)
{
    enum unit drawn = UNIT_NONE;
    for (enum unit other = 0; other < UNIT_LIMIT; other++) {
        if ((checker->around.units & (1U << other)) != 0) {
            drawn = other;
            if (units_agree(unit, other)) {
                break;
            }
        }
    }
    double bare = 0;
    enum unit written = UNIT_LIMIT;
    const char *end = unit_scan(item->text, &bare, &written);
    if (drawn == UNIT_RATIO && end != NULL && *end == '\0' && written == UNIT_NONE && bare > 1) {
        error_set(checker->err, "the value is a share, so %g means %g%%", bare, bare * 100);
        error_advise(checker->err, "did you mean %g%%?", bare);
        return document_blame(checker->document, item->place, checker->err);
    }
    return units_agree(unit, drawn) ||
           checker_refuse(checker, item->place,
                          unit == UNIT_RATIO ? "say what it is a share of, as in 90% * heap.max"
                                             : "",
                          "'%s' is %s, but the value is %s", field->key, unit_phrase(unit),
                          unit_phrase(drawn));
}

static bool check_use(struct checker *checker, const struct field *field, const struct item *item,
                      const struct expression_facts *facts)
{
    if ((field->flags & FIELD_INSTANT) != 0 &&
        (facts->shape == EXPRESSION_RATE || facts->shape == EXPRESSION_WINDOWED)) {
        return checker_refuse(checker, item->place, "use a value of the moment, such as alloc.rate",
                              "'%s' cannot use rate, delta or a window", field->key);
    }
    if (facts->is_text &&
        ((field->flags & FIELD_NUMBER) != 0 ||
         ((field->flags & FIELD_MEASURE) != 0 && checker->around.draws_numbers))) {
        return checker_refuse(checker, item->place,
                              "compare it with ==, or show it in a value or text panel",
                              "'%s' is text, and '%s' cannot be", item->text, field->key);
    }
    if ((field->flags & FIELD_CONDITION) != 0 && !facts->is_condition) {
        return checker_refuse(checker, item->place,
                              "compare it with a limit, as in heap.used / heap.max > 90%",
                              "'%s' is not a condition", item->text);
    }
    if ((field->flags & FIELD_MEASURE) != 0) {
        checker->around.units |= 1U << facts->unit;
    }
    return (field->flags & FIELD_ON_SCALE) == 0 || check_scale(checker, field, item, facts->unit);
}

static bool write_expression(struct checker *checker, const struct field *field,
                             const struct item *item)
{
    size_t offset = 0;
    const char *source = safe_text(checker, item->text, false);
    struct expression *expression = expression_compile(
        source, (field->flags & FIELD_IN_ROW) != 0 ? checker->around.table : NULL, &offset,
        checker->err);
    if (expression == NULL) {
        if (item->in_brackets && !item->is_quoted && strchr(source, '(') != NULL &&
            strchr(source, ')') == NULL) {
            error_advise(checker->err,
                         "inside [ ] or { }, put an expression that holds a comma in quotes");
        }
        return blame_within(checker, item, offset);
    }
    write_compiled(checker, (struct compiled){.expression = expression});
    return check_use(checker, field, item, expression_facts(expression));
}

static bool write_template(struct checker *checker, const struct item *item)
{
    size_t offset = 0;
    struct text_template *text =
        template_compile(safe_text(checker, item->text, true), &offset, checker->err);
    if (text == NULL) {
        return blame_within(checker, item, offset);
    }
    write_compiled(checker, (struct compiled){.text = text});
    return true;
}

bool checker_write_scalar(struct checker *checker, const struct field *field,
                          const struct item *item)
{
    size_t choice = 0;
    if (strlen(item->text) > MAX_TEXT_BYTES) {
        return checker_refuse(checker, item->place, "", "'%s' is longer than %d bytes", field->key,
                              MAX_TEXT_BYTES);
    }
    switch (field->kind) {
    case FIELD_EXPRESSION:
        return write_expression(checker, field, item);
    case FIELD_TEMPLATE:
        return write_template(checker, item);
    case FIELD_SWITCH:
        return write_switch(checker, field, item);
    case FIELD_INTEGER:
        return write_integer(checker, field, item);
    case FIELD_DURATION:
    case FIELD_SIZE:
        return write_quantity(checker, field, item);
    case FIELD_EXTENT:
        return write_extent(checker, field, item);
    case FIELD_CHOICE:
        if (!checker_read_choice(checker, field, item, &choice)) {
            return false;
        }
        buffer_printf(&checker->plain, "%zu", choice);
        return true;
    default:
        return write_text(checker, field, item);
    }
}
