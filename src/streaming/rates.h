/* The speeds that plans and estimates assume, fitted to an H100 on PCIe 5. They are constants, so that the same call
 * always gets the same plan. */
#ifndef CROUT_STREAMING_RATES_H
#define CROUT_STREAMING_RATES_H

#include "backend/queue.h"

static const double PCIE_BYTES_PER_SECOND = 40e9;

/* The GPU's speed in a large product. */
static inline double gpu_operations_per_second(int type, settings s)
{
    return is_single(type) && !s.strict ? 190e12 : 53e12;
}

#endif
