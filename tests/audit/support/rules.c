#include "audit/support/rules.h"

#include "base/text.h"
#include "base/units.h"
#include "support/testing.h"

enum { MOST_CELLS = 5 };

static char *trimmed(char *text)
{
    text += strspn(text, " ");
    for (char *end = text + strlen(text); end > text && end[-1] == ' ';) {
        *--end = '\0';
    }
    return text;
}

/* The next name between backticks, or NULL. */
static const char *take_quoted(const char **text)
{
    const char *open = strchr(*text, '`');
    const char *close = open != NULL ? strchr(open + 1, '`') : NULL;
    if (close == NULL) {
        return NULL;
    }
    *text = close + 1;
    return textf("%.*s", (int)(close - open - 1), open + 1);
}

/* "2 MiB", as the page writes it. */
static double quantity(const char *text, enum unit *unit)
{
    char *packed = textf("%s", text);
    char *blank = strchr(packed, ' ');
    if (blank != NULL) {
        memmove(blank, blank + 1, strlen(blank));
    }
    double number = 0;
    const char *end = unit_scan(packed, &number, unit);
    if (end == NULL || (*end != '\0' && !text_equals(end, " a pause"))) {
        fail_with("docs/accuracy.md: '%s' is no quantity", text);
    }
    return number;
}

/* Terms such as "5%", "0.1 ms a pause" and "up to `heap.used`", between plus signs or commas. */
static struct tolerance parse_tolerance(char *text)
{
    struct tolerance tolerance = {.stated = text[0] != '\0'};
    for (char *part; tolerance.stated && (part = strsep(&text, "+,")) != NULL;) {
        const char *term = trimmed(part);
        enum unit unit = UNIT_NONE;
        if (text_starts_with(term, "up to ")) {
            tolerance.up_to = take_quoted(&term);
        } else if (text_equals(term, "also as a lower bound")) {
            tolerance.for_lower_bounds = true;
        } else if (text_ends_with(term, " a pause")) {
            tolerance.per_pause = quantity(term, &unit);
        } else if (text_ends_with(term, "%")) {
            tolerance.share = quantity(term, &unit);
        } else {
            tolerance.amount = quantity(term, &unit);
        }
    }
    return tolerance;
}

static struct rule parse_row(char **cells, size_t count)
{
    struct rule rule = {.kind = RULE_NO_WITNESS, .witness = cells[1]};
    enum unit unit = UNIT_NONE;
    if (count == 5) {
        rule.kind = RULE_AUDITED;
        rule.exact = parse_tolerance(cells[2]);
        rule.estimate = parse_tolerance(cells[3]);
        rule.age = cells[4][0] != '\0' ? quantity(cells[4], &unit) : 0;
        rule.between_collections = strstr(rule.witness, "between collections") != NULL;
        const char *stale = strstr(rule.witness, "when stale, up to");
        rule.stale_up_to = stale != NULL ? take_quoted(&stale) : NULL;
        rule.summed = strstr(rule.witness, "summed") != NULL;
    } else if (count == 4) {
        const char *test = cells[3];
        rule.kind = RULE_OTHER_TEST;
        rule.exact.stated = cells[2][0] != '\0';
        rule.test = take_quoted(&test);
        rule.only_with_set_up = strstr(rule.witness, "only with") != NULL;
    }
    return rule;
}

const struct rules *rules_load(void)
{
    static struct rules rules;
    char *page = rules.count == 0 ? read_file(SOURCE_ROOT "/docs/accuracy.md", NULL) : NULL;
    for (char *line; (line = strsep(&page, "\n")) != NULL;) {
        if (!text_starts_with(line, "| `")) {
            continue;
        }
        char *cells[MOST_CELLS] = {0};
        size_t count = 0;
        for (line++; count < MOST_CELLS && strchr(line, '|') != NULL;) {
            cells[count++] = trimmed(strsep(&line, "|"));
        }
        require(count >= 2);
        struct rule rule = parse_row(cells, count);
        for (const char *names = cells[0]; (rule.name = take_quoted(&names)) != NULL;) {
            require(rules.count < COUNT_OF(rules.items));
            rules.items[rules.count++] = rule;
        }
    }
    return &rules;
}

const struct rule *rule_for(const char *name)
{
    const struct rules *rules = rules_load();
    for (size_t i = 0; i < rules->count; i++) {
        if (text_equals(rules->items[i].name, name)) {
            return &rules->items[i];
        }
    }
    return NULL;
}
