#include "source/jvm/options/jvm_options.h"

#include "base/memory.h"
#include "source/secrets.h"

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define IDENTIFIER CAPITALS "abcdefghijklmnopqrstuvwxyz_" DIGITS

/* These lists are of words between blanks. One that ends in * stands for all that start so. */

static const char bare_options[] =
    "-ea -da -esa -dsa -enableassertions -disableassertions -enablesystemassertions "
    "-disablesystemassertions -server -client -verbose -Xint -Xcomp -Xmixed -Xbatch -Xrs "
    "-Xnoclassgc -Xdebug -Xnoagent -Xfuture -Xincgc -Xconcgc -Xlog -Xverify --enable-preview";

static const char harmless_text_flags[] =
    "ShenandoahGCMode ShenandoahGCHeuristics NativeMemoryTracking CompilationMode AOTMode";

static const char harmless_properties[] =
    "file.encoding sun.jnu.encoding stdout.encoding stderr.encoding user.language user.country "
    "user.timezone sun.java.launcher jdk.module.main sun.rmi.dgc.* jdk.nio.maxCachedBufferSize "
    "jdk.virtualThreadScheduler.* java.util.concurrent.ForkJoinPool.common.parallelism "
    "io.netty.maxDirectMemory io.netty.allocator.* io.netty.leakDetection.level";

static bool is_listed(struct string_view word, const char *list)
{
    while (*list != '\0') {
        const size_t length = strcspn(list, " ");
        const bool is_prefix = list[length - 1] == '*';
        const size_t compared = length - is_prefix;
        if ((is_prefix ? word.length >= compared : word.length == compared) &&
            memcmp(word.at, list, compared) == 0) {
            return true;
        }
        list += length + (list[length] == ' ');
    }
    return false;
}

static struct string_view take_bytes(struct string_view *rest, size_t count)
{
    const struct string_view taken = {rest->at, count};
    string_view_skip(rest, count);
    return taken;
}

static struct string_view take_all_of(struct string_view *rest, const char *characters)
{
    size_t count = 0;
    while (count < rest->length && strchr(characters, rest->at[count]) != NULL) {
        count++;
    }
    return take_bytes(rest, count);
}

static struct string_view take_until(struct string_view *rest, char end)
{
    const char *found = memchr(rest->at, end, rest->length);
    return take_bytes(rest, found != NULL ? (size_t)(found - rest->at) : rest->length);
}

static void add_quoted(struct buffer *options, const char *option)
{
    const size_t name = strcspn(option, "= ");
    const char *value = option[name] == '=' ? option + name + 1 : "";
    /* Quotes in -Xlog are the JVM's own. */
    if ((strstr(value, " -") == NULL && value[0] != '"') || text_starts_with(option, "-Xlog")) {
        buffer_add_text(options, option);
        return;
    }
    buffer_add(options, option, name);
    buffer_add_text(options, "=\"");
    for (; *value != '\0'; value++) {
        buffer_add_text(options, *value == '"' || *value == '\\' ? "\\" : "");
        buffer_add_byte(options, (uint8_t)*value);
    }
    buffer_add_byte(options, '"');
}

void jvm_options_add(struct buffer *options, const char *option)
{
    buffer_add_text(options, options->length > 0 ? " " : "");
    add_quoted(options, option);
}

void jvm_options_quote(const char *options, const char *option, struct buffer *out)
{
    const char *dash = strstr(option, " -");
    const size_t head = dash != NULL ? (size_t)(dash - option) + strlen(" -") : 0;
    const char *found = NULL;
    while (head > 0 && (found = memmem(options, strlen(options), option, head)) != NULL) {
        /* The text may be cut short in the middle of it. */
        size_t length = head;
        while (option[length] != '\0' && found[length] == option[length]) {
            length++;
        }
        const bool ends_cut = text_equals(found + length, OPTIONS_CUT_MARK);
        buffer_add(out, options, (size_t)(found - options));
        add_quoted(out, option);
        options = found + length - (ends_cut && found[length - 1] == ' ');
    }
    buffer_add_text(out, options);
}

/* Where the quoted value of the option that starts here ends; 0 when it has none. */
static size_t end_of_quotes(struct string_view rest)
{
    size_t at = 0;
    while (at < rest.length && rest.at[at] != '=' && rest.at[at] != ' ') {
        at++;
    }
    if (at + 1 >= rest.length || rest.at[at] != '=' || rest.at[at + 1] != '"') {
        return 0;
    }
    for (at += 2; at < rest.length; at += rest.at[at] == '\\' ? 2 : 1) {
        if (rest.at[at] == '"') {
            return at;
        }
    }
    return 0;
}

struct string_view jvm_options_take(struct string_view *rest)
{
    size_t end = end_of_quotes(*rest);
    for (; end < rest->length; end++) {
        const struct string_view next = {rest->at + end, rest->length - end};
        if (next.at[0] == ' ' && (string_view_starts_with(next, " -") ||
                                  string_view_starts_with(next, " " SECRET_MASK) ||
                                  string_view_equals(next, " " OPTIONS_CUT_MARK))) {
            break;
        }
    }
    struct string_view option = take_bytes(rest, end);
    string_view_take(rest, " ");
    string_view_trim_end(&option);
    return option;
}

bool jvm_options_are_cut(const char *options)
{
    return text_ends_with(options, " " OPTIONS_CUT_MARK) || text_equals(options, OPTIONS_CUT_MARK);
}

void jvm_options_publish(struct frame *frame, const char *metric, const char *words, bool is_cut,
                         const char *why)
{
    if (words == NULL || (!is_cut && strnlen(words, TEXT_MAX_SIZE) < TEXT_MAX_SIZE)) {
        frame_set_text(frame, metric, words);
        return;
    }
    char kept[TEXT_MAX_SIZE];
    const size_t room = sizeof kept - sizeof OPTIONS_CUT_MARK;
    /* Whole options, so that no value is left without its closing quote. */
    size_t length = 0;
    for (struct string_view rest = string_view_of(words); rest.length > 0;) {
        jvm_options_take(&rest);
        if (rest.length == 0 || (size_t)(rest.at - words) > room) {
            break;
        }
        length = (size_t)(rest.at - words);
    }
    const char *blank = memrchr(words, ' ', strnlen(words, room));
    if (words[0] != '-' && blank != NULL) {
        length = (size_t)(blank + 1 - words);
    }
    memcpy(kept, words, length);
    memcpy(kept + length, OPTIONS_CUT_MARK, sizeof OPTIONS_CUT_MARK);
    scalar_qualify(frame_set_text(frame, metric, kept), QUALITY_LOWER_BOUND, why);
}

static void add(struct buffer *out, struct string_view piece)
{
    buffer_add(out, piece.at, piece.length);
}

static void add_if(struct buffer *out, struct string_view value, bool is_harmless)
{
    add(out, is_harmless ? value : string_view_of(SECRET_MASK));
}

static bool is_made_of(struct string_view text, const char *characters)
{
    take_all_of(&text, characters);
    return text.length == 0;
}

static bool is_boolean(struct string_view value)
{
    return is_listed(value, "true false");
}

/* As in 50, -1, 0.25, 1e+06, 0x800000 and 512m. */
static bool is_number(struct string_view value)
{
    string_view_take(&value, "-");
    const bool is_hex = string_view_take(&value, "0x");
    if (take_all_of(&value, is_hex ? DIGITS "abcdefABCDEF" : DIGITS ".").length == 0) {
        return false;
    }
    if (string_view_take(&value, "e+") || string_view_take(&value, "e-")) {
        take_all_of(&value, DIGITS);
    }
    return value.length <= 1 && is_made_of(value, "kKmMgGtT");
}

static bool is_plain_path(struct string_view path)
{
    return secrets_plain_path(path.at, path.length) == path.length;
}

/* False when it masked any of it. */
static bool add_path(struct buffer *out, struct string_view path)
{
    const size_t plain = secrets_plain_path(path.at, path.length);
    buffer_add(out, path.at, plain);
    buffer_add_text(out, plain < path.length ? SECRET_MASK : "");
    return plain == path.length;
}

static bool is_harmless_flag(struct string_view name, struct string_view value)
{
    if (is_listed(name, harmless_text_flags)) {
        return is_made_of(value, IDENTIFIER "-");
    }
    return value.length == 0 || (!is_listed(name, "OnError OnOutOfMemoryError") &&
                                 (is_number(value) || is_boolean(value)));
}

void jvm_options_mask_flag(const char *name, const char *value, struct buffer *out)
{
    add_if(out, string_view_of(value),
           is_harmless_flag(string_view_of(name), string_view_of(value)));
}

/* Each of these appends what follows an option's prefix. False when it is no such option. */

static bool add_size(struct string_view rest, struct buffer *out)
{
    add(out, rest);
    return is_number(rest);
}

static bool add_words(struct string_view rest, struct buffer *out)
{
    add_if(out, rest, is_made_of(rest, IDENTIFIER ".,=/-"));
    return true;
}

static bool add_mask(struct string_view rest, struct buffer *out)
{
    add_if(out, rest, false);
    return true;
}

static bool add_log_file(struct string_view rest, struct buffer *out)
{
    add_path(out, rest);
    return true;
}

/* An agent's own options follow its name, and often hold a licence key. */
static bool add_agent(struct string_view rest, struct buffer *out)
{
    if (add_path(out, take_until(&rest, '=')) && rest.length > 0) {
        buffer_add_text(out, "=" SECRET_MASK);
    }
    return true;
}

static bool add_flag(struct string_view rest, struct buffer *out)
{
    const struct string_view sign = take_all_of(&rest, "+-");
    const struct string_view name = take_all_of(&rest, IDENTIFIER);
    add(out, sign);
    add(out, name);
    if (sign.length == 0 && string_view_take(&rest, "=")) {
        buffer_add_byte(out, '=');
        add_if(out, rest, is_harmless_flag(name, rest));
    } else if (sign.length != 1 || rest.length > 0) {
        return false;
    }
    return name.length > 0 && strchr(CAPITALS, name.at[0]) != NULL;
}

static bool add_property(struct string_view rest, struct buffer *out)
{
    const struct string_view name = take_until(&rest, '=');
    add(out, name);
    if (string_view_take(&rest, "=")) {
        buffer_add_byte(out, '=');
        add_if(out, rest,
               is_boolean(rest) || (is_listed(name, harmless_properties) && is_plain_path(rest)));
    }
    return name.length > 0 && secrets_plain_name(name.at, name.length) == name.length;
}

/* SELECTIONS:OUTPUT:DECORATORS:OPTIONS, of which only the output is free text. */
static bool add_xlog(struct string_view rest, struct buffer *out)
{
    add(out, take_all_of(&rest, IDENTIFIER "+*=,"));
    if (!string_view_take(&rest, ":")) {
        return rest.length == 0;
    }
    buffer_add_text(out, string_view_take(&rest, "file=") ? ":file=" : ":");
    const bool is_quoted = string_view_take(&rest, "\"");
    const struct string_view path = take_until(&rest, is_quoted ? '"' : ':');
    const bool is_closed = is_quoted && string_view_take(&rest, "\"");
    buffer_add_text(out, is_closed && is_plain_path(path) ? "\"" : "");
    if (add_path(out, path)) {
        buffer_add_text(out, is_closed ? "\"" : "");
        const bool is_harmless = is_made_of(rest, IDENTIFIER ":=,");
        add(out, is_harmless ? rest : string_view_of(":" SECRET_MASK));
    }
    return true;
}

static const struct form {
    const char *prefix;
    bool (*add_rest)(struct string_view rest, struct buffer *out);
} forms[] = {
    {"-XX:", add_flag},
    {"-D", add_property},
    {"-Xmx", add_size},
    {"-Xms", add_size},
    {"-Xmn", add_size},
    {"-Xss", add_size},
    {"-Xmaxf", add_size},
    {"-Xminf", add_size},
    {"-Xlog:", add_xlog},
    {"-Xloggc:", add_log_file},
    {"-Xshare:", add_words},
    {"-Xverify:", add_words},
    {"-Xcheck:", add_words},
    {"-verbose:", add_words},
    {"-ea:", add_words},
    {"-da:", add_words},
    {"--add-opens=", add_words},
    {"--add-exports=", add_words},
    {"--add-reads=", add_words},
    {"--add-modules=", add_words},
    {"--limit-modules=", add_words},
    {"--enable-native-access=", add_words},
    {"--illegal-access=", add_words},
    {"--illegal-native-access=", add_words},
    {"--sun-misc-unsafe-memory-access=", add_words},
    {"--finalization=", add_words},
    {"-javaagent:", add_agent},
    {"-agentlib:", add_agent},
    {"-agentpath:", add_agent},
    {"-Xrunjdwp:", add_mask},
    {"-Xbootclasspath/a:", add_mask},
    {"-Xbootclasspath/p:", add_mask},
    {"--module-path=", add_mask},
    {"--upgrade-module-path=", add_mask},
    {"--patch-module=", add_mask},
};

/* False, with some of it appended, when `word` is no option of the JVM. */
static bool add_known(struct string_view word, bool follows_mask, struct buffer *out)
{
    if (is_listed(word, bare_options)) {
        add(out, word);
        return true;
    }
    /* With neither a value nor a dot, this is more likely the rest of the masked value. */
    if (follows_mask && string_view_starts_with(word, "-D") &&
        strcspn(word.at, "=.") >= word.length) {
        return false;
    }
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
        if (string_view_take(&word, form->prefix)) {
            buffer_add_text(out, form->prefix);
            return form->add_rest(word, out);
        }
    }
    return false;
}

static bool ends_masked(const struct buffer *out, size_t start)
{
    return out->length > start &&
           string_view_ends_with(
               (struct string_view){(const char *)out->bytes + start, out->length - start},
               SECRET_MASK);
}

/* One mask stands for all that follows it, so that not even the number of words shows. */
void jvm_options_mask(const char *options, struct buffer *out)
{
    const size_t start = out->length;
    for (struct string_view rest = string_view_of(options); rest.length > 0;) {
        struct string_view option = jvm_options_take(&rest);
        const size_t before = out->length;
        const bool follows_mask = ends_masked(out, start);
        buffer_add_text(out, before > start ? " " : "");
        if (rest.length == 0 && string_view_equals(option, OPTIONS_CUT_MARK)) {
            add(out, option);
            break;
        }
        const bool is_known = add_known(take_until(&option, ' '), follows_mask, out);
        out->length = is_known ? out->length : before;
        if ((!is_known || option.length > 0) && !ends_masked(out, start)) {
            buffer_add_text(out, out->length > start ? " " SECRET_MASK : SECRET_MASK);
        }
    }
}

const char *jvm_options_split(char *option, const char **value)
{
    static const char *const sizes[] = {"-Xmx", "-Xms", "-Xmn", "-Xss"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if ((*value = text_after(option, sizes[i])) != NULL) {
            return sizes[i];
        }
    }
    const bool is_flag = text_starts_with(option, "-XX:");
    char *name = is_flag ? option + strlen("-XX:") : option;
    char *equals = is_flag || text_starts_with(option, "-D") ? strchr(name, '=') : NULL;
    if (is_flag && (name[0] == '+' || name[0] == '-')) {
        *value = name[0] == '+' ? "true" : "false";
        return name + 1;
    }
    *value = equals != NULL ? equals + 1 : "given";
    if (equals != NULL) {
        *equals = '\0';
    }
    return name;
}
