/* The speeds from which plans estimate their time. They follow from a card's data sheet and are never measured at run
 * time, so that bits repeat. */
#ifndef CROUT_CUDA_ARCH_RATES_H
#define CROUT_CUDA_ARCH_RATES_H

#include "cuda/arch/card.h"

typedef struct gpu_rates {
    /* Multiply-adds per microsecond on one multiprocessor. A unit that the card lacks has 0. */
    double issue; /* if each scheduler issued one at every clock */
    double fp32, fp64, fp64_mma;
    double split_by_mma, split_by_wgmma; /* of f32, through the split product's three of f16 */
    double int8_mma, int8_wgmma;
    /* Bytes per microsecond for the whole device. */
    double memory_bytes, link_bytes;
    /* Microseconds. */
    double launch_time;      /* what one more kernel costs */
    double split_start_time; /* the split product's first and last kernel, at their shortest */
} gpu_rates;

BEGIN_C_LINKAGE

gpu_rates rates_of(const gpu_card *card);

END_C_LINKAGE

#endif
