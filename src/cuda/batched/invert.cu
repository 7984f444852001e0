#include "cuda/batched/invert.cuh"
#include "cuda/batched/launchers.h"
#include "cuda/batched/sizes.cuh"

cudaError_t launch_small_invert(const launch_target *target, view a, view x, bool check, verdict_sink sink)
{
    return batched::for_shape(
        a, [&](auto shape) { return batched::launch_invert<decltype(shape)>(target, a, x, check, sink); });
}
