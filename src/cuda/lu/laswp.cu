// Row swaps, as in LAPACK's laswp. Pivots must be applied in sequence, so they are first composed into moves, which can
// all happen at once.
#include "base/verdict.h"
#include "cuda/elementwise/sweep.cuh"
#include "cuda/lu/launchers.h"
#include "cuda/ptx/async_copy.cuh"
#include "cuda/ptx/uniform.cuh"

namespace {

constexpr int TRACE_WARPS = 8, TRACE_BATCH = 16;
// From so many rows for each multiprocessor, a warp for each row is too many.
constexpr int MANY_ROWS = 128, MAX_ROWS_BY_THREADS = 256;

// Pivots that come with findings are the caller's, and may name rows that don't exist. Such a pivot swaps nothing.
struct PivotRange {
    unsigned end;

    __device__ PivotRange(int depth, const Matrix<int> &findings) : end(findings.cols > 0 ? depth : UINT32_MAX) {}
    __device__ bool has(int row) const { return unsigned(row) < end; }
};

// The swaps that a warp looks at together, of which a lane has every 32nd. Turns count the swaps in the order in which
// they are followed.
struct SwapBatch {
    const int depth, offset, first_turn;
    const bool backwards;
    const PivotRange range;
    int pivots[TRACE_BATCH];

    __device__ int step_at(int turn) const { return backwards ? depth - 1 - turn : turn; }
    __device__ int own_turn(int i) const { return first_turn + i * WARP + threadIdx.x % WARP; }

    __device__ void load(const Matrix<int> &all)
    {
#pragma unroll
        for (int i = 0; i < TRACE_BATCH; i++)
            pivots[i] = all(step_at(min(own_turn(i), depth - 1)));
    }

    __device__ bool touches(int place) const
    {
        bool any = unsigned(step_at(place) - first_turn) < TRACE_BATCH * WARP;
#pragma unroll
        for (const int pivot : pivots)
            any |= pivot == place + offset;
        return __any_sync(ALL_LANES, any);
    }

    // Where the swaps take the row at `place`.
    __device__ int follow(int place) const
    {
#pragma unroll
        for (int i = 0; i < TRACE_BATCH && first_turn + i * WARP < depth; i++) {
            const int step = step_at(own_turn(i)), partner = pivots[i] - offset;
            const bool swaps = own_turn(i) < depth && range.has(partner);
            unsigned ahead = ALL_LANES;
            while (const unsigned lanes =
                       __ballot_sync(ALL_LANES, swaps && (place == step || place == partner)) & ahead) {
                place = from_lane(place == step ? partner : step, __ffs(lanes) - 1);
                ahead = ~(lanes ^ (lanes - 1));
            }
        }
        return place;
    }
};

// Each warp follows a few rows through all of the swaps: backwards for column 0 of the moves, forwards for column 1.
// Few swaps touch a given row, so one vote passes over most batches. The first lanes keep a row's place each.
__global__ void __launch_bounds__(TRACE_WARPS *WARP) trace_rows(Matrix<int> pivots, int offset, Matrix<int> moves,
                                                                Matrix<int> findings, int blocks_down, int rows_a_warp)
{
    const int depth = int(pivots.rows), lane = threadIdx.x % WARP;
    const int top = (blockIdx.x % blocks_down * TRACE_WARPS + warp_uniform(threadIdx.x / WARP)) * rows_a_warp;
    const int column = blockIdx.x / blocks_down % int(moves.cols), member = blockIdx.x / blocks_down / int(moves.cols);
    const int rows = min(rows_a_warp, depth - top);
    await_previous_kernel();
    if (rows <= 0)
        return;
    pivots = pivots.member(member);
    const PivotRange range(depth, findings);
    int own_place = top + lane;
#pragma unroll 1
    for (int turn = 0; turn < depth; turn += TRACE_BATCH * WARP) {
        SwapBatch swaps{depth, offset, turn, column == 0, range, {}};
        swaps.load(pivots);
#pragma unroll 1
        for (int row = 0; row < rows; row++)
            if (int place = from_lane(own_place, row); swaps.touches(place)) {
                place = swaps.follow(place);
                own_place = lane == row ? place : own_place;
            }
    }
    if (lane >= rows)
        return;
    if (findings.cols > 0 && !range.has(pivots(top + lane) - offset))
        *findings.member(member).data = FOUND_BAD_PIVOTS;
    moves.member(member)(top + lane, column) = own_place;
}

// The same with a thread for each row, which is less work where a batch is large.
__global__ void __launch_bounds__(SWEEP_THREADS)
    trace_many_rows(Sweep<1> sweep, Matrix<int> pivots, int offset, Matrix<int> moves, Matrix<int> findings)
{
    const Place at = sweep.place();
    const int depth = int(pivots.rows);
    await_previous_kernel();
    if (!at.inside || at.first_row >= depth)
        return;
    pivots = pivots.member(at.member);
    int place = int(at.first_row);
    const PivotRange range(depth, findings);
    if (!range.has(pivots(place) - offset))
        *findings.member(at.member).data = FOUND_BAD_PIVOTS;
    const int direction = at.col == 0 ? -1 : 1;
    int step = at.col == 0 ? depth - 1 : 0;
    const int *next = &pivots(step);
#pragma unroll 8
    for (int turn = 0; turn < depth; turn++, step += direction, next += direction * pivots.row_stride) {
        const int pivot = *next - offset, partner = range.has(pivot) ? pivot : step;
        place = place == step ? partner : place == partner ? step : place;
    }
    moves.member(at.member)(at.first_row, at.col) = place;
}

constexpr int MOVE_THREADS = 512, MOVE_BATCH = 4;

// A block takes 2^width_bits columns. It fetches all that will end up in the top rows before it overwrites any of it.
template <class T>
__global__ void __launch_bounds__(MOVE_THREADS) move_rows(Matrix<T> a, Matrix<int> moves, int width_bits, int slabs)
{
    T *arriving = dynamic_shared<T>();
    const int depth = int(moves.rows), member = blockIdx.x / slabs;
    const int64_t left = int64_t(blockIdx.x % slabs) << width_bits;
    const int width = int(smaller(1 << width_bits, a.cols - left)), entries = depth << width_bits;
    const auto row_of = [&](int e) { return a.along_rows ? e >> width_bits : e % depth; };
    const auto col_of = [&](int e) { return a.along_rows ? e & ((1 << width_bits) - 1) : e / depth; };
    await_previous_kernel();
    a = a.member(member), moves = moves.member(member);
    a.data += left * a.col_stride;

#pragma unroll MOVE_BATCH
    for (int e = threadIdx.x; e < entries; e += MOVE_THREADS)
        if (col_of(e) < width)
            copy_async(&arriving[e], &a(moves(row_of(e), 0), col_of(e)));
    await_all_copies();
    __syncthreads();
    for (int first = threadIdx.x; first < entries; first += MOVE_BATCH * MOVE_THREADS) {
        T leaving[MOVE_BATCH];
        int destination[MOVE_BATCH];
#pragma unroll
        for (int i = 0, e = first; i < MOVE_BATCH; i++, e += MOVE_THREADS) {
            const bool inside = e < entries && col_of(e) < width;
            destination[i] = inside ? moves(row_of(e), 1) : -1;
            leaving[i] = inside ? a(row_of(e), col_of(e)) : T{};
        }
#pragma unroll
        for (int i = 0, e = first; i < MOVE_BATCH; i++, e += MOVE_THREADS) {
            if (destination[i] >= depth)
                a(destination[i], col_of(e)) = leaving[i];
            if (destination[i] >= 0)
                a(row_of(e), col_of(e)) = arriving[e];
        }
    }
}

// Both views have been transposed if `turned`, so that it is their columns that are permuted.
template <class T>
__global__ void __launch_bounds__(SWEEP_THREADS)
    permute_rows(Sweep<4> sweep, Matrix<T> out, Matrix<T> in, Matrix<int> order, bool turned, bool backwards)
{
    const Place at = sweep.place();
    await_previous_kernel();
    if (!at.inside)
        return;
    out = out.member(at.member), in = in.member(at.member), order = order.member(at.member);
    T entries[4];
    int64_t rows[4], cols[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        rows[i] = smaller(at.row(i), out.rows - 1);
        const int64_t other_row = turned ? rows[i] : order(rows[i]), other_col = turned ? order(at.col) : at.col;
        entries[i] = backwards ? in.value(rows[i], at.col) : in.value(other_row, other_col);
        rows[i] = backwards ? other_row : rows[i];
        cols[i] = backwards ? other_col : at.col;
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (at.row(i) < out.rows)
            out(rows[i], cols[i]) = entries[i];
}

} // namespace

extern "C" cudaError_t launch_trace_rows(const launch_target *target, view pivots, int64_t offset, view moves,
                                         view findings)
{
    if (pivots.rows * moves.count > int64_t(MANY_ROWS) * target->multiprocessors &&
        pivots.rows <= MAX_ROWS_BY_THREADS) {
        const Sweep<1> sweep(pivots.rows, moves.cols, moves.count);
        return launch<trace_many_rows>(target, sweep.grid(), sweep, Matrix<int>(pivots), int(offset),
                                       Matrix<int>(moves), Matrix<int>(findings));
    }
    // Rows share a warp's loads, as far as that leaves enough warps to hide them.
    constexpr int ENOUGH_WARPS = 32, MAX_ROWS_A_WARP = 8;
    const int rows_a_warp = int(smaller(
        divide_up(pivots.rows * moves.cols * moves.count, ENOUGH_WARPS * target->multiprocessors), MAX_ROWS_A_WARP));
    const int blocks_down = int(divide_up(pivots.rows, TRACE_WARPS * rows_a_warp));
    return launch<trace_rows>(target, {blocks_down * moves.cols * moves.count, TRACE_WARPS * WARP}, Matrix<int>(pivots),
                              int(offset), Matrix<int>(moves), Matrix<int>(findings), blocks_down, rows_a_warp);
}

extern "C" cudaError_t launch_move_rows(const launch_target *target, view a, view moves)
{
    // A block takes up to a cache line of each row, but less rather than leave multiprocessors idle or overrun shared
    // memory.
    int width_bits = 0;
    for (int64_t wider = 2 * entry_bytes(a.type);
         wider <= 128 && wider * moves.rows <= (wider <= 64 ? target->limits.block_shared
                                                            : smaller(64 << 10, target->limits.total_shared / 2));
         wider *= 2)
        if (wider <= 32 || a.cols * a.count * entry_bytes(a.type) / wider >= target->multiprocessors)
            width_bits++;
    const int slabs = int(divide_up(a.cols, 1 << width_bits));
    return for_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        return launch<move_rows<T>>(target, {slabs * a.count, MOVE_THREADS, (moves.rows << width_bits) * sizeof(T)},
                                    Matrix<T>(a), Matrix<int>(moves), width_bits, slabs);
    });
}

extern "C" cudaError_t launch_permute_rows(const launch_target *target, view out, view in, view order, bool backwards)
{
    const bool turned = runs_along_rows(out);
    if (turned)
        out = transposed(out), in = transposed(in);
    const Sweep<4> sweep(out.rows, out.cols, out.count);
    return for_type(out.type, [&](auto zero) {
        using T = decltype(zero);
        return launch<permute_rows<T>>(target, sweep.grid(), sweep, Matrix<T>(out), Matrix<T>(in), Matrix<int>(order),
                                       turned, backwards);
    });
}
