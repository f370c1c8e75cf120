#include "support/testing.h"

#include "base/buffer.h"
#include "base/file.h"
#include "support/child.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <zlib.h>

static void **kept;
static size_t kept_count;
static size_t kept_capacity;
static char scratch_folder[] = "/tmp/heaptop-test-XXXXXX";
static pid_t scratch_owner;

/* Reachable from here, a block is no leak. */
static void *keep(void *block)
{
    kept = memory_grow(kept, &kept_capacity, kept_count + 1, sizeof *kept);
    kept[kept_count++] = block;
    return block;
}

double setting_or(const char *variable, double usual)
{
    const char *text = getenv(variable);
    char *end = NULL;
    const double number = text != NULL ? strtod(text, &end) : usual;
    if (text != NULL && (end == text || *end != '\0' || !(number >= 0))) {
        fail_with("%s must be a number, 0 or more", variable);
    }
    return number;
}

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _fail(file, line);
    abort();
}

void assert_near_at(double actual, double expected, double tolerance, const char *what,
                    const char *file, int line)
{
    if (!(fabs(actual - expected) <= tolerance)) {
        fail_at(file, line, "%s is %.17g, not %.17g within %g", what, actual, expected, tolerance);
    }
}

void assert_contains_at(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if (text == NULL || (strstr(text, part) != NULL) != wanted) {
        fail_at(file, line, "'%s' is %s:\n%s", part, wanted ? "missing from" : "unexpected in",
                text != NULL ? text : "(null)");
    }
}

void testing_begin(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    cmocka_set_test_filter(getenv("TEST_FILTER"));
}

char *textf(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    require(length >= 0);
    return keep(text);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    return remove(path);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner) {
        nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    }
}

const char *scratch_path(const char *name)
{
    if (scratch_owner == 0) {
        require(mkdtemp(scratch_folder) != NULL && chmod(scratch_folder, 01777) == 0);
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return textf("%s/%s", scratch_folder, name);
}

const char *scratch_file(const char *name, const void *bytes, size_t length)
{
    const char *path = scratch_path(name);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    require(fd >= 0 && file_write_all(fd, bytes, length));
    file_close(&fd);
    return path;
}

const char *scratch_text(const char *name, const char *text)
{
    return scratch_file(name, text, strlen(text));
}

char *read_file(const char *path, size_t *length)
{
    enum { STEP = 65536 };
    gzFile file = gzopen(path, "rbe");
    if (file == NULL) {
        fail_with("cannot open %s", path);
    }
    struct buffer contents = {0};
    for (int count = 0; (count = gzread(file, buffer_reserve(&contents, STEP), STEP)) > 0;) {
        contents.length += (size_t)count;
    }
    gzclose(file);
    if (length != NULL) {
        *length = contents.length;
    }
    return keep(buffer_text(&contents));
}

void skip_without(const char *what)
{
    if (getenv("CI") != NULL) {
        fail_with("this test needs %s", what);
    }
    printf("needs %s\n", what);
    skip();
    abort();
}

const char *need_program(const char *program)
{
    if (run_shell(textf("test -x \"$(command -v '%s')\"", program)).status != 0) {
        skip_without(program);
    }
    return program;
}

void need_memory_reads(void)
{
    if (process_vm_readv(getpid(), NULL, 0, NULL, 0, 0) < 0 && errno == ENOSYS) {
        skip_without("process_vm_readv");
    }
}

uint64_t random_next(uint64_t *seed)
{
    uint64_t value = *seed += 0x9E3779B97F4A7C15; /* SplitMix64 */
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 27) * 0x94D049BB133111EB;
    return value ^ value >> 31;
}

size_t random_below(uint64_t *seed, size_t limit)
{
    return (size_t)(random_next(seed) % limit);
}

void random_damage(uint64_t *seed, uint8_t *bytes, size_t length)
{
    static const uint8_t extremes[] = {0x00, 0x01, 0x7F, 0x80, 0xFF};
    for (size_t count = 1 + random_below(seed, 6); count > 0 && length > 0; count--) {
        const uint8_t value = random_below(seed, 2) == 0
                                  ? extremes[random_below(seed, COUNT_OF(extremes))]
                                  : (uint8_t)random_next(seed);
        bytes[random_below(seed, length)] = value;
    }
}
