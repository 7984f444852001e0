/* The CPU's part in a transfer of pageable memory. */
#ifndef CROUT_DISPATCH_PINNED_COPY_H
#define CROUT_DISPATCH_PINNED_COPY_H

#include "backend/queue.h"

/* Copies to or from a pinned buffer. Conjugation is left to the device. */
void pinned_copy(queue *cpu, view to, view from);

#endif
