#include "cuda/speeds.h"

#include "cuda/arch/code.h"
#include "cuda/batched/launchers.h"
#include "cuda/cuda.h"
#include "cuda/gemm/plan.h"
#include "cuda/runtime/stream.h"

/* Without clusters and dependent launch, an H100 takes about this many times as long over LU's chain of panels. */
static const double LATENCY_WITHOUT_CLUSTERS = 1.6;

static operation_rates product_rates(const launch_target *target, bool strict)
{
    return (operation_rates){large_product_rate(target, CROUT_F32, strict),
                             large_product_rate(target, CROUT_F64, strict)};
}

device_speeds speeds_of(const launch_target *target, settings s)
{
    launch_target plain = *target;
    plain.capabilities = 0;
    device_speeds speeds = {.products = product_rates(target, s.strict),
                            .plain = product_rates(&plain, true),
                            .memory_bytes = target->rates.memory_bytes * 1e6,
                            .link_bytes = target->rates.link_bytes * 1e6,
                            .latency = target_has(target, GPU_CLUSTERS) ? 1 : LATENCY_WITHOUT_CLUSTERS};
    for (int type = CROUT_F32; type <= CROUT_C128; type++)
        speeds.max_fused_order[type] = largest_small_size(target, type);
    return speeds;
}

device_speeds cuda_speeds(int device, settings s)
{
    const gpu_card *card = s.profile ? profile_card(s.profile) : cuda_card(device);
    launch_target target =
        target_for(card, s.profile ? architecture_of(card->capability) : code_for(card->capability).architecture);
    if (s.portable)
        target.capabilities = 0;
    return speeds_of(&target, s);
}
