// For kernels in which one thread keeps the copy engine busy and the other warps compute, in clusters of 1 or 2 blocks.
#pragma once

#include "cuda/gemm/pipeline.cuh"
#include "cuda/ptx/cluster.cuh"
#include "cuda/ptx/wgmma.cuh"

constexpr int SWIZZLE_BYTES = 1024;

template <class Shared> __device__ inline Shared &swizzle_aligned_shared()
{
    char *const memory = dynamic_shared<char>();
    return *reinterpret_cast<Shared *>(memory + -shared_address(memory) % SWIZZLE_BYTES);
}

// The blocks of a cluster, and the order of the stacks of tiles that they take.
struct Team {
    unsigned size;
    TileOrder stacks;
    Schedule schedule;

    Team(const launch_target *target, view c, int side, seating seats)
        : size(seats.in_pairs ? 2 : 1), stacks(c, {int(size) * side, side}),
          schedule(stacks.count, target->multiprocessors / size, seats.longest_run)
    {
    }

    // A last wave of few tiles takes as long as a full one. Leaves those out, and returns the size of the corner of a
    // single C that they cover.
    tile_shape leave_corner(view c, int side, seating seats)
    {
        const int64_t height = stacks.last_height.divisor, width = divide_up(stacks.count % schedule.wave, height);
        if (width == 0 || width > stacks.across || 3 * width * height > 2 * schedule.wave)
            return {0, 0};
        schedule = Schedule(stacks.count - width * height, schedule.wave, seats.longest_run);
        return {int(c.rows - (stacks.down - height) * size * side), int(c.cols - (stacks.across - width) * side)};
    }

    template <int WARPS, class Shared> Grid grid() const
    {
        return {schedule.workers() * size, WARPS * WARP + WARPGROUP, sizeof(Shared) + SWIZZLE_BYTES, int(size)};
    }

#if HOPPER_CODE
    __device__ unsigned rank() const
    {
        return blockIdx.x & (size - 1);
    }

    // By each thread that is done with its stage. One for a warp would do, but racecheck couldn't follow that.
    template <int STAGES> __device__ void release(const Ring<STAGES> &ring) const
    {
        ring.empty().arrive();
        if (size > 1)
            arrive_in_block(rank() ^ 1, &ring.empty());
    }

    // The body of a kernel. For each of the block's tiles, the lower of which may lie outside C, one thread calls
    // fetch(place), and the first WARPS warps compute(place, warp).
    template <int WARPS, int STAGES, class Fetch, class Compute>
    __device__ void share_out(Ring<STAGES> &ring, Fetch fetch, Compute compute) const
    {
        const int warp = from_lane(int(threadIdx.x / WARP), 0);
        ring.barriers.initialise(1, WARPS * WARP * size);
        sync_cluster();
        await_previous_kernel();

        if (warp >= WARPS) {
            give_up_registers<40>();
            if (threadIdx.x == WARPS * WARP) {
                each_tile(fetch);
                // The block must outlive the other's last arrivals at its barriers.
                for (int stage = 0; stage < STAGES; stage++, ring.advance())
                    ring.await_empty();
            }
        } else {
            claim_registers<232>();
            each_tile([&](TilePlace place) { compute(place, warp); });
        }
    }

  private:
    template <class Visit> __device__ void each_tile(Visit visit) const
    {
        schedule.each_tile(blockIdx.x >> (size - 1), [&](unsigned index) {
            const TilePlace stack = stacks[index];
            visit(TilePlace{stack.member, stack.down * size + rank(), stack.across});
        });
    }
#endif
};
