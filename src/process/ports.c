#include "process/ports.h"

#include "base/key_map.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* A server opens its ports early, so they have low descriptors, which are listed first. */
enum { DESCRIPTORS_TO_SEARCH = 8192, PORTS_TO_SHOW = 3 };
/* The words of a line of net/tcp. */
enum { WORD_ADDRESS = 1, WORD_STATE = 3, WORD_INODE = 9, WORD_LIMIT };
#define LISTENING "0A"

bool ports_hold(const struct ports *ports, unsigned long number)
{
    for (size_t i = 0; i < ports->count; i++) {
        if (ports->numbers[i] == number) {
            return true;
        }
    }
    return false;
}

static void add_in_order(struct ports *ports, uint16_t number)
{
    if (ports_hold(ports, number)) {
        return;
    }
    for (size_t i = 0; i < ports->count; i++) {
        if (number < ports->numbers[i]) {
            const uint16_t higher = ports->numbers[i];
            ports->numbers[i] = number;
            number = higher;
        }
    }
    if (ports->count < PORTS_LIMIT) {
        ports->numbers[ports->count++] = number;
    }
}

static void find_sockets(const struct process *process, struct key_map *inodes)
{
    DIR *listing = file_list_at(process->directory, "fd");
    const char *name = NULL;
    for (int i = 0; i < DESCRIPTORS_TO_SEARCH && (name = file_list_next(&listing)) != NULL; i++) {
        char link[32] = "";
        const char *inode = readlinkat(dirfd(listing), name, link, sizeof link - 1) > 0
                                ? text_after(link, "socket:[")
                                : NULL;
        if (inode != NULL) {
            key_map_set(inodes, strtoull(inode, NULL, 10), 0);
        }
    }
    file_list_close(&listing);
}

/* False for a line that is not of a listening socket. */
static bool take_line(char *line, const struct key_map *inodes, struct ports *ports)
{
    const char *words[WORD_LIMIT];
    char *rest = NULL;
    for (size_t i = 0; i < WORD_LIMIT; i++) {
        if ((words[i] = strtok_r(i == 0 ? line : NULL, " ", &rest)) == NULL) {
            return false;
        }
    }
    const char *colon = strchr(words[WORD_ADDRESS], ':');
    if (colon == NULL || !text_equals(words[WORD_STATE], LISTENING)) {
        return false;
    }
    if (key_map_get(inodes, strtoull(words[WORD_INODE], NULL, 10)) != KEY_MISSING) {
        add_in_order(ports, (uint16_t)strtoul(colon + 1, NULL, 16));
    }
    return true;
}

/* The kernel lists the listening sockets first, which spares us a busy host's connections. */
static void read_table(const struct process *process, const char *name,
                       const struct key_map *inodes, struct ports *ports)
{
    int fd = openat(process->directory, name, O_RDONLY | O_CLOEXEC);
    FILE *table = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (table == NULL) {
        file_close(&fd);
        return;
    }
    char line[256];
    bool goes_on = fgets(line, sizeof line, table) != NULL; /* the heading */
    while (goes_on) {
        goes_on = fgets(line, sizeof line, table) != NULL && take_line(line, inodes, ports);
    }
    fclose(table);
}

struct ports ports_read(const struct process *process)
{
    struct ports ports = {0};
    struct key_map inodes = {0};
    find_sockets(process, &inodes);
    if (inodes.count > 0) {
        read_table(process, "net/tcp", &inodes, &ports);
        read_table(process, "net/tcp6", &inodes, &ports);
    }
    key_map_free(&inodes);
    return ports;
}

struct ports_text ports_format(const struct ports *ports)
{
    struct ports_text out = {""};
    for (size_t i = 0; i < ports->count && i < PORTS_TO_SHOW; i++) {
        const size_t length = strlen(out.text);
        snprintf(out.text + length, sizeof out.text - length, "%c%u%s", i > 0 ? ',' : ':',
                 ports->numbers[i], i + 1 == PORTS_TO_SHOW && i + 1 < ports->count ? "+" : "");
    }
    return out;
}
