#include "cuda/arch/card.h"

#include "cuda/arch/capabilities.h"

#include <stdio.h>

/* These are what the driver would say of each card, going by NVIDIA's data sheets. */
static const gpu_card PROFILES[] = {
    {"Tesla T4", 75, 40, 1590, 15360, 5001, 256, 32, {64 << 10, 64 << 10, 1024}, 1, true},
    {"A100", 80, 108, 1410, 81920, 1593, 5120, 2, {163 << 10, 164 << 10, 2048}, 1, true},
    {"GeForce RTX 4090", 89, 128, 2520, 24576, 10501, 384, 64, {99 << 10, 100 << 10, 1536}, 1, true},
    {"B200", 100, 148, 1965, 184320, 3996, 7680, 2, {227 << 10, 228 << 10, 2048}, MAX_CLUSTER_BLOCKS, true},
    {"GeForce RTX 5090", 120, 170, 2407, 32768, 14001, 512, 64, {99 << 10, 100 << 10, 1536}, 8, true}};

const gpu_card *profile_card(int profile)
{
    for (size_t i = 0; i < sizeof PROFILES / sizeof *PROFILES; i++)
        if (PROFILES[i].capability == profile)
            return &PROFILES[i];
    return NULL;
}

int architecture_of(int capability)
{
    return capability == 90 ? ARCH_SM90A : capability > 90 ? ARCH_SM90 : capability >= 80 ? ARCH_SM80 : ARCH_SM75;
}

cudaError_t read_card(int device, gpu_card *card)
{
    struct cudaDeviceProp known;
    cudaError_t error = cudaGetDeviceProperties(&known, device);
    if (error != cudaSuccess)
        return error;
    *card = (gpu_card){.capability = 10 * known.major + known.minor,
                       .multiprocessors = known.multiProcessorCount,
                       .memory_megabytes = (int)(known.totalGlobalMem >> 20),
                       .bus_bits = known.memoryBusWidth,
                       .limits = {(int)known.sharedMemPerBlockOptin, (int)known.sharedMemPerMultiprocessor,
                                  known.maxThreadsPerMultiProcessor},
                       .max_cluster = known.clusterLaunch ? MAX_CLUSTER_BLOCKS : 1,
                       .cooperative = known.cooperativeLaunch};
    (void)snprintf(card->name, sizeof card->name, "%.*s", (int)sizeof card->name - 1, known.name);

    int kilohertz = 0, memory_kilohertz = 0;
    error = cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, device);
    if (error == cudaSuccess)
        error = cudaDeviceGetAttribute(&memory_kilohertz, cudaDevAttrMemoryClockRate, device);
    if (error == cudaSuccess)
        error = cudaDeviceGetAttribute(&card->fp64_ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
    card->megahertz = kilohertz / 1000;
    card->memory_megahertz = memory_kilohertz / 1000;
    return error;
}
