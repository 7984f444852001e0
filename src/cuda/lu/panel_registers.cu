// Factors a panel in the registers of one thread-block cluster. The time of LU is mostly the latency of choosing each
// pivot, so everything else is kept off that path:
//  - Each block sends its best row straight into the others' shared memory, so a column takes one trip and no
//    cluster-wide barrier.
//  - Only the next column is updated at once. The rest of the update waits until the next offers are in flight, and
//    the one row that is sent catches up on the way.
//  - Rows stay in their threads and track their positions. They move once, when the panel is written back.
//  - The registers shift left a column a step, so the loop needs no unrolling and stays in the instruction cache.
#include "cuda/launch.cuh"
#include "cuda/lu/launchers.h"
#include "cuda/lu/pivot.cuh"
#include "cuda/ptx/async_copy.cuh"
#include "cuda/ptx/cluster.cuh"

#include <cstring>

namespace {

// A thread has 512 bytes of registers for its rows, and an offered row must go in one 16-byte piece a lane.
template <class T> constexpr int width_for(int rows_per_thread)
{
    const int in_registers = 512 / sizeof(T) / rows_per_thread, in_an_offer = sizeof(T) == 16 ? 16 : 32;
    return in_registers < 4 ? 0 : in_registers < in_an_offer ? in_registers : in_an_offer;
}

template <class T, int WIDTH> struct alignas(16) Offer {
    T row[WIDTH]; // right of the would-be pivot
    Divisor<T> divisor;
    Candidate<T> candidate;
};

// Padded to an odd number of pieces, so that a lane each can read their candidates without bank conflicts.
template <class T, int WIDTH> struct Slot {
    static constexpr int PIECES = sizeof(Offer<T, WIDTH>) / 16;
    Offer<T, WIDTH> offer;
    Pack<T> multiplier[1 + PIECES % 2]; // of the update that a warp's offer still lacks
};

// Where one column's offers meet. Slots that nobody fills keep a candidate that is out of the running.
template <class T, int WIDTH> struct Round {
    Slot<T, WIDTH> from_warps[PANEL_THREADS / WARP], from_blocks[MAX_CLUSTER_BLOCKS];
    Mbarrier arrived;
};

template <class T, int WIDTH> struct Exchange {
    // A block can be two columns ahead of one that still reads the pivot row of the column before.
    static constexpr int ROUNDS = 4;
    Round<T, WIDTH> rounds[ROUNDS];

    __device__ Round<T, WIDTH> &round(int column) { return rounds[unsigned(column) % ROUNDS]; }

    // By the whole block or cluster.
    __device__ void prepare(int blocks)
    {
        for (int i = threadIdx.x; i < ROUNDS * MAX_CLUSTER_BLOCKS; i += blockDim.x) {
            rounds[i % ROUNDS].from_blocks[i / ROUNDS].offer.candidate = Candidate<T>::none();
            if (i < ROUNDS * PANEL_THREADS / WARP)
                rounds[i % ROUNDS].from_warps[i / ROUNDS].offer.candidate = Candidate<T>::none();
            if (i < WIDTH)
                round(-1).from_blocks[0].offer.row[i] = T{};
        }
#if COMPILED_WITH(GPU_CLUSTERS)
        if (blocks > 1) {
            if (threadIdx.x < ROUNDS)
                rounds[threadIdx.x].arrived.initialise(1);
            sync_cluster();
        }
#else
        if (blocks > 1)
            __trap();
#endif
        __syncthreads();
    }
};

// What `read` takes from the best of the slots, given its index.
template <class T, int WIDTH, int COUNT, class Read>
__device__ auto read_best(const Slot<T, WIDTH> (&slots)[COUNT], int lane, Read read)
{
    const Candidate<T> candidate[] = {slots[lane & (COUNT - 1)].offer.candidate};
    const Search<COUNT, T, 1> search(candidate, lane & (COUNT - 1));
    auto taken = read(search.likely_index());
    if (__builtin_expect(search.is_near_tie(), false))
        taken = read(search.exact_index());
    return taken;
}

// What a step needs at once of its pivot's offer.
template <class T, int WIDTH> struct Pivot {
    unsigned slot;
    Divisor<T> divisor;
    T next;
    int position;

    __device__ static Pivot of(const Round<T, WIDTH> &round, unsigned slot)
    {
        const Offer<T, WIDTH> &offer = round.from_blocks[slot].offer;
        return {slot, offer.divisor, offer.row[0], offer.candidate.position};
    }
};

// A lane's 16 bytes of the block's best offer, up to date. `above` has the same entries of the last pivot row.
template <class T, int WIDTH>
__device__ Pack<T> best_piece(const Round<T, WIDTH> &round, int lane, unsigned index, const Pack<T> &above)
{
    return read_best(round.from_warps, lane, [&](unsigned best) {
        const Slot<T, WIDTH> &slot = round.from_warps[best];
        Pack<T> piece = reinterpret_cast<const Pack<T> *>(&slot.offer)[index];
#pragma unroll
        for (int e = 0; e < Pack<T>::SIZE; e++)
            multiply_add_if(index < WIDTH / Pack<T>::SIZE, -slot.multiplier[0].entries[0], above.entries[e],
                            piece.entries[e]);
        return piece;
    });
}

// One thread's rows, before the step for column j.
template <class T, int WIDTH, int ROWS> struct Rows {
    T held[ROWS][WIDTH]; // from column j on, lacking the update of column j - 1
    T lead[ROWS];        // column j, up to date
    T multiplier[ROWS];  // of column j - 1
    int position[ROWS];  // -1 past the panel's end

    // Registers can't be indexed, so this bisects for the row.
    template <bool MODERATE, int FIRST = 0, int COUNT = ROWS>
    __device__ void offer(Slot<T, WIDTH> &slot, int row, const Candidate<T> (&candidates)[ROWS], int live) const
    {
        if constexpr (COUNT > 1) {
            if (row < FIRST + COUNT / 2)
                offer<MODERATE, FIRST, COUNT / 2>(slot, row, candidates, live);
            else
                offer<MODERATE, FIRST + COUNT / 2, COUNT / 2>(slot, row, candidates, live);
        } else {
            slot.offer.candidate = candidates[FIRST];
            slot.multiplier[0].entries[0] = multiplier[FIRST];
#pragma unroll
            for (int k = 0; k < WIDTH; k += Pack<T>::SIZE) {
                Pack<T> piece;
#pragma unroll
                for (int e = 0; e < Pack<T>::SIZE; e++)
                    piece.entries[e] = held[FIRST][min(k + e + 1, WIDTH - 1)];
                if (k < 8 || k / 8 * 8 < live)
                    *reinterpret_cast<Pack<T> *>(slot.offer.row + k) = piece;
            }
            slot.offer.divisor =
                MODERATE ? Divisor<T>{moderate_reciprocal(lead[FIRST]), 1} : pivot_divisor(lead[FIRST]);
        }
    }

    // Puts the warp's best row in its slot. `live` columns are left after j.
    __device__ void nominate(Slot<T, WIDTH> &slot, int j, int live, int lane) const
    {
        Candidate<T> candidates[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            candidates[r] = position[r] >= j ? Candidate<T>::of(lead[r], position[r]) : Candidate<T>::none();
        const Search<ROWS * WARP, T, ROWS> search(candidates, lane);
        // With many rows, a second copy of the stores would cost more than waiting for the check.
        constexpr bool HOPEFUL = ROWS <= 4;
        unsigned best = search.likely_index();
        if (HOPEFUL && int(best % WARP) == lane)
            offer<true>(slot, best / WARP, candidates, live);
        if (const bool tie = search.is_near_tie(); tie | search.is_extreme() | !HOPEFUL) {
            if (tie)
                best = search.exact_index();
            __syncwarp();
            if (int(best % WARP) == lane)
                offer<false>(slot, best / WARP, candidates, live);
        }
    }

    // The branches skip finished columns, and also keep the compiler from sinking this past the wait that hides it.
    __device__ void catch_up(const T *last_pivot_row, int live)
    {
        constexpr int GROUP = WIDTH < 16 ? WIDTH : 16;
#pragma unroll
        for (int first = 0; first < WIDTH; first += GROUP)
            if (first <= live) {
#pragma unroll
                for (int k = first; k < first + GROUP; k += Pack<T>::SIZE) {
                    const Pack<T> piece = *reinterpret_cast<const Pack<T> *>(last_pivot_row + k);
#pragma unroll
                    for (int e = k == 0; e < Pack<T>::SIZE; e++)
#pragma unroll
                        for (int r = 0; r < ROWS; r++)
                            held[r][k + e - 1] = multiply_add(-multiplier[r], piece.entries[e], held[r][k + e]);
                }
            }
    }

    // Leaves column j of L or U in `finished`, a row every `stride` entries.
    __device__ void eliminate(const Pivot<T, WIDTH> &pivot, int j, T *finished, int stride)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            position[r] = position[r] == pivot.position ? j : position[r] == j ? pivot.position : position[r];
            const T quotient = pivot.divisor.divide(lead[r]);
            finished[r * stride] = position[r] > j ? quotient : lead[r];
            multiplier[r] = position[r] > j ? quotient : T{};
            lead[r] = multiply_add(-multiplier[r], pivot.next, held[r][0]);
        }
    }
};

// 32 rows of the panel in shared memory, by columns. Passing through here lets either layout move in whole lines.
template <class T, int WIDTH> struct Staged {
    static constexpr int PITCH = WARP + 1, ROWS_AT_ONCE = WARP / WIDTH;
    T entries[WIDTH * PITCH];

    __device__ void fetch(const Matrix<T> &a, int top, int lane)
    {
        const int row = a.along_rows ? lane / WIDTH : lane, col = a.along_rows ? lane % WIDTH : 0;
        const int rows_left = int(a.rows) - top - row;
        const int count = col >= a.cols || rows_left <= 0 ? 0
                          : a.along_rows                  ? (rows_left + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE
                                                          : int(a.cols);
        const int64_t stride = a.along_rows ? ROWS_AT_ONCE * a.row_stride : a.col_stride;
        const T *from = &a(top + row, col);
        T *to = entries + col * PITCH + row;
#pragma unroll 8
        for (int e = 0; e < WIDTH; e++, from += stride, to += a.along_rows ? ROWS_AT_ONCE : PITCH)
            if (e < count)
                copy_async(to, from);
    }

    // Each lane's row goes to its `position`, unless that is negative.
    __device__ void store(const Matrix<T> &a, int position, int lane) const
    {
        constexpr int BATCH = WIDTH < 8 ? WIDTH : 8;
        const int cols = int(a.cols);
#pragma unroll 1
        for (int first = 0; first < WIDTH; first += BATCH) {
            T values[BATCH];
            if (a.along_rows) {
                int rows[BATCH];
#pragma unroll
                for (int e = 0; e < BATCH; e++) {
                    const int owner = (first + e) * ROWS_AT_ONCE + lane / WIDTH;
                    values[e] = entries[lane % WIDTH * PITCH + owner];
                    rows[e] = from_lane(position, owner);
                }
#pragma unroll
                for (int e = 0; e < BATCH; e++)
                    if (T *to = &a(unsigned(rows[e]), lane % WIDTH); (rows[e] >= 0) & (lane % WIDTH < cols))
                        *to = values[e];
            } else {
                T *to = &a(position, first);
#pragma unroll
                for (int e = 0; e < BATCH; e++)
                    values[e] = entries[(first + e) * PITCH + lane];
#pragma unroll
                for (int e = 0; e < BATCH; e++, to += a.col_stride)
                    if ((position >= 0) & (first + e < cols))
                        *to = values[e];
            }
        }
    }
};

template <class T, int WIDTH, int ROWS>
__global__ void __launch_bounds__(PANEL_THREADS, ROWS == 1 && sizeof(T) <= 8 ? 2 : 1)
    factor_panel(Matrix<T> a, Matrix<int> pivots, int offset, Matrix<int> moves, int cluster)
{
    using OwnStaged = Staged<T, WIDTH>;
    constexpr int PACK = Pack<T>::SIZE, PIECES = Slot<T, WIDTH>::PIECES;
    constexpr int ROW_PIECES = WIDTH / PACK;
    static_assert(PIECES <= WARP && WIDTH % PACK == 0);
    auto &exchange = *kept_in_register(dynamic_shared<Exchange<T, WIDTH>>());
    const int lane = kept_in_register(threadIdx.x % WARP), warp = kept_in_register(threadIdx.x / WARP);
    const int warps = kept_in_register(blockDim.x / WARP), blocks = kept_in_register(cluster);
    const int rank = kept_in_register(blockIdx.x % cluster), width = kept_in_register(int(a.cols));
    const int member = blockIdx.x / cluster, top = (rank * warps + warp) * ROWS * WARP;
    OwnStaged *staged = reinterpret_cast<OwnStaged *>(&exchange + 1) + warp * ROWS;
    a = a.member(member), pivots = pivots.member(member), moves = moves.member(member);
    exchange.prepare(blocks);
    await_previous_kernel();

#pragma unroll 1
    for (int r = 0; r < ROWS; r++)
        staged[r].fetch(a, top + r * WARP, lane);
    await_all_copies();
    __syncwarp();
    Rows<T, WIDTH, ROWS> rows;
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
#pragma unroll
        for (int k = 0; k < WIDTH; k++)
            rows.held[r][k] = staged[r].entries[k * OwnStaged::PITCH + lane];
        const int row = top + r * WARP + lane;
        rows.lead[r] = rows.held[r][0], rows.multiplier[r] = T{}, rows.position[r] = row < a.rows ? row : -1;
    }

    const unsigned piece_index = min(lane, PIECES - 1);
    Pivot<T, WIDTH> pivot{};
    // A lane sends its piece while more columns than this are left, since those of finished columns are of no use.
    const bool sends = lane < PIECES && warp * SENDS_PER_WARP < blocks;
    const int columns_before_piece = lane < ROW_PIECES ? lane * PACK : -1;
    [[maybe_unused]] const int sends_above = kept_in_register(sends ? columns_before_piece : WIDTH);
    int swapped_with = 0;
#pragma unroll 1
    for (int j = 0; j < width; j++) {
        const int live = width - 1 - j;
        Round<T, WIDTH> &round = exchange.round(j);
        const T *const last_pivot_row = exchange.round(j - 1).from_blocks[pivot.slot].offer.row;
        Pack<T> above;
#pragma unroll
        for (int e = 0; e < PACK; e++)
            above.entries[e] = last_pivot_row[(piece_index * PACK + e + 1) % WIDTH];
        rows.nominate(round.from_warps[warp], j, live, lane);
        __syncthreads();

        const Pack<T> piece = best_piece(round, lane, piece_index, above);
        if (!COMPILED_WITH(GPU_CLUSTERS) || blocks == 1) {
            if (lane < PIECES)
                reinterpret_cast<Pack<T> *>(&round.from_blocks[warp].offer)[lane] = piece;
            __syncwarp();
            pivot = Pivot<T, WIDTH>::of(round, warp);
            rows.catch_up(last_pivot_row, live);
        } else {
#if COMPILED_WITH(GPU_CLUSTERS)
            uint4 bits;
            memcpy(&bits, &piece, sizeof bits);
            if (live > sends_above) {
#pragma unroll
                for (int i = 0; i < SENDS_PER_WARP; i++)
                    st_async(warp * SENDS_PER_WARP + i,
                             reinterpret_cast<uint4 *>(&round.from_blocks[rank].offer) + lane, bits, &round.arrived);
            }
            if (warp == warps - 1 && lane == 0)
                round.arrived.arrive_expecting(blocks * 16 * (PIECES - ROW_PIECES + unsigned(live + PACK - 1) / PACK));
            __syncwarp();
            rows.catch_up(last_pivot_row, live);
            round.arrived.await(unsigned(j) / exchange.ROUNDS % 2);
            pivot = read_best(round.from_blocks, lane, [&](unsigned best) { return Pivot<T, WIDTH>::of(round, best); });
#endif
        }
        rows.eliminate(pivot, j, staged->entries + j * OwnStaged::PITCH + lane, WIDTH * OwnStaged::PITCH);
        swapped_with = lane == j ? pivot.position : swapped_with;
    }
    __syncwarp();

#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        staged[r].store(a, rows.position[r], lane);
        if (rows.position[r] >= 0 && rows.position[r] < width)
            moves(rows.position[r], 0) = top + r * WARP + lane;
    }
    if (top == 0 && lane < width) {
        moves(lane, 1) = rows.position[0];
        pivots(lane) = offset + swapped_with;
    }
}

// Calls `function` with the type and the compiled number of rows a thread, or returns `otherwise` if there is none.
template <class T, int ROWS = 1, class Result, class Function>
Result for_rows(int rows_per_thread, Result otherwise, Function function)
{
    if constexpr (ROWS > MAX_PANEL_ROWS_PER_THREAD || width_for<T>(ROWS) == 0)
        return otherwise;
    else if (rows_per_thread == ROWS)
        return function(std::integral_constant<int, ROWS>{});
    else
        return for_rows<T, 2 * ROWS>(rows_per_thread, otherwise, function);
}

} // namespace

extern "C" int max_panel_width(int type, int rows_per_thread)
{
    return for_type(type, [&](auto zero) { return width_for<decltype(zero)>(rows_per_thread); });
}

extern "C" size_t panel_shared_bytes(int type, panel_shape shape)
{
    return for_type(type, [&](auto zero) {
        using T = decltype(zero);
        const size_t staged = sizeof(T) * shape.width * (WARP + 1) * (shape.threads / WARP * shape.rows_per_thread);
        return for_rows<T>(shape.rows_per_thread, SIZE_MAX,
                           [&](auto rows) { return sizeof(Exchange<T, width_for<T>(rows)>) + staged; });
    });
}

extern "C" cudaError_t launch_register_panel(const launch_target *target, panel_shape shape, view panel, view pivots,
                                             int64_t offset, view moves)
{
    const Grid grid{shape.blocks * panel.count, shape.threads, panel_shared_bytes(panel.type, shape),
                    int(shape.blocks)};
    return for_type(panel.type, [&](auto zero) {
        using T = decltype(zero);
        return for_rows<T>(shape.rows_per_thread, cudaErrorInvalidValue, [&](auto rows) {
            return launch<factor_panel<T, width_for<T>(rows), rows>>(
                target, grid, Matrix<T>(panel), Matrix<int>(pivots), int(offset), Matrix<int>(moves), grid.cluster);
        });
    });
}
