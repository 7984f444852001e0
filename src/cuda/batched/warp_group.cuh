// How small matrices are dealt out to threads. A warp group, here any number of warps, takes a few members of the
// batch. In each warp one subwarp has all the rows of a member, and the warps split the columns.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/ptx/warp.cuh"

namespace batched {

template <class T>
constexpr int TYPE_OF = IS_COMPLEX<T> ? (sizeof(T) == 8 ? CROUT_C64 : CROUT_C128)
                                      : (sizeof(T) == 4 ? CROUT_F32 : CROUT_F64);

template <class Entry, int Lanes, int Rows, int Warps = 1, int Registers = 128, int Panel = 4> struct Shape {
    using T = Entry;
    static constexpr int LANES = Lanes; // in a subwarp
    static constexpr int ROWS = Rows;   // in a lane
    static constexpr int WARPS = Warps; // in a warp group
    static constexpr int PANEL = Panel; // columns eliminated between two updates of the others
    static constexpr int SIZE = LANES * ROWS;
    static constexpr int CHUNKS = SIZE / WARPS / PANEL; // panels in a warp
    static constexpr int MEMBERS = WARP / LANES;        // in a warp group
    static constexpr int THREADS = WARP * WARPS;
    static constexpr int GROUPS = WARPS == 1 ? 2 : 1; // in a block
    static constexpr int BLOCK = GROUPS * THREADS;
    static constexpr int RESIDENT_BLOCKS = (65536 / Registers < 1024 ? 65536 / Registers : 1024) / BLOCK;
    static_assert(CHUNKS * PANEL * WARPS == SIZE && SIZE <= THREADS && (PANEL % Pack<T>::SIZE == 0 || LANES == 1));
};

// Two warps that each have members of their own, and share only the copying of lines that are longer than a warp.
template <class Entry, int Lanes, int Rows, int Registers> struct PairShape : Shape<Entry, Lanes, Rows, 2, Registers> {
    static constexpr int MEMBERS = 2 * WARP / Lanes;
};

// A thread's place in its warp group, and the warp group's place in the batch.
template <class S> struct ThreadCoords {
    static constexpr int SPREAD = S::MEMBERS * S::LANES; // the threads that have different rows
    int group, thread, warp;
    int subwarp, lane;
    int members; // the members that this group has; none if it is past the end of the batch
    int64_t first_member;
    bool in_full_block;

    __device__ explicit ThreadCoords(int64_t count)
        : group(S::GROUPS > 1 ? threadIdx.x / S::THREADS : 0), thread(threadIdx.x % S::THREADS),
          warp(S::THREADS > SPREAD ? from_lane(int(threadIdx.x / WARP), 0) : 0),
          subwarp(threadIdx.x % SPREAD / S::LANES), lane(threadIdx.x % S::LANES),
          first_member((int64_t(blockIdx.x) * S::GROUPS + group) * S::MEMBERS)
    {
        members = int(smaller(count - first_member, S::MEMBERS));
        in_full_block = (int64_t(blockIdx.x) + 1) * S::GROUPS * S::MEMBERS <= count;
    }

    // The same coordinates, which the compiler takes for new ones. In a loop that seldom repeats, it would otherwise
    // hoist all that follows from them, and spill it.
    __device__ ThreadCoords renewed() const
    {
        ThreadCoords same = *this;
        const unsigned index = kept_in_register(int(threadIdx.x));
        same.thread = index % S::THREADS, same.subwarp = index % SPREAD / S::LANES, same.lane = index % S::LANES;
        return same;
    }

    __device__ int row(int r) const { return lane + r * S::LANES; }
    __device__ int64_t member() const { return first_member + subwarp; }
    // Each member has one first subwarp, and in it one thread that leads.
    __device__ bool in_first_subwarp() const { return warp == 0 && subwarp < members; }
    __device__ bool leads() const { return in_first_subwarp() && lane == 0; }

    // Whether something that is the same across each subwarp holds for any member. The whole warp calls it.
    __device__ bool any_member(bool holds) const { return __any_sync(ALL_LANES, holds && subwarp < members); }

    __device__ void sync() const
    {
        if constexpr (S::WARPS == 1)
            __syncwarp();
        else
            __syncthreads();
    }
};

template <int LANES, class V, class Combine> __device__ inline V subwarp_reduce(V value, Combine combine)
{
#pragma unroll
    for (int step = LANES / 2; step > 0; step /= 2) {
        if constexpr (IS_COMPLEX<V>)
            value = combine(value,
                            V{__shfl_xor_sync(ALL_LANES, value.re, step), __shfl_xor_sync(ALL_LANES, value.im, step)});
        else
            value = combine(value, __shfl_xor_sync(ALL_LANES, value, step));
    }
    return value;
}

template <int LANES> __device__ inline unsigned subwarp_max(unsigned value)
{
    if constexpr (LANES == WARP) {
        return warp_max(value);
    } else if constexpr (LANES == WARP / 2) {
        const bool second = threadIdx.x & LANES;
        const unsigned of_first = warp_max(second ? 0 : value), of_second = warp_max(second ? value : 0);
        return second ? of_second : of_first;
    } else {
        return subwarp_reduce<LANES>(value, [](unsigned a, unsigned b) { return max(a, b); });
    }
}

template <int LANES> __device__ inline unsigned subwarp_min(unsigned value)
{
    if constexpr (LANES >= WARP / 2)
        return ~subwarp_max<LANES>(~value);
    else
        return subwarp_reduce<LANES>(value, [](unsigned a, unsigned b) { return min(a, b); });
}

// Gives each warp group `group_bytes` of shared memory, a multiple of 16. Launches nothing where the device has too
// little.
template <class S, auto Kernel, class Job>
cudaError_t launch_groups(const launch_target *target, int64_t count, size_t group_bytes, const Job &job)
{
    const Grid grid{divide_up(count, S::GROUPS * S::MEMBERS), S::BLOCK, S::GROUPS * group_bytes};
    if (grid.shared_bytes > size_t(target->limits.block_shared) || grid.blocks > INT32_MAX)
        return cudaErrorNotSupported;
    return launch<Kernel>(target, grid, job, int(group_bytes));
}

template <class SharedStorage, class S>
__device__ inline SharedStorage &group_storage(const ThreadCoords<S> &coords, int group_bytes)
{
    return *reinterpret_cast<SharedStorage *>(dynamic_shared<char>() + coords.group * group_bytes);
}

} // namespace batched
