/* Keeping a listener informed during one long step on the CPU, and stopping every thread when it cancels.
 *
 * The pool asks should_stop between tasks, and a kernel whose one call can be long asks in its outer loop. On the
 * calling thread the question also calls the listener, if the clock says that it is time. Work is cut in the same way
 * whether anyone listens or not, so a listener changes no result. */
#ifndef CROUT_CPU_WATCH_H
#define CROUT_CPU_WATCH_H

#include "backend/queue.h"

#include <stdatomic.h>

typedef struct watch {
    queue *q; /* only the calling thread may touch it */
    atomic_bool cancelled;
    /* What the threads have counted and the queue has not. It has a cache line of its own, as all of them write it. */
    _Alignas(64) _Atomic int64_t operations;
} watch;

/* For the calling thread, around a step. Watches don't nest. Without a listener, these do nothing. */
void begin_watch(watch *w, queue *q);
void end_watch(watch *w);

/* For the pool, whose workers join their caller's watch. NULL stands for none. */
watch *current_watch(void);
void join_watch(watch *w);

/* Once this is true it stays so, and the queue has failed. The step may then leave anything in its outputs. */
bool should_stop(void);
/* The same for inner loops: it counts real operations, and reads the clock only once they amount to something. */
bool should_stop_after(int64_t operations);

#endif
