/* The host's half of a transfer. */
#ifndef CROUT_DISPATCH_PINNED_COPY_H
#define CROUT_DISPATCH_PINNED_COPY_H

#include "backend/queue.h"

/* Copies to or from a pinned buffer. Conjugation is left to the device. */
void carry(queue *cpu, view to, view from);

#endif
