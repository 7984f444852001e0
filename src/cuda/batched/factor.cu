#include "cuda/batched/factor.cuh"
#include "cuda/batched/launchers.h"
#include "cuda/batched/sizes.cuh"

cudaError_t launch_small_factor(const launch_target *target, const small_request *request)
{
    return batched::for_shape(request->a,
                              [&](auto shape) { return batched::launch_factor<decltype(shape)>(target, *request); });
}

int largest_small_size(int type)
{
    return for_type(type, [](auto zero) { return batched::largest_of(batched::shapes_for<decltype(zero)>()); });
}
