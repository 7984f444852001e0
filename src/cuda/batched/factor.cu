#include "cuda/batched/factor.cuh"
#include "cuda/batched/launchers.h"
#include "cuda/batched/sizes.cuh"

cudaError_t launch_small_factor(const launch_target *target, const small_request *request)
{
    return small::for_shape(request->a,
                            [&](auto shape) { return small::launch_factor<decltype(shape)>(target, *request); });
}

int largest_small_size(int type)
{
    return for_type(type, [](auto zero) { return small::largest_of(small::shapes_for<decltype(zero)>()); });
}
