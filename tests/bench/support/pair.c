#include "bench/support/pair.h"

#include "bench/support/meter.h"
#include "support/jvm.h"
#include "support/testing.h"

double pair_cost_ratio(struct pair *pair, int milliseconds)
{
    double costs[2];
    for (size_t i = 0; i < 2; i++) {
        costs[i] = cpu_of(pair->jvms[i]->pid);
        child_send(pair->jvms[i], textf("%d\n", milliseconds));
    }
    clock_sleep(milliseconds / 1e3);
    const char *label = textf("RESULT %d ", ++pair->round);
    for (size_t i = 0; i < 2; i++) {
        struct child *jvm = pair->jvms[i];
        wait_until(strstr(child_wait_for(jvm, label), " END") != NULL);
        const double rate = strtod(child_wait_for(jvm, label) + strlen(label), NULL);
        costs[i] = (cpu_of(jvm->pid) - costs[i]) / rate;
    }
    return costs[0] / costs[1];
}

struct pair pair_start(const char *operation)
{
    struct pair pair = {0};
    for (size_t i = 0; i < 2; i++) {
        const char *arguments = textf("-cp '%s:/usr/share/java/h2.jar' -XX:+UseG1GC -Xms256m "
                                      "-Xmx256m -XX:+AlwaysPreTouch Throughput %s",
                                      WORKLOADS_JAR, operation);
        pair.jvms[i] = child_start(textf("exec taskset -c 0 %s", jvm_command(17, arguments)));
        child_wait_for(pair.jvms[i], "READY");
    }
    pair_cost_ratio(&pair, 15000);
    return pair;
}

void pair_stop(struct pair *pair)
{
    child_stop(pair->jvms[0]);
    child_stop(pair->jvms[1]);
}
