/* The host's half of a transfer. */
#ifndef CROUT_STREAMING_CARRY_H
#define CROUT_STREAMING_CARRY_H

#include "backend/queue.h"

/* Copies to or from a pinned buffer. Conjugation is left to the device. */
void carry(queue *cpu, view to, view from);

#endif
