/* A target's rates, summed up for those who plan from outside this back end. */
#ifndef CROUT_CUDA_SPEEDS_H
#define CROUT_CUDA_SPEEDS_H

#include "cuda/arch/target.h"

device_speeds speeds_of(const launch_target *target, settings s);

#endif
