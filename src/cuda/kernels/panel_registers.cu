// Factors a panel in the registers of one thread-block cluster. The time of LU is mostly the latency of choosing each
// pivot, so everything else is kept off that path:
//  - Each block sends its best row straight into the others' shared memory, so a column takes one trip and no
//    cluster-wide barrier.
//  - Only the next column is updated at once. The rest of the update waits until the next offers are in flight, and
//    the one row that is sent catches up on the way.
//  - Rows stay in their threads and track their positions. They move once, when the panel is written back.
//  - The registers shift left a column a step, so the loop needs no unrolling and stays in the instruction cache.
#include "cuda/kernels/kernels.h"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/pivot.cuh"
#include "ptx/async_copy.cuh"
#include "ptx/cluster.cuh"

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

template <class T, int WIDTH> struct Exchange {
    Slot<T, WIDTH> from_warps[2][PANEL_THREADS / WARP];
    // A block can be two columns ahead of one that still reads the pivot row of the column before.
    Slot<T, WIDTH> from_blocks[4][MOST_PANEL_BLOCKS];
    Barrier arrived[2];
};

template <class T, int WIDTH> __device__ const Slot<T, WIDTH> &best_of(const Slot<T, WIDTH> *slots, int count, int lane)
{
    const Candidate<T> candidate = slots[min(lane, count - 1)].offer.candidate;
    return slots[min(best_lane(lane < count ? candidate : Candidate<T>::none()), count - 1)];
}

// One thread's rows, before the step for column j.
template <class T, int WIDTH, int ROWS> struct Rows {
    T held[ROWS][WIDTH]; // from column j on, lacking the update of column j - 1
    T lead[ROWS];        // column j, up to date
    T multiplier[ROWS];  // of column j - 1
    int position[ROWS];  // -1 past the panel's end

    __device__ void nominate(Slot<T, WIDTH> &slot, int j, int live, int lane) const
    {
        Candidate<T> best = Candidate<T>::none();
        T pivot = lead[0];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const auto candidate = Candidate<T>::of(lead[r], position[r]);
            if ((position[r] >= j) & (r == 0 || candidate.beats(best)))
                best = candidate, pivot = lead[r];
        }
        if (lane != best_lane(best))
            return;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (ROWS == 1 || position[r] == best.position) {
                slot.multiplier[0].entries[0] = multiplier[r];
#pragma unroll
                for (int k = 0; k < WIDTH; k += Pack<T>::SIZE) {
                    Pack<T> piece;
#pragma unroll
                    for (int e = 0; e < Pack<T>::SIZE; e++)
                        piece.entries[e] = held[r][min(k + e + 1, WIDTH - 1)];
                    if (k < 8 || k / 8 * 8 < live)
                        *reinterpret_cast<Pack<T> *>(slot.offer.row + k) = piece;
                }
            }
        slot.offer.divisor = pivot_divisor(pivot);
        slot.offer.candidate = best;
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
    __device__ void eliminate(const Offer<T, WIDTH> &pivot, int j, T *finished, int stride)
    {
        const Divisor<T> divisor = pivot.divisor;
        const T next = pivot.row[0];
        const int taken = pivot.candidate.position;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            position[r] = position[r] == taken ? j : position[r] == j ? taken : position[r];
            const T quotient = divisor.divide(lead[r]);
            finished[r * stride] = position[r] > j ? quotient : lead[r];
            multiplier[r] = position[r] > j ? quotient : T{};
            lead[r] = multiply_add(-multiplier[r], next, held[r][0]);
        }
    }
};

template <class T, int WIDTH, int ROWS>
__global__ void __launch_bounds__(PANEL_THREADS, 1)
    factor_panel(Matrix<T> a, Matrix<int> pivots, int offset, Matrix<int> moves, int blocks)
{
    using OwnSlot = Slot<T, WIDTH>;
    constexpr int PACK = Pack<T>::SIZE;
    static_assert(OwnSlot::PIECES <= WARP && WIDTH % PACK == 0);
    auto &exchange = *kept_in_register(dynamic_shared<Exchange<T, WIDTH>>());
    const int lane = kept_in_register(threadIdx.x % WARP), warp = kept_in_register(threadIdx.x / WARP);
    const int threads = kept_in_register(blockDim.x), warps = threads / WARP;
    const int rank = kept_in_register(blockIdx.x % blocks), member = blockIdx.x / blocks;
    const int height = int(a.rows), width = int(a.cols), warp_top = rank * threads * ROWS + warp * WARP;

    // The warp's rows pass through here, by columns, on their way in and out, so either layout is read in whole lines.
    const int pitch = threads * ROWS + 1;
    T *staged = reinterpret_cast<T *>(&exchange + 1) + warp * WARP;
    const auto each_entry = [&](auto visit) {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
#pragma unroll 8
            for (int e = 0; e < WIDTH; e++) {
                const int owner = a.along_rows ? e * (WARP / WIDTH) + lane / WIDTH : lane;
                const int col = a.along_rows ? lane % WIDTH : e;
                visit(r, owner, col, staged[col * pitch + r * threads + owner]);
            }
    };

    if (warp == 0 && lane < WIDTH)
        exchange.from_blocks[3][0].offer.row[lane] = T{};
#if HOPPER_CODE
    if (blocks > 1) {
        if (threadIdx.x < 2)
            exchange.arrived[lane].initialise(1);
        sync_cluster();
    }
#endif
    __syncthreads();
    await_previous_kernel();
    a = a.member(member);
    each_entry([&](int r, int owner, int col, T &entry) {
        const int row = warp_top + r * threads + owner;
        const bool present = row < height && col < width;
        copy_async(&entry, present ? &a(row, col) : a.data, present);
    });
    await_all_copies();
    __syncwarp();

    Rows<T, WIDTH, ROWS> rows;
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
#pragma unroll
        for (int k = 0; k < WIDTH; k++)
            rows.held[r][k] = staged[k * pitch + r * threads + lane];
        const int row = warp_top + r * threads + lane;
        rows.lead[r] = rows.held[r][0], rows.multiplier[r] = T{}, rows.position[r] = row < height ? row : -1;
    }

    const int piece_index = min(lane, OwnSlot::PIECES - 1);
    const Offer<T, WIDTH> *pivot = &exchange.from_blocks[3][0].offer;
    int swapped_with = 0;
#pragma unroll 1
    for (int j = 0; j < width; j++) {
        const int live = width - 1 - j;
        OwnSlot *inbox = exchange.from_blocks[j % 4];
        T above[PACK];
#pragma unroll
        for (int e = 0; e < PACK; e++)
            above[e] = pivot->row[(piece_index * PACK + e + 1) % WIDTH];
        rows.nominate(exchange.from_warps[j % 2][warp], j, live, lane);
        __syncthreads();

        const OwnSlot &best = best_of(exchange.from_warps[j % 2], warps, lane);
        Pack<T> piece = reinterpret_cast<const Pack<T> *>(&best.offer)[piece_index];
        const T lacking = best.multiplier[0].entries[0];
#pragma unroll
        for (int e = 0; e < PACK; e++)
            if (piece_index < WIDTH / PACK)
                piece.entries[e] = multiply_add(-lacking, above[e], piece.entries[e]);

        if (blocks == 1) {
            if (lane == piece_index)
                reinterpret_cast<Pack<T> *>(&inbox[warp].offer)[lane] = piece;
            __syncwarp();
            rows.catch_up(pivot->row, live);
            pivot = &inbox[warp].offer;
        } else {
#if HOPPER_CODE
            Barrier &arrived = exchange.arrived[j % 2];
            uint4 bits;
            memcpy(&bits, &piece, sizeof bits);
            if (lane == piece_index)
                for (int to = warp; to < blocks; to += warps)
                    send_to_block(to, reinterpret_cast<uint4 *>(&inbox[rank].offer) + lane, bits, &arrived);
            if (warp == 0 && lane == 0)
                arrived.arrive_expecting(blocks * int(sizeof(Offer<T, WIDTH>)));
            __syncwarp();
            rows.catch_up(pivot->row, live);
            arrived.await(j / 2 % 2);
            pivot = &best_of(inbox, blocks, lane).offer;
#endif
        }
        rows.eliminate(*pivot, j, staged + j * pitch + lane, threads);
        swapped_with = lane == j ? pivot->candidate.position : swapped_with;
    }
    __syncwarp();

    each_entry([&](int r, int owner, int col, T &entry) {
        const int row = from_lane(rows.position[r], owner);
        if (row >= 0 && col < width)
            a(row, col) = entry;
    });
    moves = moves.member(member);
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        if (rows.position[r] >= 0 && rows.position[r] < width)
            moves(rows.position[r], 0) = warp_top + r * threads + lane;
    if (warp_top == 0 && lane < width) {
        moves(lane, 1) = rows.position[0];
        pivots.member(member)(lane) = offset + swapped_with;
    }
}

// Calls `function` with the type and the compiled number of rows a thread, or returns `otherwise` if there is none.
template <class T, int ROWS = 1, class Result, class Function>
Result for_rows(int rows_per_thread, Result otherwise, Function function)
{
    if constexpr (ROWS > MOST_PANEL_ROWS_PER_THREAD || width_for<T>(ROWS) == 0)
        return otherwise;
    else if (rows_per_thread == ROWS)
        return function(std::integral_constant<int, ROWS>{});
    else
        return for_rows<T, 2 * ROWS>(rows_per_thread, otherwise, function);
}

} // namespace

extern "C" int widest_panel(int type, int rows_per_thread)
{
    return for_type(type, [&](auto zero) { return width_for<decltype(zero)>(rows_per_thread); });
}

extern "C" size_t panel_shared_bytes(int type, panel_shape shape)
{
    return for_type(type, [&](auto zero) {
        using T = decltype(zero);
        const size_t staged = sizeof(T) * shape.width * (shape.threads * shape.rows_per_thread + 1);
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
