/* A device's speeds, for those who plan its work from outside its back end. They are estimates from its data sheet, so
 * the same call always gets the same plan. */
#ifndef CROUT_BACKEND_SPEEDS_H
#define CROUT_BACKEND_SPEEDS_H

#include "base/view.h"

/* Real operations per second, in single and in double precision. */
typedef struct operation_rates {
    double in_single, in_double;
} operation_rates;

typedef struct device_speeds {
    operation_rates products;            /* large ones, by the fastest method that the settings allow */
    operation_rates plain;               /* without tensor cores, as in the fused kernels */
    double memory_bytes, link_bytes;     /* per second, within the device and between it and the host */
    double latency;                      /* of LU's columns and launches, as a multiple of an H100's */
    int max_fused_order[CROUT_C128 + 1]; /* by type, of the matrices that are factored in one launch */
} device_speeds;

static inline double rate_for(operation_rates rates, int type)
{
    return is_single(type) ? rates.in_single : rates.in_double;
}

/* The card on which the models of time were fitted, with double precision on its FP64 units. Other cards' times are
 * scaled from it. */
static const device_speeds H100_SPEEDS = {{194e12, 53e12}, {48e12, 24e12}, 2.7e12, 40e9, 1, {0, 128, 128, 128, 64}};

#endif
