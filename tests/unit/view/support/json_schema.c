#include "json_schema.h"

#include "support/testing.h"

#include <jansson.h>

#define NUMBER "([0-9]+\\.?[0-9]*|\\.[0-9]+)"

static json_t *refer_to(json_t *definitions, const struct shape *shape);

static json_t *reference(const char *name)
{
    return json_pack("{ss}", "$ref", textf("#/definitions/%s", name));
}

/* Long lists, such as the roles, are written once. */
static json_t *of_choice(json_t *definitions, const struct field *field)
{
    json_t *words = json_array();
    for (size_t i = 0; field_choice(field, i) != NULL; i++) {
        json_array_append_new(words, json_string(field_choice(field, i)));
    }
    if (field->choices == NULL) {
        return json_pack("{so}", "enum", words);
    }
    json_object_set_new(definitions, textf("%s-choice", field->key),
                        json_pack("{so}", "enum", words));
    return reference(textf("%s-choice", field->key));
}

static json_t *of_value(json_t *definitions, const struct field *field)
{
    switch (field->kind) {
    case FIELD_RECORD:
        return refer_to(definitions, field->shape);
    case FIELD_CHOICE:
        return of_choice(definitions, field);
    case FIELD_SWITCH:
        return reference("switch");
    case FIELD_DURATION:
        return reference("duration");
    case FIELD_SIZE:
        return reference("size");
    case FIELD_EXTENT:
        return reference("extent");
    case FIELD_INTEGER:
        return json_pack("{sssisi}", "type", "integer", "minimum", (int)field->least, "maximum",
                         (int)field->most);
    default:
        return reference("text");
    }
}

static json_t *of_field(json_t *definitions, const struct field *field)
{
    if ((field->flags & FIELD_NAMED) != 0) {
        return json_pack("{s[ss]soso}", "type", "object", "null", "propertyNames",
                         of_value(definitions, shape_field(field->shape, 0)),
                         "additionalProperties",
                         of_field(definitions, shape_field(field->shape, 1)));
    }
    json_t *one = of_value(definitions, field);
    if ((field->flags & FIELD_LIST) == 0) {
        return one;
    }
    json_t *list = json_pack("{sOsi}", "items", one, "minItems", (int)field->least);
    if (field->most > 0) {
        json_object_set_new(list, "maxItems", json_pack("i", (int)field->most));
    }
    return json_pack("{s{so}soso}", "if", "type",
                     field->least > 0 ? json_string("array") : json_pack("[ss]", "array", "null"),
                     "then", list, "else", one);
}

/* A field that several variants share is defined once. */
static json_t *of_record(json_t *definitions, const struct shape *shape, size_t variant)
{
    json_t *properties = json_object();
    json_t *required = json_array();
    for (size_t row = 0; shape_field(shape, row) != NULL; row++) {
        const struct field *field = shape_field(shape, row);
        if (!field_applies(field, variant)) {
            continue;
        }
        json_t *property = of_field(definitions, field);
        if (json_object_get(property, "$ref") != NULL) {
            property = json_pack("{s[o]}", "allOf", property);
        }
        json_object_set_new(property, "description", json_string(field->help));
        if (shape->has_variants) {
            const char *name = textf("%s-%s", shape->name, field->key);
            const json_t *known = json_object_get(definitions, name);
            name = known == NULL || json_equal(known, property)
                       ? name
                       : textf("%s-%s", field_choice(shape_field(shape, 0), variant), field->key);
            json_object_set_new(definitions, name, property);
            property = reference(name);
        }
        json_object_set_new(properties, field->key, property);
        if ((field->flags & FIELD_REQUIRED) != 0) {
            json_array_append_new(required, json_string(field->key));
        }
    }
    json_t *type = shape->short_key != NULL
                       ? json_pack("[ssss]", "object", "string", "number", "boolean")
                       : json_string("object");
    return json_pack("{sosososb}", "type", type, "properties", properties, "required", required,
                     "additionalProperties", false);
}

/* A list of records tells the variant by itself, as `rows` does. */
static json_t *of_variants(json_t *definitions, const struct shape *shape)
{
    const struct field *chooser = shape_field(shape, 0);
    json_t *cases = json_array();
    json_t *deciders = json_pack("[{s[s]}]", "required", chooser->key);
    for (size_t variant = 0; field_choice(chooser, variant) != NULL; variant++) {
        json_t *test = json_pack("{s{s{ss}}s[s]}", "properties", chooser->key, "const",
                                 field_choice(chooser, variant), "required", chooser->key);
        for (size_t row = 0; shape_field(shape, row) != NULL; row++) {
            const struct field *field = shape_field(shape, row);
            if (field->shape == shape && field_applies(field, variant)) {
                json_array_append_new(deciders, json_pack("{s[s]}", "required", field->key));
                test = json_pack("{s[o{s[s]}]}", "anyOf", test, "required", field->key);
            }
        }
        json_array_append_new(
            cases, json_pack("{soso}", "if", test, "then", of_record(definitions, shape, variant)));
    }
    return json_pack("{sss{so}soso}", "type", "object", "properties", chooser->key,
                     of_value(definitions, chooser), "anyOf", deciders, "allOf", cases);
}

static json_t *refer_to(json_t *definitions, const struct shape *shape)
{
    if (json_object_get(definitions, shape->name) == NULL) {
        json_object_set_new(definitions, shape->name, json_null());
        json_object_set_new(definitions, shape->name,
                            shape->has_variants ? of_variants(definitions, shape)
                                                : of_record(definitions, shape, 0));
    }
    return reference(shape->name);
}

const char *json_schema_of(const struct shape *shape)
{
    json_t *definitions = json_object();
    json_object_set_new(definitions, "text",
                        json_pack("{s[sss]}", "type", "string", "number", "boolean"));
    json_object_set_new(definitions, "switch",
                        json_pack("{s[bbssss]}", "enum", true, false, "yes", "no", "on", "off"));
    json_object_set_new(definitions, "duration",
                        json_pack("{s[ss]siss}", "type", "string", "integer", "maximum", 0,
                                  "pattern", "^(0|(" NUMBER "(ns|us|ms|s|m|min|h|d))+)$"));
    json_object_set_new(definitions, "size",
                        json_pack("{s[ss]ss}", "type", "string", "integer", "pattern",
                                  "^" NUMBER "([KMGT]i?B|[KMGT]|k?B)?$"));
    json_object_set_new(definitions, "extent",
                        json_pack("{s[ss]siss}", "type", "string", "integer", "minimum", 1,
                                  "pattern", "^(fit|[0-9]+|" NUMBER "(%|fr))$"));
    json_t *schema = json_pack("{ssss}", "$schema", "http://json-schema.org/draft-07/schema#",
                               "title", textf("heaptop %s", shape->name));
    json_t *top = of_record(definitions, shape, 0);
    json_object_update(schema, top);
    json_decref(top);
    json_object_set_new(schema, "patternProperties", json_pack("{sb}", "^x-", true));
    json_object_set_new(schema, "definitions", definitions);
    char *dumped = json_dumps(schema, JSON_INDENT(1));
    const char *text = textf("%s\n", dumped);
    free(dumped);
    json_decref(schema);
    return text;
}
