#include "cuda/batched/launchers.h"
#include "cuda/batched/sizes.cuh"
#include "cuda/batched/trsm.cuh"

cudaError_t launch_small_trsm(const launch_target *target, view lower, bool unit, scalar alpha, view b, view x,
                              verdict_sink sink)
{
    return for_type(lower.type, [&](auto zero) {
        return batched::for_shape_of<decltype(zero)>(lower, [&](auto shape) {
            return batched::launch_trsm<decltype(shape)>(target, lower, unit, alpha, b, x, sink);
        });
    });
}
