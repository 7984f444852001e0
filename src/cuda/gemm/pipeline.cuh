// The pipeline of a warp-specialised kernel: a circular buffer of stages in shared memory, which a producer fills and
// consumers empty. Each stage has an mbarrier for "full" and one for "empty".
#pragma once

#include "cuda/gemm/problem.cuh"
#include "cuda/ptx/tma.cuh"

constexpr int WARPGROUP = 4 * WARP;

// A thread's registers after setmaxnreg. One producer and two consumer warpgroups share a multiprocessor's 65,536.
constexpr int PRODUCER_REGISTERS = 40, CONSUMER_REGISTERS = 232, CONSUMER_WARPS = 8;

template <int STAGES> struct PipelineBarriers {
    Mbarrier full[STAGES], empty[STAGES];

    // The whole block calls this, and then has to synchronise.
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
