// Spreads a batch over threads for kernels that visit each entry once. Neighbouring lanes take neighbouring rows of a
// column, so callers transpose their views to make columns the direction that memory runs in. A thread takes several
// rows, which keeps enough loads in flight and pays for finding its place only once.
#pragma once

#include "cuda/launch.cuh"

constexpr int SWEEP_THREADS = 256;

// Where a thread works: `step` apart from `first_row` on, in one column of one member.
struct Place {
    int64_t first_row, col, member;
    int step;
    bool inside;

    __device__ int64_t row(int which) const { return first_row + which * step; }
};

template <int ROWS_PER_THREAD> struct Sweep {
    static constexpr int THREADS = SWEEP_THREADS;
    int64_t chunks, cols, count;
    int lane_bits = 0; // short columns get fewer lanes than a warp

    Sweep(int64_t rows, int64_t cols, int64_t count) : cols(cols), count(count)
    {
        while (1 << lane_bits < smaller(rows, WARP))
            lane_bits++;
        chunks = divide_up(rows, ROWS_PER_THREAD << lane_bits);
    }

    Grid grid() const { return {divide_up(chunks * cols * count << lane_bits, THREADS), THREADS}; }

    __device__ Place place() const
    {
        const int64_t thread = int64_t(blockIdx.x) * THREADS + threadIdx.x, group = thread >> lane_bits;
        const int lanes = 1 << lane_bits;
        const int64_t line = group / chunks, member = line < cols ? 0 : line / cols;
        return {(group - line * chunks) * lanes * ROWS_PER_THREAD + (thread & (lanes - 1)), line - member * cols,
                member, lanes, member < count};
    }
};

// Square tiles for kernels that transpose a matrix in shared memory.
struct Tiling {
    static constexpr int SIZE = 32, THREADS = 256, PASSES = SIZE * SIZE / THREADS;
    int64_t down, across;

    explicit Tiling(view a) : down(divide_up(a.rows, SIZE)), across(divide_up(a.cols, SIZE)) {}

    Grid grid(int64_t count) const { return {down * across * count, THREADS}; }

    __device__ int64_t top() const { return blockIdx.x % unsigned(down) * int64_t(SIZE); }
    __device__ int64_t left() const { return blockIdx.x / unsigned(down) % unsigned(across) * int64_t(SIZE); }
    __device__ int64_t member() const { return blockIdx.x / unsigned(down * across); }
    __device__ static int fast() { return threadIdx.x % SIZE; }
    __device__ static int slow(int pass) { return threadIdx.x / SIZE + pass * (THREADS / SIZE); }
};
