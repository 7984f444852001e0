/* A GPU's data sheet, from which its capabilities and rates follow. */
#ifndef CROUT_CUDA_ARCH_CARD_H
#define CROUT_CUDA_ARCH_CARD_H

#include "base/view.h"

#include <cuda_runtime_api.h>

enum { MAX_CLUSTER_BLOCKS = 16, MIN_SHARED_BYTES = 64 << 10 /* for a block, on any card that crout takes */ };

/* What the blocks on one multiprocessor may take. Sizes are in bytes. */
typedef struct multiprocessor_limits {
    int block_shared, total_shared; /* the difference is what the driver keeps for each block */
    int threads;
} multiprocessor_limits;

typedef struct gpu_card {
    char name[64];
    int capability; /* such as 86 for 8.6 */
    int multiprocessors, megahertz;
    int memory_megabytes, memory_megahertz, bus_bits;
    int fp64_ratio; /* how many times slower FP64 is than FP32 */
    multiprocessor_limits limits;
    int max_cluster;
    bool cooperative; /* whether it takes cooperative launches */
} gpu_card;

BEGIN_C_LINKAGE

/* Asks the driver, without making a context. A MIG slice gives its own share of the multiprocessors and the bus. */
cudaError_t read_card(int device, gpu_card *card);
/* The card that a value of CROUT_SETTING_PROFILE stands for, or NULL. */
const gpu_card *profile_card(int profile);
/* The best ARCH_ number for a compute capability. */
int architecture_of(int capability);

END_C_LINKAGE

#endif
