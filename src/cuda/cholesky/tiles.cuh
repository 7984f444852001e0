// Cholesky's factorisation in one launch, of a matrix, a tall panel or a batch. It is left-looking, by tiles.
//
// A block owns a tile, and each of its warps a strip of 16 columns. The block subtracts the strips to its left as they
// are published. Then its warps in turn factor their strips, or solve with the diagonal's, and publish them at once. So
// the next diagonal tile is only two short steps behind the last, while all other blocks work ahead on later columns.
// Tiles are handed out column by column by an atomic ticket, so a block only ever waits for blocks that are running.
#pragma once

#include "cuda/cholesky/strip_rows.cuh"
#include "cuda/cholesky/strip_sums.cuh"
#include "cuda/ptx/named_barrier.cuh"
#include "cuda/ptx/ordered.cuh"

namespace cholesky {

template <class T> constexpr int TILE_SIDE = sizeof(T) == 16 ? 32 : 64;

// Each counter has a cache line of its own, since many blocks poll it. The first is the ticket.
constexpr int COUNTER_STEP = 128 / sizeof(uint64_t);

struct TileOrder {
    int down, across, tiles; // of one member
    unsigned count, group;   // the members, and how many of them go through their columns side by side

    struct Place {
        unsigned member;
        int i, j;
    };

    __device__ Place operator[](unsigned ticket) const
    {
        const unsigned first = ticket / (group * tiles) * group, size = min(group, count - first);
        ticket -= first * tiles;
        int index = ticket / size, j = 0;
        while (index >= down - j)
            index -= down - j++;
        return {first + ticket % size, j + index, j};
    }
};

template <class T, bool BY_ROWS> class Tile {
    using S = Square<T, BY_ROWS>;
    static constexpr int SIDE = TILE_SIDE<T>, WARPS = SIDE / STRIP, STAGES = 3, FIELD_BITS = 64 / WARPS;

    struct Stage {
        S own_rows[WARPS], diagonal_rows[WARPS];
    };

    struct Finishing {
        S strips[WARPS][WARPS];
        // The diagonal tile. Its own diagonal is read only by broadcasts, so it can spare the padding.
        S below[WARPS * (WARPS - 1) / 2];
        Square<T, BY_ROWS, 0> diagonal[WARPS];
    };

  public:
    static constexpr int THREADS = WARPS * WARP;
    // Turing's shared memory holds no more than two blocks.
    static constexpr int RESIDENT = !COMPILED_WITH(GPU_CP_ASYNC) ? 2 : sizeof(T) == 4 ? 4 : 3;

    struct SharedStorage {
        union {
            Stage stages[STAGES];
            Finishing last;
        };
        unsigned ticket;
        int published;
    };
    static_assert(sizeof(SharedStorage) <= MIN_SHARED_BYTES);

  private:
    SharedStorage &shared;
    const Factor<T, BY_ROWS> &l;
    const int i, j, warp = from_lane(int(threadIdx.x / WARP), 0);
    uint64_t *const counters; // for each row of tiles, a field for each warp, which counts its finished strips

    __device__ int top() const { return i * SIDE; }
    __device__ int left() const { return j * SIDE + warp * STRIP; }

    // The strips, from the left, that a row of tiles has published.
    __device__ static int strips_in(uint64_t counter)
    {
        int least = INT32_MAX;
#pragma unroll
        for (int w = 0; w < WARPS; w++)
            least = min(least, int(counter >> w * FIELD_BITS & ((uint64_t(1) << FIELD_BITS) - 1)) * WARPS + w);
        return least;
    }

    // A whole warp waits until two rows have published more than `strips`, and returns how many both have.
    __device__ int await_rows(int first, int second, int strips) const
    {
        const int seen = strips_in(poll_acquiring(counters + (threadIdx.x % 2 ? first : second) * COUNTER_STEP,
                                                  [&](uint64_t counter) { return strips_in(counter) > strips; }));
        __syncwarp();
        return min(from_lane(seen, 0), from_lane(seen, 1));
    }

    __device__ void fetch_step(int step) const
    {
        Stage &stage = shared.stages[step % STAGES];
        l.fetch(stage.own_rows[warp], top() + warp * STRIP, step * STRIP);
        if (i != j)
            l.fetch(stage.diagonal_rows[warp], left(), step * STRIP);
        commit_copies();
    }

    __device__ void subtract_earlier_tiles(StripSums<S, SIDE> &sums) const
    {
        const int steps = j * WARPS;
        int published = 0, fetched = 0;
#pragma unroll 1
        for (int step = 0; step < steps; step++) {
            if (step == published) {
                if (warp == 0) {
                    const int seen = await_rows(i, j, step);
                    if (threadIdx.x == 0)
                        shared.published = seen;
                }
                __syncthreads();
                published = min(shared.published, steps);
#pragma unroll 1
                for (; fetched < min(published, step + STAGES - 1); fetched++)
                    fetch_step(fetched);
            }
            static_assert(STAGES == 3);
            if (fetched > step + 1)
                await_copies<1>();
            else
                await_copies<0>();
            __syncthreads();
            if (fetched < published)
                fetch_step(fetched++);
            const Stage &stage = shared.stages[step % STAGES];
            sums.subtract(stage.own_rows, (i == j ? stage.own_rows : stage.diagonal_rows)[warp]);
        }
        __syncthreads();
    }

    __device__ S &below_diagonal(int row, int col) const
    {
        return shared.last.below[row * (row - 1) / 2 + col];
    }

    __device__ void fetch_diagonal_strip() const
    {
        l.fetch(shared.last.diagonal[warp], left(), left());
#pragma unroll 1
        for (int row = warp + 1; row < WARPS; row++)
            l.fetch(below_diagonal(row, warp), j * SIDE + row * STRIP, left());
    }

    // Barrier 1 + w says that warp w's strip is finished, to the later ones of the `working` warps.
    template <bool WAITS, int W = 0> __device__ void meet_after(int finished, int working) const
    {
        if constexpr (W + 1 < WARPS) {
            if (finished != W)
                meet_after<WAITS, W + 1>(finished, working);
            else if (WAITS)
                wait_at_barrier<1 + W>((working - W) * WARP);
            else if (W + 1 < working)
                arrive_at_barrier<1 + W>((working - W) * WARP);
        }
    }

    __device__ void finish_strip(StripSums<S, SIDE> &sums, int working) const
    {
        const int number = j * WARPS + warp;
        S *const strip = shared.last.strips[warp];
        // If the diagonal is ahead, its strip comes in the background. If not, one warp at a time polls for it.
        const bool is_behind =
            i != j && __all_sync(ALL_LANES, strips_in(load_acquiring(counters + j * COUNTER_STEP)) > number);
        if (is_behind)
            fetch_diagonal_strip();
#pragma unroll 1
        for (int earlier = 0; earlier < warp; earlier++) {
            meet_after<true>(earlier, working);
            const S *const done = shared.last.strips[earlier];
            sums.subtract(done, i == j ? done[warp] : below_diagonal(warp, earlier));
        }
        sums.write(strip);
        __syncwarp();
        StripRows<S, SIDE> rows(strip, i == j ? warp * STRIP : 0);
        if (i == j) {
            rows.factor();
        } else {
            if (!is_behind) {
                await_rows(j, j, number);
                fetch_diagonal_strip();
            }
            await_all_copies();
            __syncwarp();
            rows.solve(shared.last.diagonal[warp]);
        }
        rows.write();
        __syncwarp();
        meet_after<false>(warp, working);
    }

    __device__ void publish_strip() const
    {
        const int first = i == j ? warp : 0;
#pragma unroll 1
        for (int down = first; down < WARPS; down++)
            l.store(shared.last.strips[warp][down], top() + down * STRIP, left());
        __syncwarp();
        if (counters && threadIdx.x % WARP == 0)
            add_releasing(counters + i * COUNTER_STEP, uint64_t(1) << warp * FIELD_BITS);
#pragma unroll 1
        for (int across = i == j ? warp + 1 : 0; across < WARPS && top() + across * STRIP < l.cols; across++)
            l.clear(left(), top() + across * STRIP);
    }

  public:
    __device__ Tile(SharedStorage &shared, const Factor<T, BY_ROWS> &l, int i, int j, uint64_t *counters)
        : shared(shared), l(l), i(i), j(j), counters(counters)
    {
    }

    // Rows and columns past the matrix's edges hold anything, since they reach no entry inside it.
    __device__ void make_from(const Matrix<T> &a) const
    {
        const int working = min((l.cols - j * SIDE + STRIP - 1) / STRIP, WARPS);
        StripSums<S, SIDE> sums(a, top(), left());
        subtract_earlier_tiles(sums);
        if (warp >= working)
            return;
        finish_strip(sums, working);
        publish_strip();
    }
};

template <class T, bool BY_ROWS>
__global__ void __launch_bounds__(Tile<T, BY_ROWS>::THREADS, Tile<T, BY_ROWS>::RESIDENT)
    factor_tiles(Factor<T, BY_ROWS> l, const Matrix<T> a, const TileOrder order, uint64_t *counters)
{
    auto &shared = *dynamic_shared<typename Tile<T, BY_ROWS>::SharedStorage>();
    await_previous_kernel();
    if (threadIdx.x == 0)
        shared.ticket = counters ? atomicAdd(reinterpret_cast<unsigned *>(counters), 1) : blockIdx.x;
    __syncthreads();
    const TileOrder::Place place = order[shared.ticket];
    l.data += place.member * l.batch_stride;
    if (counters)
        counters += (1 + int64_t(place.member) * order.down) * COUNTER_STEP;
    Tile<T, BY_ROWS>(shared, l, place.i, place.j, counters).make_from(a.member(place.member));
}

} // namespace cholesky
