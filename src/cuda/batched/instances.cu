// Picks the instance for a type.
#include "cuda/batched/instances.cuh"
#include "cuda/batched/shared_storage.cuh"
#include "cuda/batched/sizes.cuh"

#include <algorithm>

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

cudaError_t launch_small_definite(const launch_target *target, const small_request *request)
{
    return for_type(request->a.type,
                    [&](auto zero) { return batched::launch_definite_as<decltype(zero)>(target, *request); });
}

cudaError_t launch_small_invert(const launch_target *target, view a, view x, bool check, verdict_sink sink)
{
    return for_type(a.type,
                    [&](auto zero) { return batched::launch_invert_as<decltype(zero)>(target, a, x, check, sink); });
}

template <class... Shapes> static int largest_within(batched::ShapeList<Shapes...>, size_t bytes)
{
    return std::max({Shapes::GROUPS * sizeof(batched::SharedStorage<Shapes>) <= bytes ? Shapes::SIZE : 0 ...});
}

int largest_small_size(const launch_target *target, int type)
{
    return for_type(type, [&](auto zero) {
        return largest_within(batched::shapes_for<decltype(zero)>(), target->limits.block_shared);
    });
}
