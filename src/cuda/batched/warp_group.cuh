// How small matrices are dealt out to threads. A crew of one or more warps takes a few members of the batch. In each
// warp a team of lanes has all the rows of one member, and the warps split the columns.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/ptx/warp.cuh"

namespace small {

template <class T>
constexpr int TYPE_OF = IS_COMPLEX<T> ? (sizeof(T) == 8 ? CROUT_C64 : CROUT_C128)
                                      : (sizeof(T) == 4 ? CROUT_F32 : CROUT_F64);

template <class Entry, int Lanes, int Rows, int Warps = 1, int Registers = 128, int Panel = 4> struct Shape {
    using T = Entry;
    static constexpr int LANES = Lanes; // in a team
    static constexpr int ROWS = Rows;   // in a lane
    static constexpr int WARPS = Warps; // in a crew
    static constexpr int PANEL = Panel; // columns eliminated between two updates of the others
    static constexpr int SIZE = LANES * ROWS;
    static constexpr int CHUNKS = SIZE / WARPS / PANEL; // panels in a warp
    static constexpr int MEMBERS = WARP / LANES;        // in a crew
    static constexpr int THREADS = WARP * WARPS;
    static constexpr int CREWS = WARPS == 1 ? 2 : 1; // in a block
    static constexpr int BLOCK = CREWS * THREADS;
    static constexpr int RESIDENT_BLOCKS = (65536 / Registers < 1024 ? 65536 / Registers : 1024) / BLOCK;
    static_assert(CHUNKS * PANEL * WARPS == SIZE && SIZE <= THREADS && (PANEL % Pack<T>::SIZE == 0 || LANES == 1));
};

// A thread's place in its crew, and the crew's place in the batch.
template <class S> struct Seat {
    int crew, thread, warp;
    int team, lane;
    int members; // none, for a crew past the end of the batch
    int64_t first_member;
    bool in_full_block;

    __device__ explicit Seat(int64_t count)
        : crew(S::CREWS > 1 ? threadIdx.x / S::THREADS : 0), thread(threadIdx.x % S::THREADS),
          warp(S::WARPS > 1 ? from_lane(int(threadIdx.x / WARP), 0) : 0), team(threadIdx.x % WARP / S::LANES),
          lane(threadIdx.x % S::LANES), first_member((int64_t(blockIdx.x) * S::CREWS + crew) * S::MEMBERS)
    {
        members = int(smaller(count - first_member, S::MEMBERS));
        in_full_block = (int64_t(blockIdx.x) + 1) * S::CREWS * S::MEMBERS <= count;
    }

    __device__ int row(int r) const { return lane + r * S::LANES; }
    __device__ int64_t member() const { return first_member + team; }
    // True for one team for each member, and for one thread.
    __device__ bool in_first_team() const { return warp == 0 && team < members; }
    __device__ bool leads() const { return in_first_team() && lane == 0; }

    __device__ void sync() const
    {
        if constexpr (S::WARPS == 1)
            __syncwarp();
        else
            __syncthreads();
    }
};

template <int LANES, class V, class Combine> __device__ inline V team_reduce(V value, Combine combine)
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

template <int LANES> __device__ inline unsigned team_max(unsigned value)
{
    if constexpr (LANES == WARP) {
        return warp_max(value);
    } else if constexpr (LANES == WARP / 2) {
        const bool second = threadIdx.x & LANES;
        const unsigned of_first = warp_max(second ? 0 : value), of_second = warp_max(second ? value : 0);
        return second ? of_second : of_first;
    } else {
        return team_reduce<LANES>(value, [](unsigned a, unsigned b) { return max(a, b); });
    }
}

template <int LANES> __device__ inline unsigned team_min(unsigned value)
{
    if constexpr (LANES >= WARP / 2)
        return ~team_max<LANES>(~value);
    else
        return team_reduce<LANES>(value, [](unsigned a, unsigned b) { return min(a, b); });
}

// Gives each crew `crew_bytes` of shared memory, a multiple of 16. Launches nothing where the device has too little.
template <class S, auto Kernel, class Job>
cudaError_t launch_crews(const launch_target *target, int64_t count, size_t crew_bytes, const Job &job)
{
    const Grid grid{divide_up(count, S::CREWS * S::MEMBERS), S::BLOCK, S::CREWS * crew_bytes};
    if (grid.shared_bytes > size_t(target->shared_bytes) || grid.blocks > INT32_MAX)
        return cudaErrorNotSupported;
    return launch<Kernel>(target, grid, job, int(crew_bytes));
}

template <class Room, class S> __device__ inline Room &crew_room(const Seat<S> &seat, int crew_bytes)
{
    return *reinterpret_cast<Room *>(dynamic_shared<char>() + seat.crew * crew_bytes);
}

} // namespace small
