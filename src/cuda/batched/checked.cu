#include "cuda/batched/checked.cuh"
#include "cuda/batched/launchers.h"
#include "cuda/batched/sizes.cuh"

cudaError_t launch_small_checked(const launch_target *target, const small_request *request)
{
    return batched::for_shape(request->a,
                              [&](auto shape) { return batched::launch_checked<decltype(shape)>(target, *request); });
}
