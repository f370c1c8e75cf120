#include "base/abandonable_jobs.h"
#include "support/testing.h"

#include <semaphore.h>
#include <stdatomic.h>

enum { CHORES = 5, BLOCKED = 1 };

struct chore {
    sem_t *gate; /* waited for, unless NULL */
    atomic_int runs;
    atomic_int discards;
};

static void run(void *subject, void *shared)
{
    struct chore *chore = subject;
    if (chore->gate != NULL) {
        sem_wait(chore->gate);
    }
    chore->runs++;
}

static void discard(void *subject)
{
    ((struct chore *)subject)->discards++;
}

static void release(void *shared)
{
    ++*(atomic_int *)shared;
}

static const struct errand_ops ops = {.run = run, .discard = discard, .release = release};

static void a_wait_ends_when_all_are_back(void **state)
{
    static atomic_int releases;
    static struct chore chore;
    struct errands *errands = errands_new(&ops, &releases, 10 * DEADLINE);
    struct errand *errand = errand_new(errands, &chore);
    for (int round = 1; round <= 3; round++) {
        errand_send(errand);
        assert_null(errand_subject(errand));
        errands_wait(errands);
        assert_ptr_equal(errand_subject(errand), &chore);
        assert_int_equal(chore.runs, round);
    }
    errand_discard(errand);
    errands_free(errands);
    require(chore.runs == 3 && chore.discards == 1 && releases == 1);
}

static void one_that_blocks_is_left_behind_and_cleans_up_when_it_returns(void **state)
{
    static atomic_int releases;
    static sem_t gate;
    static struct chore chores[CHORES] = {[BLOCKED].gate = &gate};
    sem_init(&gate, 0, 0);
    struct errands *errands = errands_new(&ops, &releases, 0.2);
    struct errand *sent[CHORES];
    for (size_t i = 0; i < CHORES; i++) {
        errand_send(sent[i] = errand_new(errands, &chores[i]));
    }
    errands_wait(errands);
    assert_null(errand_subject(sent[BLOCKED]));
    errand_send(sent[BLOCKED]);
    for (size_t i = 0; i < CHORES; i++) {
        wait_until(i == BLOCKED || errand_subject(sent[i]) != NULL);
        errand_discard(sent[i]);
    }
    errands_free(errands);
    require(chores[BLOCKED].discards == 0 && releases == 0);
    sem_post(&gate);
    wait_until(releases == 1);
    for (size_t i = 0; i < CHORES; i++) {
        require(chores[i].runs == 1 && chores[i].discards == 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_ends_when_all_are_back),
        cmocka_unit_test(one_that_blocks_is_left_behind_and_cleans_up_when_it_returns),
    };
    return run_tests_in(tests);
}
