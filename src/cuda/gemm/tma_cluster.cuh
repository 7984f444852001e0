// The frame of a persistent kernel in which one producer thread issues TMA loads, and consumer warps multiply. It runs
// in clusters of one block, or of two that take one tile above the other and multicast their loads of B.
#pragma once

#include "cuda/gemm/pipeline.cuh"
#include "cuda/ptx/cluster.cuh"
#include "cuda/ptx/setmaxnreg.cuh"

constexpr int SWIZZLE_BYTES = 1024;

template <class SharedStorage> __device__ inline SharedStorage &swizzle_aligned_shared()
{
    char *const memory = dynamic_shared<char>();
    return *reinterpret_cast<SharedStorage *>(memory + -shared_address(memory) % SWIZZLE_BYTES);
}

// The blocks of a cluster, and the order of the stacks of tiles that they take.
struct TmaCluster {
    unsigned size;
    TriangleFold fold;
    TileOrder stacks;
    PersistentSchedule schedule;

    TmaCluster(const launch_target *target, view c, tile_shape tile, schedule_plan scheduling,
               triangle_of_c triangle = {})
        : size(scheduling.multicast ? 2 : 1), fold(triangle, c, {int(size) * tile.rows, tile.cols}),
          stacks(fold.folded(c), {int(size) * tile.rows, tile.cols}),
          schedule(stacks.count, target->multiprocessors / size, scheduling.max_run)
    {
    }

    // A last wave of few tiles takes as long as a full one. This drops such a wave from the schedule of a single C, and
    // returns the size of the corner that its tiles cover.
    tile_shape leave_corner(view c, int side, schedule_plan scheduling)
    {
        const int64_t height = stacks.last_height.divisor, width = divide_up(stacks.count % schedule.wave, height);
        if (width == 0 || width > stacks.across || 3 * width * height > 2 * schedule.wave)
            return {0, 0};
        schedule = PersistentSchedule(stacks.count - width * height, schedule.wave, scheduling.max_run);
        return {int(c.rows - (stacks.down - height) * size * side), int(c.cols - (stacks.across - width) * side)};
    }

    template <int WARPS, class SharedStorage> Grid grid() const
    {
        return {schedule.workers() * size, WARPS * WARP + WARPGROUP, sizeof(SharedStorage) + SWIZZLE_BYTES, int(size)};
    }

#if COMPILED_WITH(TMA_CLUSTER_NEEDS)
    __device__ unsigned rank() const
    {
        return blockIdx.x & (size - 1);
    }

    // Each consumer thread calls this when it is done with its stage. One arrival for a warp would do, but racecheck
    // couldn't follow that.
    __device__ void release(Mbarrier &empty) const
    {
        empty.arrive();
        if (size > 1)
            arrive_in_block(rank() ^ 1, &empty);
    }

    // The body of a kernel. For each of the block's tiles, one thread calls produce(place), and the first WARPS warps
    // call consume(place, warp). The lower tile of a stack may lie outside C.
    template <int WARPS, int STAGES, class Produce, class Consume>
    __device__ void run(Pipeline<STAGES> &pipeline, Produce produce, Consume consume) const
    {
        static_assert(WARPS == CONSUMER_WARPS);
        const int warp = from_lane(int(threadIdx.x / WARP), 0);
        pipeline.barriers.initialise(1, WARPS * WARP * size);
        sync_cluster();
        await_previous_kernel();

        if (warp >= WARPS) {
            setmaxnreg_dec<PRODUCER_REGISTERS>();
            if (threadIdx.x == WARPS * WARP) {
                each_tile(produce);
                // The block must outlive the other block's last arrivals at its barriers.
                for (int stage = 0; stage < STAGES; stage++, pipeline.advance())
                    pipeline.await_empty();
            }
        } else {
            setmaxnreg_inc<CONSUMER_REGISTERS>();
            each_tile([&](TilePlace place) { consume(place, warp); });
        }
    }

  private:
    template <class Visit> __device__ void each_tile(Visit visit) const
    {
        schedule.each_tile(blockIdx.x >> (size - 1), [&](unsigned index) {
            if (TilePlace stack = stacks[index]; fold.unfold(stack))
                visit(TilePlace{stack.member, stack.down * size + rank(), stack.across});
        });
    }
#endif
};
