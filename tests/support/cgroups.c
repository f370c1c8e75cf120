#include "support/cgroups.h"

#include "process/cgroup.h"
#include "support/testing.h"

const char *cgroups_make(const char *controller, bool *unified)
{
    const char *own = cgroup_path(read_file("/proc/self/cgroup", NULL), controller, unified);
    /* In version 2 a group that has processes cannot hand controllers down. */
    const char *made = mkdtemp(*unified ? textf("/sys/fs/cgroup/heaptop-test-XXXXXX")
                                        : textf("/sys/fs/cgroup/%s%s/heaptop-test-XXXXXX",
                                                controller, own != NULL ? own : ""));
    if (made == NULL) {
        skip_without("the right to make a cgroup");
    }
    return made;
}
