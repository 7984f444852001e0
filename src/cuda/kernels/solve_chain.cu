// Solves with a large triangle and few columns in one launch. Each block owns a band of rows. It takes out the bands
// above as their blocks publish them, with the next tile of the matrix already in its registers, then substitutes and
// publishes in turn. Bands are handed out by an atomic ticket, so a block only ever waits for blocks that are running.
#include "cuda/kernels/kernels.h"
#include "cuda/kernels/triangle.cuh"
#include "ptx/flag.cuh"

namespace {

// A row's dot product is shared between PARTS threads.
constexpr int THREADS = 512, PARTS = 8, ROWS_AT_ONCE = THREADS / PARTS;

template <class T, int COLS> struct Shared {
    using Diagonal = Triangle<T, DEEPEST_LEVELS<T>>;
    Diagonal diagonal;
    T known[COLS][Diagonal::SIZE];
    T partial[COLS][PARTS][Diagonal::SIZE + 4];
    int ticket;
};

template <class T, int COLS>
__global__ void __launch_bounds__(THREADS, 1)
    solve_band(Matrix<T> lower, bool unit, Matrix<T> b, int groups, int *counters, const int32_t *skip)
{
    constexpr int LEVELS = DEEPEST_LEVELS<T>, SIZE = LEVELS * WARP, ROWS = SIZE / ROWS_AT_ONCE, TERMS = SIZE / PARTS;
    auto &shared = *dynamic_shared<Shared<T, COLS>>();
    const int thread = threadIdx.x, lane = thread % WARP, warp = thread / WARP;
    await_previous_kernel();
    if (skip && *skip)
        return;
    if (thread == 0)
        shared.ticket = atomicAdd(counters, 1);
    __syncthreads();
    const int band = shared.ticket / groups, group = shared.ticket % groups;
    const int64_t top = int64_t(band) * SIZE;
    const int depth = int(smaller(SIZE, b.rows - top)), width = int(smaller(COLS, b.cols - group * COLS));
    int *bands_solved = counters + 1 + group;
    b.data += group * COLS * b.col_stride;
    lower.data += top * lower.row_stride;

    Matrix<T> corner = lower;
    corner.data += top * lower.col_stride;
    shared.diagonal.template fetch<THREADS>(corner, depth, unit);

    const int row = lower.along_rows ? thread / PARTS : thread % ROWS_AT_ONCE;
    const int part = lower.along_rows ? thread % PARTS : thread / ROWS_AT_ONCE;
    T sums[ROWS][COLS];
#pragma unroll
    for (int e = 0; e < ROWS * COLS; e++) {
        const int i = row + e / COLS * ROWS_AT_ONCE, c = e % COLS;
        sums[e / COLS][c] = part == 0 && i < depth && c < width ? b(top + i, c) : T{};
    }
    for (int above = 0, seen = 0; above < band; above++) {
        T tile[ROWS][TERMS];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const T *entry = &lower(min(row + r * ROWS_AT_ONCE, depth - 1), int64_t(above) * SIZE + part);
#pragma unroll
            for (int k = 0; k < TERMS; k++, entry += PARTS * lower.col_stride)
                tile[r][k] = *entry;
        }
        if (thread == 0 && seen <= above)
            seen = await_published(bands_solved, above + 1);
        __syncthreads();
        if (const int c = thread / SIZE; c < COLS)
            shared.known[c][thread % SIZE] = c < width ? -b(int64_t(above) * SIZE + thread % SIZE, c) : T{};
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TERMS; k++)
#pragma unroll
            for (int e = 0; e < ROWS * COLS; e++)
                sums[e / COLS][e % COLS] =
                    multiply_add(conjugate_if(lower.conjugated, tile[e / COLS][k]),
                                 shared.known[e % COLS][part + k * PARTS], sums[e / COLS][e % COLS]);
    }
#pragma unroll
    for (int e = 0; e < ROWS * COLS; e++)
        shared.partial[e % COLS][part][row + e / COLS * ROWS_AT_ONCE] = sums[e / COLS][e % COLS];
    await_all_copies();
    __syncthreads();

    if (warp < width) {
        T x[LEVELS][1] = {};
#pragma unroll
        for (int e = 0; e < LEVELS * PARTS; e++)
            x[e % LEVELS][0] = x[e % LEVELS][0] + shared.partial[warp][e / LEVELS][e % LEVELS * WARP + lane];
#pragma unroll
        for (int level = 0; level < LEVELS; level++)
            x[level][0] = level * WARP + lane < depth ? x[level][0] : T{};
        shared.diagonal.substitute(x, depth, unit, lower.conjugated);
#pragma unroll
        for (int level = 0; level < LEVELS; level++)
            if (level * WARP + lane < depth)
                b(top + level * WARP + lane, warp) = x[level][0];
    }
    __syncthreads();
    if (thread == 0)
        publish(bands_solved, band + 1);
}

template <class T, int COLS>
cudaError_t solve(const launch_target *target, view lower, bool unit, view b, int *counters, const int32_t *skip)
{
    static_assert(sizeof(Shared<T, COLS>) <= 128 << 10, "what solve_leaf_size allows for");
    const int groups = int(divide_up(b.cols, COLS));
    const Grid grid{divide_up(b.rows, DEEPEST_LEVELS<T> * WARP) * groups, THREADS, sizeof(Shared<T, COLS>)};
    return launch<solve_band<T, COLS>>(target, grid, Matrix<T>(lower), unit, Matrix<T>(b), groups, counters, skip);
}

} // namespace

extern "C" cudaError_t launch_solve_chain(const launch_target *target, view lower, bool unit, view b, int *counters,
                                          const int32_t *skip)
{
    return for_type(b.type, [&](auto zero) {
        using T = decltype(zero);
        return (b.cols == 1 ? solve<T, 1> : solve<T, 4>)(target, lower, unit, b, counters, skip);
    });
}
