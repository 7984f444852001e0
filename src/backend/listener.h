/* Calling the progress callback by the clock, for work whose time its operations don't tell: copies, and waits. */
#ifndef CROUT_BACKEND_LISTENER_H
#define CROUT_BACKEND_LISTENER_H

#include "backend/queue.h"

/* Calls the queue's progress callback, if there is one and it is due. Fails the queue if the callback cancels. */
void poll_listener(queue *q);

#endif
