/* mmv_writer VERSION: publishes through PCP's own library; a line of input makes it start over. */
#include <pcp/pmapi.h>

#include <pcp/mmv_stats.h>

#include <stdio.h>
#include <stdlib.h>

/* The library picks the format: 2 for a name too long for 1, and 3 for labels. */
static mmv_registry_t *publish(long version, double requests)
{
    mmv_registry_t *registry = mmv_stats_registry("writer", 7, MMV_FLAG_PROCESS);
    const pmUnits count = MMV_UNITS(0, 0, 1, 0, 0, PM_COUNT_ONE);
    const pmUnits bytes = MMV_UNITS(1, 0, 0, PM_SPACE_BYTE, 0, 0);
    mmv_stats_add_indom(registry, 1, "", "");
    mmv_stats_add_instance(registry, 1, 0, "left");
    mmv_stats_add_instance(registry, 1, 1, "right");
    mmv_stats_add_metric(registry, "requests", 1, MMV_TYPE_U64, MMV_SEM_COUNTER, count, 0, "", "");
    mmv_stats_add_metric(registry, "heap.used", 2, MMV_TYPE_U32, MMV_SEM_INSTANT, bytes, 0, "", "");
    mmv_stats_add_metric(registry, "level", 3, MMV_TYPE_I32, MMV_SEM_INSTANT, count, 1, "", "");
    mmv_stats_add_metric(registry, "load", 4, MMV_TYPE_DOUBLE, MMV_SEM_INSTANT, count, 0, "", "");
    mmv_stats_add_metric(registry, "mood", 5, MMV_TYPE_STRING, MMV_SEM_INSTANT, count, 0, "", "");
    if (version >= 2) {
        mmv_stats_add_metric(registry,
                             "a.name.that.is.longer.than.the.sixty.four.bytes.of.the.first.version",
                             6, MMV_TYPE_FLOAT, MMV_SEM_INSTANT, count, 0, "", "");
    }
    if (version >= 3) {
        mmv_stats_add_registry_label(registry, "tier", "\"web\"", MMV_STRING_TYPE, 0);
    }
    void *map = mmv_stats_start(registry);
    if (map == NULL) {
        exit(1);
    }
    mmv_stats_set(map, "requests", NULL, requests);
    mmv_stats_set(map, "heap.used", NULL, 4096);
    mmv_stats_set(map, "level", "left", -3);
    mmv_stats_set(map, "level", "right", 9);
    mmv_stats_set(map, "load", NULL, 0.75);
    mmv_stats_set_string(map, "mood", NULL, "calm");
    return registry;
}

int main(int argc, char **argv)
{
    const long version = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    mmv_registry_t *registry = publish(version, 1000);
    puts("READY");
    fflush(stdout);
    while (getchar() == '\n') {
        mmv_stats_free(registry);
        registry = publish(version, 1);
    }
    return 0;
}
