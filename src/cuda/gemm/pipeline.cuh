// For kernels in which some warps fetch and the others compute: the pipeline of stages between them, and a block's
// tiles.
#pragma once

#include "cuda/gemm/problem.cuh"
#include "cuda/ptx/tma.cuh"

constexpr int WARPGROUP = 4 * WARP;

template <int STAGES> struct PipelineBarriers {
    Mbarrier full[STAGES], empty[STAGES];

    // By the whole block, which then has to synchronise.
    __device__ void initialise(int producers, int consumers)
    {
        if (threadIdx.x < STAGES) {
            full[threadIdx.x].initialise(producers);
            empty[threadIdx.x].initialise(consumers);
            fence_proxy_async();
        }
    }
};

// A thread's place in the pipeline.
template <int STAGES> struct Pipeline {
    PipelineBarriers<STAGES> &barriers;
    int stage = 0, parity = 0;

    __device__ Mbarrier &full() const { return barriers.full[stage]; }
    __device__ Mbarrier &empty() const { return barriers.empty[stage]; }
    __device__ void await_full() const { full().await(parity); }
    __device__ void await_empty() const { empty().await(parity ^ 1); }

    __device__ void advance()
    {
        if (++stage == STAGES) {
            stage = 0;
            parity ^= 1;
        }
    }
};
