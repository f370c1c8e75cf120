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

static const struct job_ops ops = {.run = run, .discard = discard, .release = release};

static void a_wait_ends_when_all_are_back(void **state)
{
    static atomic_int releases;
    static struct chore chore;
    struct job_pool *pool = job_pool_new(&ops, &releases, 10 * DEADLINE);
    struct job *job = job_new(pool, &chore);
    for (int round = 1; round <= 3; round++) {
        job_send(job);
        assert_null(job_subject(job));
        job_pool_wait(pool);
        assert_ptr_equal(job_subject(job), &chore);
        assert_int_equal(chore.runs, round);
    }
    job_discard(job);
    job_pool_free(pool);
    require(chore.runs == 3 && chore.discards == 1 && releases == 1);
}

static void one_that_blocks_is_left_behind_and_cleans_up_when_it_returns(void **state)
{
    static atomic_int releases;
    static sem_t gate;
    static struct chore chores[CHORES] = {[BLOCKED].gate = &gate};
    sem_init(&gate, 0, 0);
    struct job_pool *pool = job_pool_new(&ops, &releases, 0.2);
    struct job *sent[CHORES];
    for (size_t i = 0; i < CHORES; i++) {
        job_send(sent[i] = job_new(pool, &chores[i]));
    }
    job_pool_wait(pool);
    assert_null(job_subject(sent[BLOCKED]));
    job_send(sent[BLOCKED]);
    for (size_t i = 0; i < CHORES; i++) {
        wait_until(i == BLOCKED || job_subject(sent[i]) != NULL);
        job_discard(sent[i]);
    }
    job_pool_free(pool);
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
