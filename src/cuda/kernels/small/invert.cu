#include "cuda/kernels/small/invert.cuh"
#include "cuda/kernels/small/launchers.h"
#include "cuda/kernels/small/sizes.cuh"

cudaError_t launch_small_invert(const launch_target *target, view a, view x, bool check, verdict_sink sink)
{
    return small::for_shape(
        a, [&](auto shape) { return small::launch_invert<decltype(shape)>(target, a, x, check, sink); });
}
