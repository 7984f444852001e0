#include "running_calls.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* The wait is limited because a call that waits for a GPU can't be cancelled. */
enum { MAX_WAIT_MILLISECONDS = 5000 };

static atomic_int running_calls;
static atomic_bool exiting;
/* 1 if a signal handler forks in the middle of a call. */
static _Thread_local int own_calls;

static void forget_other_threads(void)
{
    running_calls = own_calls;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    (void)pthread_atfork(NULL, NULL, forget_other_threads);
}

void begin_call(void)
{
    own_calls++;
    running_calls++;
    if (exiting) {
        end_call();
        park_thread();
    }
}

void end_call(void)
{
    own_calls--;
    running_calls--;
}

bool is_exiting(void)
{
    return exiting;
}

void end_running_calls(void)
{
    const struct timespec millisecond = {.tv_nsec = 1000000};
    exiting = true;
    for (int waited = 0; running_calls > own_calls && waited < MAX_WAIT_MILLISECONDS; waited++)
        (void)nanosleep(&millisecond, NULL);
}

void park_thread(void)
{
    while (true)
        (void)pause();
}
