/* Telling a listener how far the work has come, and hearing that it should stop. */
#ifndef CROUT_ALGORITHMS_PROGRESS_H
#define CROUT_ALGORITHMS_PROGRESS_H

#include "backend/backend.h"
#include "backend/listener.h"

/* Whether a step of so many operations would keep a listener waiting, and so should be taken in parts. On the CPU none
 * would, since its primitives call the listener as they go (cpu/watch.h). */
bool too_long_to_watch(const queue *q, double operations);

/* Counts operations that have been queued. Fails the queue if the listener cancels. */
void advance(queue *q, double operations);

#endif
