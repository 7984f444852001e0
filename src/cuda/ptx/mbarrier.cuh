// mbarrier: a barrier in shared memory that counts arrivals and bytes. It needs GPU_TMA or GPU_CLUSTERS.
#pragma once

#include "cuda/ptx/grid.cuh"

struct Mbarrier {
    uint64_t state;

    __device__ void initialise(int arrivals)
    {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals) : "memory");
    }

    __device__ void arrive()
    {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
    }

    // Arrives, and keeps the phase open until so many bytes have been delivered as well.
    __device__ void arrive_expecting(int bytes)
    {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)), "r"(bytes)
                     : "memory");
    }

    // Waits for the end of the phase with this parity; the first has parity 0.
    __device__ void await(int parity)
    {
        asm volatile("{.reg .pred over; retry: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;"
                     "@!over bra retry;}" ::"r"(shared_address(this)),
                     "r"(parity)
                     : "memory");
    }
};

// Arrives once the copy_async calls that this thread has made so far are done.
__device__ inline void arrive_after_copies(Mbarrier *barrier)
{
    // The form with .noinc would do it in one instruction, but racecheck doesn't follow that.
    asm volatile("cp.async.mbarrier.arrive.shared::cta.b64 [%0];" ::"r"(shared_address(barrier)) : "memory");
    barrier->arrive();
}
