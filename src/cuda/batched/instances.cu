// Picks the instance for a type.
#include "cuda/batched/instances.cuh"
#include "cuda/batched/sizes.cuh"

cudaError_t launch_small_factor(const launch_target *target, const small_request *request)
{
    return for_type(request->a.type,
                    [&](auto zero) { return batched::launch_factor_as<decltype(zero)>(target, *request); });
}

cudaError_t launch_small_checked(const launch_target *target, const small_request *request)
{
    return for_type(request->a.type,
                    [&](auto zero) { return batched::launch_checked_as<decltype(zero)>(target, *request); });
}

cudaError_t launch_small_invert(const launch_target *target, view a, view x, bool check, verdict_sink sink)
{
    return for_type(a.type,
                    [&](auto zero) { return batched::launch_invert_as<decltype(zero)>(target, a, x, check, sink); });
}

int largest_small_size(int type)
{
    return for_type(type, [](auto zero) { return batched::largest_of(batched::shapes_for<decltype(zero)>()); });
}
