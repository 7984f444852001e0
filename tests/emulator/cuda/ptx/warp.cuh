// Twin of the reductions over a whole warp.
#pragma once

#include "cuda_runtime.h"

inline unsigned warp_max(unsigned value)
{
    return __reduce_max_sync(~0u, value);
}

inline unsigned warp_min(unsigned value)
{
    return __reduce_min_sync(~0u, value);
}

inline unsigned warp_sum(unsigned value)
{
    return __reduce_add_sync(~0u, value);
}
