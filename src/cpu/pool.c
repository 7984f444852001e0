#include "cpu/pool.h"

#include <limits.h>
#include <linux/futex.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAUSES_A_YIELD = 32, YIELDS_BEFORE_SLEEP = 500 };

typedef struct team {
    task_body *body;
    const void *job;
    int threads;
    int64_t count;
    _Atomic int64_t next;
} team;

/* It serves one caller at a time. */
static struct {
    atomic_bool taken;
    int workers;
    _Atomic(team *) team;
    atomic_uint teams_so_far; /* what sleepers wait on */
    atomic_int sleepers, numbered;
    atomic_int visitors; /* workers that may be looking at `team` */
} pool;

static _Thread_local void *own_memory;

void *worker_memory(void)
{
    return own_memory;
}

int available_threads(void)
{
    return omp_in_parallel() ? 1 : omp_get_max_threads();
}

static void pause_and_yield(int *pauses)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    *pauses = (*pauses + 1) % PAUSES_A_YIELD;
    if (*pauses == 0)
        (void)sched_yield();
}

void wait_until_at_least(_Atomic int64_t *counter, int64_t least)
{
    for (int pauses = 0; atomic_load(counter) < least;)
        pause_and_yield(&pauses);
}

static void take_tasks(team *t, int thread)
{
    for (int64_t task = atomic_fetch_add(&t->next, 1); task < t->count; task = atomic_fetch_add(&t->next, 1))
        t->body(t->job, task, thread);
}

/* A sleeper is woken by its own bit, so that a small team leaves the others asleep. */
static unsigned bit_of(int thread)
{
    return 1U << (thread < 31 ? thread : 31);
}

static void wait_for_a_team(int thread, unsigned seen)
{
    for (int pauses = 0, yields = 0; atomic_load(&pool.teams_so_far) == seen; yields += pauses == 0) {
        if (yields < YIELDS_BEFORE_SLEEP) {
            pause_and_yield(&pauses);
            continue;
        }
        atomic_fetch_add(&pool.sleepers, 1);
        (void)syscall(SYS_futex, &pool.teams_so_far, FUTEX_WAIT_BITSET_PRIVATE, seen, NULL, NULL, bit_of(thread));
        atomic_fetch_sub(&pool.sleepers, 1);
        pauses = 1;
    }
}

/* Under OMP_PROC_BIND the caller is tied to one place, which its workers must not inherit. */
static void go_to_own_place(int thread)
{
    int places = omp_get_num_places(), processors[CPU_SETSIZE];
    int count = places ? omp_get_place_num_procs(thread % places) : 0;
    if (count == 0 || count > CPU_SETSIZE)
        return;
    omp_get_place_proc_ids(thread % places, processors);
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int i = 0; i < count; i++)
        CPU_SET(processors[i], &set);
    (void)sched_setaffinity(0, sizeof set, &set);
}

static void *work(void *unused)
{
    int thread = atomic_fetch_add(&pool.numbered, 1) + 1;
    _Alignas(64) char memory[WORKER_BYTES];
    own_memory = memory;
    go_to_own_place(thread);
    for (;;) {
        unsigned seen = atomic_load(&pool.teams_so_far);
        atomic_fetch_add(&pool.visitors, 1);
        team *t = atomic_load(&pool.team);
        if (t && thread < t->threads)
            take_tasks(t, thread);
        atomic_fetch_sub(&pool.visitors, 1);
        wait_for_a_team(thread, seen);
    }
    return unused;
}

static void forget_workers(void)
{
    pool.workers = 0;
    pool.sleepers = 0;
    pool.numbered = 0;
    pool.visitors = 0;
    pool.team = NULL;
    pool.taken = false;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    (void)pthread_atfork(NULL, NULL, forget_workers);
}

/* As many as the system allows. They take no signals, which are the program's business. */
static void hire(int workers)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
    (void)pthread_attr_setstacksize(&attributes, (size_t)4 * WORKER_BYTES);
    (void)pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t made;
    while (pool.workers < workers && pthread_create(&made, &attributes, work, NULL) == 0)
        pool.workers++;
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    (void)pthread_attr_destroy(&attributes);
}

static void run_with_workers(team *t)
{
    atomic_store(&pool.team, t);
    atomic_fetch_add(&pool.teams_so_far, 1);
    if (atomic_load(&pool.sleepers) > 0)
        (void)syscall(SYS_futex, &pool.teams_so_far, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, NULL, NULL,
                      2 * bit_of(t->threads - 1) - 1);
    if (pool.workers < t->threads - 1)
        hire(t->threads - 1);
    take_tasks(t, 0);
    atomic_store(&pool.team, NULL);
    for (int pauses = 0; atomic_load(&pool.visitors) > 0;)
        pause_and_yield(&pauses);
}

void run_tasks(int threads, int64_t count, task_body *body, const void *job)
{
    for (int64_t task = 0; task < count; task++) {
        if (threads > 1 && task < count - 1 && !atomic_exchange(&pool.taken, true)) {
            run_with_workers(&(team){body, job, threads, count, task});
            atomic_store(&pool.taken, false);
            return;
        }
        body(job, task, 0);
    }
}
