/* The steps that the CPU's threads do for a transfer pipeline, and that the CPU's table of primitives lacks. */
#ifndef CROUT_DISPATCH_HOST_STEPS_H
#define CROUT_DISPATCH_HOST_STEPS_H

#include "streaming/transfers.h"

extern const host_steps cpu_host_steps;

#endif
