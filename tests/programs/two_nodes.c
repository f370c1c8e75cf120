/* Stands in for libnuma, and tells a JVM that the machine has two nodes. */
#include <string.h>
#include <unistd.h>

struct bitmask {
    unsigned long size;
    unsigned long *bits;
};

static unsigned long both = 3;
static unsigned long neither;
static struct bitmask all = {64, &both};
static struct bitmask none = {64, &neither};

unsigned long numa_all_nodes = 3;
struct bitmask *numa_all_nodes_ptr = &all;
struct bitmask *numa_nodes_ptr = &all;

int numa_available(void)
{
    return 0;
}

int numa_max_node(void)
{
    return 1;
}

int numa_num_configured_nodes(void)
{
    return 2;
}

int numa_distance(int from, int to)
{
    return from == to ? 10 : 20;
}

/* Every CPU is on the higher node, so the lower one's part of eden stays empty. */
int numa_node_to_cpus(int node, struct bitmask *cpus)
{
    memset(cpus->bits, 0, cpus->size / 8);
    for (long cpu = 0; node == 1 && cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
        cpus->bits[cpu / 64] |= 1UL << cpu % 64;
    }
    return 0;
}

int numa_bitmask_isbitset(const struct bitmask *mask, unsigned bit)
{
    return bit < 64 && (mask->bits[0] >> bit & 1) != 0;
}

int numa_bitmask_equal(const struct bitmask *a, const struct bitmask *b)
{
    return a->bits[0] == b->bits[0];
}

struct bitmask *numa_get_membind(void)
{
    return &all;
}

struct bitmask *numa_get_run_node_mask(void)
{
    return &all;
}

struct bitmask *numa_get_interleave_mask(void)
{
    return &none;
}

/* There is one real node, so placing memory does nothing. */
void numa_tonode_memory(void)
{
}

void numa_interleave_memory(void)
{
}

void numa_set_bind_policy(void)
{
}

void numa_set_preferred(void)
{
}

long numa_move_pages(void)
{
    return -1;
}
