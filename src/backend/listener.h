/* Calling a queue's progress callback. */
#ifndef CROUT_BACKEND_LISTENER_H
#define CROUT_BACKEND_LISTENER_H

#include "backend/queue.h"

/* Calls the listener, which must be there, and fails the queue if it cancels. */
void report_progress(queue *q, double fraction);

/* Calls the queue's progress callback, if there is one and it is due. Fails the queue if the callback cancels. */
void poll_listener(queue *q);

#endif
