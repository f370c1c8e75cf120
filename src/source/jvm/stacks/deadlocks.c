#include "source/jvm/stacks/deadlocks.h"

/* The threads are not read at one instant, so a wait counts once two looks have found it the same.
 */
static struct watched_thread *awaited(const struct roster *roster,
                                      const struct watched_thread *thread)
{
    return thread != NULL && thread->lock.lock != 0 && thread->lock.looks > 1
               ? roster_find(roster, thread->lock.owner)
               : NULL;
}

void deadlocks_mark(struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++) {
        roster->items[i].lock.is_deadlocked = false;
    }
    for (size_t i = 0; i < roster->count; i++) {
        struct watched_thread *slow = awaited(roster, &roster->items[i]);
        const struct watched_thread *fast = awaited(roster, slow);
        while (fast != NULL && fast != slow && !slow->lock.is_deadlocked) {
            slow = awaited(roster, slow);
            fast = awaited(roster, awaited(roster, fast));
        }
        for (; fast != NULL && !slow->lock.is_deadlocked; slow = awaited(roster, slow)) {
            slow->lock.is_deadlocked = true;
        }
    }
}
