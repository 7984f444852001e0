#include "cpu/pool.h"

#include "base/fp_mode.h"
#include "base/scalar.h"
#include "cpu/watch.h"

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

enum { PAUSES_A_YIELD = 32, YIELDS_BEFORE_SLEEP = 500, MAX_SHARES = 64, CACHE_LINE_BYTES = 64 };

/* Consecutive tasks, which are handed out in order. */
typedef struct share {
    _Alignas(CACHE_LINE_BYTES) _Atomic int64_t next;
    int64_t end;
} share;

/* A thread starts with the share of its own number, and then helps with the others. */
typedef struct job {
    task_body *body;
    const void *data;
    watch *watch;
    int threads, share_count;
    share *shares;
} job;

/* The pool serves one caller at a time. */
static struct {
    atomic_bool taken;
    int workers;
    _Atomic(job *) job;
    atomic_uint jobs_so_far; /* what sleepers wait on */
    atomic_int sleepers, numbered;
    atomic_int visitors; /* workers that may be looking at `job` */
} pool;

static _Thread_local void *own_memory;

void *worker_memory(void)
{
    return own_memory;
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

bool wait_until_at_least(_Atomic int64_t *counter, int64_t least)
{
    for (int pauses = 0; atomic_load(counter) < least; pause_and_yield(&pauses)) {
        if (pauses == 0 && should_stop())
            return false;
    }
    return true;
}

static void take_tasks(const job *j, int thread)
{
    for (int turn = thread; turn < thread + j->share_count; turn++) {
        share *s = &j->shares[turn % j->share_count];
        /* Looking first leaves a spent share's cache line where it is. */
        for (int64_t task;
             atomic_load(&s->next) < s->end && !should_stop() && (task = atomic_fetch_add(&s->next, 1)) < s->end;)
            j->body(j->data, task, thread);
    }
}

/* A sleeper is woken by its own bit, so that a small job leaves the others asleep. */
static unsigned bit_of(int thread)
{
    return 1U << (thread < 31 ? thread : 31);
}

static void wait_for_a_job(int thread, unsigned seen)
{
    for (int pauses = 0, yields = 0; atomic_load(&pool.jobs_so_far) == seen; yields += pauses == 0) {
        if (yields < YIELDS_BEFORE_SLEEP) {
            pause_and_yield(&pauses);
            continue;
        }
        atomic_fetch_add(&pool.sleepers, 1);
        (void)syscall(SYS_futex, &pool.jobs_so_far, FUTEX_WAIT_BITSET_PRIVATE, seen, NULL, NULL, bit_of(thread));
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
    (void)use_default_fp_mode(); /* a thread inherits the mode of the one that starts it */
    go_to_own_place(thread);
    for (;;) {
        unsigned seen = atomic_load(&pool.jobs_so_far);
        atomic_fetch_add(&pool.visitors, 1);
        job *j = atomic_load(&pool.job);
        if (j && thread < j->threads) {
            join_watch(j->watch);
            take_tasks(j, thread);
        }
        atomic_fetch_sub(&pool.visitors, 1);
        wait_for_a_job(thread, seen);
    }
    return unused;
}

static void forget_workers(void)
{
    pool.workers = 0;
    pool.sleepers = 0;
    pool.numbered = 0;
    pool.visitors = 0;
    pool.job = NULL;
    pool.taken = false;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    (void)pthread_atfork(NULL, NULL, forget_workers);
}

/* Brings the workers up to this number, if the system allows. They take no signals, which are the program's. */
static void start_workers(int workers)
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

static void run_with_workers(job *j)
{
    atomic_store(&pool.job, j);
    atomic_fetch_add(&pool.jobs_so_far, 1);
    if (atomic_load(&pool.sleepers) > 0)
        (void)syscall(SYS_futex, &pool.jobs_so_far, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, NULL, NULL,
                      2 * bit_of(j->threads - 1) - 1);
    if (pool.workers < j->threads - 1)
        start_workers(j->threads - 1);
    take_tasks(j, 0);
    atomic_store(&pool.job, NULL);
    for (int pauses = 0; atomic_load(&pool.visitors) > 0; pause_and_yield(&pauses)) {
        if (pauses == 0)
            (void)should_stop(); /* keeps the listener informed while the last tasks run */
    }
}

static void run(int threads, int64_t count, int share_count, task_body *body, const void *data)
{
    for (int64_t task = 0; task < count && !should_stop(); task++) {
        if (threads > 1 && task < count - 1 && !atomic_exchange(&pool.taken, true)) {
            share shares[MAX_SHARES];
            for (int i = 0; i < share_count; i++) {
                atomic_init(&shares[i].next, task + divide_up((count - task) * i, share_count));
                shares[i].end = task + divide_up((count - task) * (i + 1), share_count);
            }
            run_with_workers(&(job){body, data, current_watch(), threads, share_count, shares});
            atomic_store(&pool.taken, false);
            return;
        }
        body(data, task, 0);
    }
}

void run_tasks(int threads, int64_t count, task_body *body, const void *data)
{
    run(threads, count, 1, body, data);
}

void run_independent_tasks(int threads, int64_t count, task_body *body, const void *data)
{
    run(threads, count, (int)smaller(threads, MAX_SHARES), body, data);
}
