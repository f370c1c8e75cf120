/* An idle JVM, under the collectors that live/activity leaves out. */
#include "live/support/parked.h"
#include "support/testing.h"

int main(void)
{
    return run_test_on_setups("idle", an_idle_jvm_keeps_its_frame_until_a_thread_runs,
                              "jdk11-serial jdk17-shenandoah");
}
