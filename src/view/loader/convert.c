#include "view/loader/convert.h"

#include "view/expression/dimensions.h"
#include "view/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_CELLS = 10000 };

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

static bool convert_integer(struct checker *checker, const struct field *field,
                            const struct item *item, int32_t *member)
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
    *member = (int32_t)number;
    return true;
}

static bool convert_quantity(struct checker *checker, const struct field *field,
                             const struct item *item, double *member)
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
    *member = number;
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

static bool convert_extent(struct checker *checker, const struct field *field,
                           const struct item *item, struct extent *member)
{
    return read_extent(item->text, member) ||
           checker_refuse(checker, item->place,
                          "write cells (8), a part (30%), shares (2fr) or fit", "'%s' is not a %s",
                          item->text, field->key);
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
                          "'%s' is %s, but the value is %s", field->key, dimensions_phrase(unit),
                          dimensions_phrase(drawn));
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

static bool convert_expression(struct checker *checker, const struct field *field,
                               const struct item *item, struct expression **member)
{
    size_t offset = 0;
    const char *source = item->text;
    *member = expression_compile(source,
                                 (field->flags & FIELD_IN_ROW) != 0 ? checker->around.table : NULL,
                                 &offset, checker->err);
    if (*member == NULL) {
        if (item->in_brackets && !item->is_quoted && strchr(source, '(') != NULL &&
            strchr(source, ')') == NULL) {
            error_advise(checker->err,
                         "inside [ ] or { }, put an expression that holds a comma in quotes");
        }
        return blame_within(checker, item, offset);
    }
    return check_use(checker, field, item, expression_facts(*member));
}

static bool convert_text(struct checker *checker, const struct field *field, char *record,
                         struct item item)
{
    void *member = record + field->offset;
    item.text = *(char **)(void *)(record + field->written);
    size_t offset = 0;
    switch (field->kind) {
    case FIELD_EXPRESSION:
        return convert_expression(checker, field, &item, member);
    case FIELD_TEMPLATE:
        *(struct text_template **)member = template_compile(item.text, &offset, checker->err);
        return *(struct text_template **)member != NULL || blame_within(checker, &item, offset);
    case FIELD_INTEGER:
        return convert_integer(checker, field, &item, member);
    case FIELD_EXTENT:
        return convert_extent(checker, field, &item, member);
    default:
        return convert_quantity(checker, field, &item, member);
    }
}

static bool convert_field(struct checker *checker, const struct field *field, char *record,
                          const struct item *item)
{
    void *member = record + field->offset;
    if (item == NULL || item->field != field) {
        if (field->kind == FIELD_DURATION || field->kind == FIELD_SIZE) {
            *(double *)member = NAN;
        } else if (field->unset != 0) {
            *(int32_t *)member = field->unset;
        }
        return true;
    }
    if (field->kind != FIELD_RECORD) {
        return field->kind < FIELD_EXPRESSION || convert_text(checker, field, record, *item);
    }
    char *entry = *(char **)member;
    for (item = item->first; item != NULL;
         item = item->next, entry += field->shape->value.data_size) {
        if (!convert_record(checker, field->shape, entry, item)) {
            return false;
        }
    }
    return true;
}

bool convert_record(struct checker *checker, const struct shape *shape, void *record,
                    const struct item *mapping)
{
    const struct surroundings outside = checker->around;
    if (shape->enter != NULL) {
        shape->enter(checker, record);
    }
    bool good = true;
    for (size_t row = 0; good && shape_field(shape, row) != NULL; row++) {
        const struct field *field = shape_field(shape, row);
        good = (field->flags & FIELD_SHORT) != 0 ||
               convert_field(checker, field, record, item_find(mapping, field->key));
    }
    checker->around.table = outside.table;
    checker->around.units |= outside.units;
    return good;
}

void convert_undo(const struct shape *shape, void *record)
{
    for (const cyaml_schema_field_t *row = shape->value.mapping.fields; row->key != NULL; row++) {
        const struct field *field = (const void *)row->key;
        void *member = (char *)record + field->offset;
        if (row->value.type == CYAML_IGNORE) {
            continue;
        }
        if (field->kind == FIELD_EXPRESSION) {
            expression_free(*(struct expression **)member);
        } else if (field->kind == FIELD_TEMPLATE) {
            template_free(*(struct text_template **)member);
        } else if (field->kind == FIELD_RECORD) {
            for (size_t i = *(size_t *)(void *)((char *)record + row->count_offset); i-- > 0;) {
                convert_undo(field->shape, *(char **)member + i * row->value.data_size);
            }
        }
    }
}
