// The chain: solves with a large triangle and few columns (trsv, or a thin trsm) in one launch. Each block owns a band
// of rows. It subtracts the bands above as their blocks publish them, with the next tile of the matrix already in its
// registers, then substitutes and publishes in turn. Bands are handed out by an atomic ticket, so a block only ever
// waits for blocks that are running.
#include "cuda/trsm/launchers.h"
#include "cuda/trsm/triangle.cuh"

#include <cstring>

namespace {

// A row's dot product is shared between PARTS threads.
constexpr int THREADS = 256, PARTS = 8, ROWS_AT_ONCE = THREADS / PARTS;

template <class T, int PER_LANE, int COLS> struct SharedStorage {
    using Diagonal = Triangle<T, PER_LANE>;
    Diagonal diagonal;
    T known[2][COLS][Diagonal::SIZE];
    T partial[COLS][PARTS][PER_LANE][WARP + 1];
    int ticket;
};

// A solved entry is its own signal: the mailbox starts with all bits set, which is a NaN that is never posted.
template <class T> using Word = decltype(magnitude_bits(Real<T>{}));

template <class T> __device__ void post(T *box, T value)
{
    Word<T> words[sizeof(T) / sizeof(Word<T>)];
    memcpy(words, &value, sizeof value);
    volatile Word<T> *to = reinterpret_cast<Word<T> *>(box);
    for (const Word<T> word : words)
        *to++ = word == ~Word<T>{} ? word >> 1 : word;
}

template <class T> __device__ T collect(const T *box)
{
    Word<T> words[sizeof(T) / sizeof(Word<T>)];
    const volatile Word<T> *from = reinterpret_cast<const Word<T> *>(box);
    for (Word<T> &word : words) {
        do
            word = *from;
        while (word == ~Word<T>{});
        from++;
    }
    T value;
    memcpy(&value, words, sizeof value);
    return value;
}

template <class T, int PER_LANE, int COLS>
__global__ void __launch_bounds__(THREADS, 1)
    solve_band(Matrix<T> lower, bool unit, Matrix<T> b, int groups, T *mailbox, const int32_t *skip)
{
    constexpr int SIZE = PER_LANE * WARP;
    constexpr int ROWS = SIZE / ROWS_AT_ONCE, TERMS = SIZE / PARTS;
    auto &shared = *dynamic_shared<SharedStorage<T, PER_LANE, COLS>>();
    const int thread = threadIdx.x, lane = thread % WARP, warp = thread / WARP;
    await_previous_kernel();
    if (skip && *skip)
        return;
    if (thread == 0)
        shared.ticket = atomicAdd(reinterpret_cast<int *>(mailbox + b.rows * b.cols), 1) + 1;
    __syncthreads();
    const int band = shared.ticket / groups, group = shared.ticket % groups;
    const int64_t top = int64_t(band) * SIZE;
    const int depth = int(smaller(SIZE, b.rows - top)), width = int(smaller(COLS, b.cols - group * COLS));
    mailbox += group * COLS * b.rows;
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
    for (int above = 0; above < band; above++) {
        T tile[ROWS][TERMS];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const T *entry = &lower(min(row + r * ROWS_AT_ONCE, depth - 1), int64_t(above) * SIZE + part);
#pragma unroll
            for (int k = 0; k < TERMS; k++, entry += PARTS * lower.col_stride)
                tile[r][k] = *entry;
        }
        auto &known = shared.known[above % 2];
        for (int e = thread; e < COLS * SIZE; e += THREADS)
            known[e / SIZE][e % SIZE] =
                e / SIZE < width ? collect(mailbox + e / SIZE * b.rows + above * SIZE + e % SIZE) : T{};
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TERMS; k++)
#pragma unroll
            for (int e = 0; e < ROWS * COLS; e++)
                sums[e / COLS][e % COLS] = multiply_add(-conjugate_if(lower.conjugated, tile[e / COLS][k]),
                                                        known[e % COLS][part + k * PARTS], sums[e / COLS][e % COLS]);
    }
#pragma unroll
    for (int e = 0; e < ROWS * COLS; e++) {
        const int i = row + e / COLS * ROWS_AT_ONCE;
        shared.partial[e % COLS][part][i % PER_LANE][i / PER_LANE] = i < depth ? sums[e / COLS][e % COLS] : T{};
    }
    await_all_copies();
    __syncthreads();
    if (warp >= width)
        return;

    T x[PER_LANE][1] = {};
#pragma unroll
    for (int e = 0; e < PER_LANE * PARTS; e++)
        x[e % PER_LANE][0] = x[e % PER_LANE][0] + shared.partial[warp][e / PER_LANE][e % PER_LANE][lane];
    shared.diagonal.substitute(x, depth, unit, lower.conjugated);
#pragma unroll
    for (int r = 0; r < PER_LANE; r++)
        if (const int i = lane * PER_LANE + r; i < depth) {
            post(mailbox + warp * b.rows + top + i, x[r][0]);
            b(top + i, warp) = x[r][0];
        }
}

// Bands are as deep as a leaf, or half of that where shared memory is short.
template <class T, int COLS, int PER_LANE = MAX_ROWS_PER_LANE<T>>
cudaError_t solve(const launch_target *target, view lower, bool unit, view b, void *mailbox, const int32_t *skip)
{
    constexpr size_t BYTES = sizeof(SharedStorage<T, PER_LANE, COLS>);
    if constexpr (BYTES > MIN_SHARED_BYTES)
        if (BYTES > size_t(target->limits.block_shared))
            return solve<T, COLS, PER_LANE / 2>(target, lower, unit, b, mailbox, skip);
    const int groups = int(divide_up(b.cols, COLS));
    const Grid grid{divide_up(b.rows, PER_LANE * WARP) * groups, THREADS, BYTES};
    return launch<solve_band<T, PER_LANE, COLS>>(target, grid, Matrix<T>(lower), unit, Matrix<T>(b), groups,
                                                 static_cast<T *>(mailbox), skip);
}

} // namespace

extern "C" cudaError_t launch_solve_chain(const launch_target *target, view lower, bool unit, view b, void *mailbox,
                                          const int32_t *skip)
{
    return for_type(b.type, [&](auto zero) {
        using T = decltype(zero);
        return (b.cols == 1 ? solve<T, 1> : solve<T, CHAIN_GROUP_COLS>)(target, lower, unit, b, mailbox, skip);
    });
}
