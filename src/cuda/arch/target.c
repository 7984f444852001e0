#include "cuda/arch/target.h"

#include "base/error.h"
#include "cuda/arch/code.h"
#include "cuda/arch/probe.h"

#include <math.h>

static const unsigned CAPABILITIES[ARCH_COUNT] = {[ARCH_SM75] = SM75_CAPABILITIES,
                                                  [ARCH_SM80] = SM80_CAPABILITIES,
                                                  [ARCH_SM90] = SM90_CAPABILITIES,
                                                  [ARCH_SM90A] = SM90A_CAPABILITIES};

enum { SHARED_GRANULE = 128 };

static void keep_capabilities(launch_target *target, unsigned kept)
{
    target->capabilities &= kept;
    if (!target_has(target, GPU_CLUSTERS))
        target->max_cluster = 1;
}

launch_target target_for(const gpu_card *card, int architecture)
{
    launch_target target = {.architecture = architecture,
                            .capabilities = CAPABILITIES[architecture_of(card->capability)],
                            .multiprocessors = card->multiprocessors,
                            .memory_megabytes = card->memory_megabytes,
                            .max_cluster = card->max_cluster,
                            .max_grid = card->cooperative ? card->multiprocessors : 0,
                            .limits = card->limits,
                            .real = card->limits,
                            .rates = rates_of(card)};
    /* Some cards take the tensor cores' instructions but run them slowly on other units. */
    unsigned slow = (target.rates.fp64_mma > 0 ? 0 : GPU_FP64_MMA | GPU_FP64_MMA_M16) |
                    (target.rates.split_by_mma > 0 ? 0 : GPU_HALF_MMA | GPU_HALF_MMA_K16) |
                    (target.rates.int8_mma > 0 ? 0 : GPU_INT8_MMA | GPU_INT8_MMA_K32);
    keep_capabilities(&target, CAPABILITIES[architecture] & ~slow);
    return target;
}

cudaError_t describe_target(int device, const gpu_card *card, launch_target *target)
{
    int loaded = ARCH_SM75;
    cudaError_t error = probe_loaded_architecture(&loaded);
    *target = target_for(card, loaded);
    target->device = device;
    target->in_profile_code = has_profile_code(card->capability, loaded);
    return error == cudaSuccess && target_has(target, GPU_CLUSTERS) ? probe_max_cluster(target) : error;
}

/* Returns what keeps the device from standing in for `other`, or NULL. */
static const char *obstacle_to(const launch_target *target, const gpu_card *card, const gpu_card *other)
{
    int wanted = architecture_of(other->capability);
    if (architecture_of(card->capability) < wanted)
        return "it lacks that card's instructions";
    if (card->limits.block_shared < other->limits.block_shared || card->limits.threads < other->limits.threads)
        return "its multiprocessors are smaller than that card's";
    /* The kernels that need no more than sm_90 have the same source in code for sm_90a. */
    if (smaller(target->architecture, ARCH_SM90) != wanted && !has_profile_code(card->capability, wanted))
        return "this build has no code of that architecture for it";
    return NULL;
}

static crout_status hold_to_profile(launch_target *target, const gpu_card *card, int profile)
{
    const gpu_card *other = profile_card(profile);
    const char *obstacle = obstacle_to(target, card, other);
    if (obstacle)
        return fail(CROUT_NO_DEVICE, "GPU %d (%s) can't run the profile sm%d (%s): %s", target->device, card->name,
                    profile, other->name, obstacle);
    launch_target held = target_for(other, architecture_of(other->capability));
    held.device = target->device;
    held.real = target->real;
    held.in_profile_code = has_profile_code(card->capability, held.architecture);
    held.max_cluster = (int)smaller(held.max_cluster, target->max_cluster);
    held.max_grid = (int)smaller(held.max_grid, target->max_grid);
    *target = held;
    return CROUT_OK;
}

crout_status hold_to_settings(launch_target *target, const gpu_card *card, settings s)
{
    crout_status status = s.profile ? hold_to_profile(target, card, s.profile) : CROUT_OK;
    if (s.portable)
        keep_capabilities(target, 0);
    return status;
}

/* A block takes the same share of the real multiprocessor's shared memory as it would take of the other's shared
 * memory or threads, whichever is more. */
size_t held_shared_bytes(const launch_target *target, int threads, size_t fixed_bytes, size_t dynamic_bytes)
{
    multiprocessor_limits held = target->limits, real = target->real;
    if (held.total_shared == real.total_shared && held.threads == real.threads)
        return dynamic_bytes;
    int64_t own = (int64_t)(fixed_bytes + dynamic_bytes);
    double share = (double)(own + held.total_shared - held.block_shared) / held.total_shared;
    if (held.threads < real.threads)
        share = fmax(share, (double)threads / held.threads);
    int64_t taken = (int64_t)(share * real.total_shared) / SHARED_GRANULE * SHARED_GRANULE;
    return (size_t)larger(own, taken - (real.total_shared - real.block_shared)) - fixed_bytes;
}
