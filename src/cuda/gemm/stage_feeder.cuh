// Feeds a block's stages of shared memory from some sources that were laid out for it: each step takes the next BYTES
// of each. Copies go by TMA, by cp.async, or on Turing through registers, whichever is the best that the code has.
// The whole block calls every function.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/ptx/async_copy.cuh"
#include "cuda/ptx/tma.cuh"

// Turing has two stages, whatever ASYNC_STAGES says.
template <int BYTES, int SOURCES, int ASYNC_STAGES, int THREADS> class StageFeeder {
    static constexpr int stages_with(unsigned capabilities)
    {
        return HAS_ALL(capabilities, GPU_CP_ASYNC) ? ASYNC_STAGES : 2;
    }
    static constexpr int STAGES = stages_with(COMPILED_CAPABILITIES), STAGE_BYTES = SOURCES * BYTES;
    static constexpr int PASSES = BYTES / 16 / THREADS;
    using Piece = Pack<uint32_t>;
    static_assert(PASSES * 16 * THREADS == BYTES);

    char *const stages = dynamic_shared<char>();
    const char *sources[SOURCES];
    int steps_to_load, offset = 0; // of the current stage

#if COMPILED_WITH(GPU_TMA)
    int steps_to_await = steps_to_load, parity = 0;

    __device__ Mbarrier &barrier(int stage) const
    {
        return reinterpret_cast<Mbarrier *>(stages + STAGES * STAGE_BYTES)[stage / STAGE_BYTES];
    }

    __device__ void prepare()
    {
        if (threadIdx.x < STAGES) {
            barrier(threadIdx.x * STAGE_BYTES).initialise(1);
            fence_proxy_async();
        }
        __syncthreads();
    }

    __device__ void start(int stage)
    {
        if (threadIdx.x != 0 || steps_to_load <= 0)
            return;
        barrier(stage).arrive_expecting(STAGE_BYTES);
        for (int side = 0; side < SOURCES; side++)
            tma_load(stages + stage + side * BYTES, sources[side], BYTES, &barrier(stage));
    }

    template <int> __device__ void await(int stage)
    {
        if (steps_to_await-- > 0)
            barrier(stage).await(parity);
        parity ^= stage == (STAGES - 1) * STAGE_BYTES;
    }
#else
    __device__ void prepare()
    {
    }

    template <class Visit> __device__ void each_piece(int stage, Visit visit) const
    {
#pragma unroll
        for (int e = 0; e < SOURCES * PASSES; e++)
            visit(e, reinterpret_cast<Piece *>(stages + stage) + e * THREADS + threadIdx.x,
                  reinterpret_cast<const Piece *>(sources[e / PASSES]) + e % PASSES * THREADS + threadIdx.x);
    }

#if COMPILED_WITH(GPU_CP_ASYNC)
    __device__ void start(int stage)
    {
        if (steps_to_load > 0)
            each_piece(stage, [](int, Piece *to, const Piece *from) { copy_async(to, from); });
        commit_copies();
    }

    template <int PENDING> __device__ void await(int)
    {
        await_copies<PENDING>();
    }
#else
    Piece held[SOURCES * PASSES] = {};

    __device__ void start(int)
    {
        if (steps_to_load > 0)
            each_piece(0, [&](int e, Piece *, const Piece *from) { held[e] = *from; });
    }

    template <int> __device__ void await(int stage)
    {
        each_piece(stage, [&](int e, Piece *to, const Piece *) { *to = held[e]; });
    }
#endif
#endif

    __device__ void load(int stage)
    {
        start(stage);
        steps_to_load--;
#pragma unroll
        for (const char *&source : sources)
            source += BYTES;
    }

  public:
    static size_t shared_bytes(const launch_target *target)
    {
        const int count = stages_with(target->capabilities);
        return count * (STAGE_BYTES + (target_has(target, GPU_TMA) ? sizeof(uint64_t) : 0));
    }

    __device__ StageFeeder(const void *const (&firsts)[SOURCES], int steps) : steps_to_load(steps)
    {
#pragma unroll
        for (int side = 0; side < SOURCES; side++)
            sources[side] = static_cast<const char *>(firsts[side]);
        prepare();
    }

    // The shared address of the current stage, which is a multiple of 128.
    __device__ uint32_t stage() const
    {
        return shared_address(stages) + offset;
    }

    // Starts to load every stage, and returns when the first is there.
    __device__ void fill()
    {
#pragma unroll
        for (int stage = 0; stage < STAGES - 1; stage++)
            load(stage * STAGE_BYTES);
        await<STAGES - 2>(0);
        load((STAGES - 1) * STAGE_BYTES);
        __syncthreads();
    }

    // Gives up the current stage, and returns when the next is there. Past the last step, that holds nothing of use.
    __device__ void advance()
    {
        const int spent = offset;
        offset = spent == (STAGES - 1) * STAGE_BYTES ? 0 : spent + STAGE_BYTES;
        await<STAGES - 2>(offset);
        __syncthreads();
        load(spent);
    }
};
