/*
 * mapper WORD MIB: writes to that much anonymous memory, prints READY and waits.
 *
 * plain   nothing more
 * closed  then takes all access to it away
 * zeros   also reads as much, which the page of zeros serves
 * forked  then shares it with a child
 * vast    the memory lies in 4 TiB that may be written, beside 2 TiB of a file and 32 TiB reserved
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TIB ((size_t)1 << 40)

enum { ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

static void need(bool condition)
{
    if (!condition) {
        perror("mapper");
        exit(EXIT_FAILURE);
    }
}

static char *map(size_t size, int access, int flags, int fd)
{
    char *start = mmap(NULL, size, access, flags, fd, 0);
    need(start != MAP_FAILED);
    return start;
}

static void read_pages(const volatile char *start, size_t size)
{
    for (size_t at = 0; at < size; at += 4096) {
        (void)start[at];
    }
}

int main(int count, char **words)
{
    need(count == 3);
    const size_t size = strtoul(words[2], NULL, 10) << 20;
    const bool is_vast = strcmp(words[1], "vast") == 0;
    char *memory = map(is_vast ? 4 * TIB : 2 * size, PROT_READ | PROT_WRITE, ANONYMOUS, -1);
    memset(is_vast ? memory + TIB / 3 : memory, 1, size);
    if (is_vast) {
        const int file = memfd_create("data", 0);
        need(ftruncate(file, 2 * TIB) == 0);
        read_pages(map(2 * TIB, PROT_READ, MAP_SHARED, file) + TIB / 3, size / 2);
        map(32 * TIB, PROT_NONE, ANONYMOUS, -1);
    } else if (strcmp(words[1], "closed") == 0) {
        need(mprotect(memory, size, PROT_NONE) == 0);
    } else if (strcmp(words[1], "zeros") == 0) {
        read_pages(memory + size, size);
    } else if (strcmp(words[1], "forked") == 0 && fork() == 0) {
        return pause();
    }
    puts("READY");
    fflush(stdout);
    return pause();
}
