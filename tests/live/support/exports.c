#include "live/support/exports.h"

#include "process/process.h"

json_t *json_kept(const char *text)
{
    static json_t *kept;
    json_t *parsed = json_loads(text, JSON_DISABLE_EOF_CHECK, NULL);
    if (parsed == NULL) {
        fail_with("no JSON: %s", text);
    }
    kept = kept != NULL ? kept : json_array();
    json_array_append_new(kept, parsed);
    return parsed;
}

json_t *exported_frame(const char *prefix, const char *options, pid_t pid)
{
    const struct outcome outcome =
        run_shell(textf("%s " HEAPTOP_PROGRAM " export --count 1 %s %d", prefix, options, pid));
    if (outcome.status != 0) {
        fail_with("export ended with %d: %s", outcome.status, outcome.errors);
    }
    return json_kept(outcome.output);
}

double json_number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : (double)NAN;
}

double exported_number(const json_t *frame, const char *metric)
{
    return json_number_at(json_object_get(frame, "metrics"), metric);
}

double exported_area(const json_t *frame, const char *area, const char *column)
{
    const json_t *rows = json_object_get(json_object_get(frame, "tables"), "resident");
    double sum = NAN;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (area == NULL || strcmp(json_string_value(json_object_get(row, "area")), area) == 0) {
            sum = (isnan(sum) ? 0 : sum) + json_number_at(row, column);
        }
    }
    return sum;
}

const char *exported_quality(const json_t *frame, const char *name)
{
    const char *text = json_string_value(json_object_get(json_object_get(frame, "quality"), name));
    return text != NULL ? text : "exact";
}

double kernel_bytes(pid_t pid, const char *file, const char *key)
{
    const char *value = process_status_field(read_file(textf("/proc/%d/%s", pid, file), NULL), key);
    require(value != NULL);
    return strtod(value, NULL) * 1024;
}

double kernel_bytes_read(void)
{
    return strtod(process_status_field(read_file("/proc/self/io", NULL), "rchar"), NULL);
}

double kernel_rss_once(pid_t pid)
{
    FILE *smaps = fopen(textf("/proc/%d/smaps", pid), "re");
    require(smaps != NULL);
    const char *key = "Rss:";
    double kib = 0;
    for (char line[8192]; fgets(line, sizeof line, smaps) != NULL;) {
        if (line[0] < 'A' || line[0] > 'Z') {
            key = strstr(line, "memfd:java_heap") != NULL ? "Pss:" : "Rss:";
        } else if (strncmp(line, key, strlen(key)) == 0) {
            kib += strtod(line + strlen(key), NULL);
        }
    }
    fclose(smaps);
    return kib * KIB;
}
