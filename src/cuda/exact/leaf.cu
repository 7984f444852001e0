// The leaves of the elimination modulo primes. A block holds a square of 64 x 64 as 64-bit sums, 4 x 4 in the registers
// of each thread, so an entry takes one multiply-add for each step and is reduced only when it is used.
#include "cuda/exact/launchers.h"
#include "cuda/launch.cuh"

namespace {

constexpr int SIDE = MODULAR_LEAF_COLUMNS, EACH = 4, SPACING = SIDE / EACH, THREADS = SPACING * SPACING;

// A thread's rows and columns are SPACING apart. Shared vectors are ordered so that its four entries lie together.
struct alignas(16) Four {
    int32_t of[EACH];
};

__device__ int32_t &entry_of(Four *vector, int index)
{
    return vector[index % SPACING].of[index / SPACING];
}

struct Square {
    int64_t sums[EACH][EACH];

    // Calls visit(the sum, its row, its column).
    template <class Visit> __device__ void each(Visit visit)
    {
#pragma unroll
        for (int i = 0; i < EACH; i++)
#pragma unroll
            for (int j = 0; j < EACH; j++)
                visit(sums[i][j], int(threadIdx.x / SPACING + i * SPACING), int(threadIdx.x % SPACING + j * SPACING));
    }

    __device__ void add_outer_product(const Four *column, const Four *row)
    {
        const Four left = column[threadIdx.x / SPACING], right = row[threadIdx.x % SPACING];
#pragma unroll
        for (int i = 0; i < EACH; i++)
#pragma unroll
            for (int j = 0; j < EACH; j++)
                sums[i][j] += int64_t(left.of[i]) * right.of[j];
    }
};

struct InversionStorage {
    int64_t pivot_row[SIDE], pivot_column[SIDE];
    Four scaled_row[SPACING], factors[SPACING];
    int32_t rows[SIDE][SIDE]; // the whole square, only while a pivot is sought
    int chosen;
};

// What the first `steps` steps would have made of an entry of the panel.
__device__ __noinline__ int32_t caught_up(const double *original, int col, const int32_t (*finished)[SIDE], int steps,
                                          prime_modulus m)
{
    int64_t sum = col < steps ? 0 : int64_t(original[col]);
    for (int i = 0; i < steps; i++)
        sum -= int64_t(int32_t(original[i])) * finished[i][col];
    return reduced(sum, m);
}

// Swaps into row k the first later row that has a pivot for step k, in A and in shared.rows. Returns false if there is
// none. `top` is the first entry of A's row `first`.
__device__ __noinline__ bool swap_in_pivot(InversionStorage &shared, double *top, int64_t stride, int order, int first,
                                           int width, int k, prime_modulus m)
{
    const int height = order - first;
    const double *const panel = top + first;
    if (threadIdx.x == 0)
        shared.chosen = height;
    __syncthreads();
    for (int start = k + 1; start < height; start += THREADS) {
        const int row = start + threadIdx.x;
        const bool has_pivot = row < height && caught_up(panel + row * stride, k, shared.rows, k, m) != 0;
        if (has_pivot)
            atomicMin(&shared.chosen, row);
        if (__syncthreads_or(has_pivot))
            break;
    }
    const int other = shared.chosen;
    if (other == height)
        return false;
    for (int col = threadIdx.x; col < order; col += THREADS) {
        const double kept = top[k * stride + col];
        top[k * stride + col] = top[other * stride + col];
        top[other * stride + col] = kept;
    }
    __syncthreads();
    const int row = threadIdx.x < SIDE ? k : other, col = threadIdx.x % SIDE;
    if (threadIdx.x < 2 * SIDE && row < width && col < width)
        shared.rows[row][col] = caught_up(panel + row * stride, col, shared.rows, k, m);
    __syncthreads();
    return true;
}

// Gauss and Jordan's inversion in place. The time of a step is that of its pivot's inverse, which two warps find.
__global__ void __launch_bounds__(THREADS, 3) invert_leaf(Matrix<double> a, int first, int width, modular_group group)
{
    __shared__ InversionStorage shared;
    await_previous_kernel();
    const prime_modulus m = modulus_at(group, blockIdx.x);
    int32_t &result = group.determinants[group.first + blockIdx.x];
    int32_t determinant = result;
    double *const top = &a.member(blockIdx.x)(first, 0), *const panel = top + first;
    Square square;
    square.each(
        [&](int64_t &sum, int i, int j) { sum = i < width && j < width ? int32_t(panel[i * a.row_stride + j]) : 0; });
#pragma unroll
    for (int part = 0; part < EACH; part++) {
        for (int k = part * SPACING; k < min(width, (part + 1) * SPACING) && determinant != 0;) {
            const bool in_row = int(threadIdx.x / SPACING) == k % SPACING,
                       in_column = int(threadIdx.x % SPACING) == k % SPACING;
#pragma unroll
            for (int i = 0; i < EACH; i++) {
                if (in_row)
                    shared.pivot_row[threadIdx.x % SPACING + i * SPACING] = square.sums[part][i];
                if (in_column)
                    shared.pivot_column[threadIdx.x / SPACING + i * SPACING] = square.sums[i][part];
            }
            __syncthreads();
            const int32_t pivot = reduced(shared.pivot_row[k], m);
            if (pivot == 0) {
                square.each([&](int64_t &sum, int i, int j) { shared.rows[i][j] = reduced(sum, m); });
                const bool found = swap_in_pivot(shared, top, a.row_stride, int(a.rows), first, width, k, m);
                determinant = found ? -determinant : 0;
                square.each([&](int64_t &sum, int i, int j) { sum = shared.rows[i][j]; });
                continue;
            }
            determinant = modular_product(determinant, pivot, m);
            // The pivot's row and column start from 0 below, so one outer product also sets them.
            const int index = threadIdx.x % SIDE;
            if (threadIdx.x < SIDE)
                entry_of(shared.scaled_row, index) =
                    modular_product(index == k ? 1 : reduced(shared.pivot_row[index], m), modular_inverse(pivot, m), m);
            else if (threadIdx.x < 2 * SIDE)
                entry_of(shared.factors, index) = index == k ? 1 : -reduced(shared.pivot_column[index], m);
#pragma unroll
            for (int i = 0; i < EACH; i++) {
                square.sums[part][i] = in_row ? 0 : square.sums[part][i];
                square.sums[i][part] = in_column ? 0 : square.sums[i][part];
            }
            __syncthreads();
            square.add_outer_product(shared.factors, shared.scaled_row);
            k++;
        }
    }
    square.each([&](int64_t &sum, int i, int j) {
        if (i < width && j < width)
            panel[i * a.row_stride + j] = determinant == 0 ? 0 : reduced(sum, m);
    });
    if (threadIdx.x == 0)
        result = determinant;
}

// A block takes SIDE columns of B.
__global__ void __launch_bounds__(THREADS, 3)
    solve_leaf(Matrix<double> inverse, Matrix<double> b, int slabs, modular_group group)
{
    __shared__ Four columns[SIDE][SPACING + 1], rows[SIDE][SPACING + 1];
    const int problem = blockIdx.x / slabs, depth = int(b.rows), left = blockIdx.x % slabs * SIDE;
    await_previous_kernel();
    const prime_modulus m = modulus_at(group, problem);
    inverse = inverse.member(problem), b = b.member(problem);
    Square square;
    double entries[EACH * EACH];
    int next = 0;
    square.each(
        [&](int64_t &, int i, int j) { entries[next++] = i < depth && left + j < b.cols ? b(i, left + j) : 0; });
    square.each([&](int64_t &, int i, int j) {
        entry_of(columns[j], i) = i < depth && j < depth ? int32_t(inverse(i, j)) : 0;
    });
    next = 0;
    square.each([&](int64_t &sum, int i, int j) {
        entry_of(rows[i], j) = reduced(int64_t(entries[next++]), m);
        sum = 0;
    });
    __syncthreads();
#pragma unroll 4
    for (int k = 0; k < depth; k++)
        square.add_outer_product(columns[k], rows[k]);
    square.each([&](int64_t &sum, int i, int j) {
        if (i < depth && left + j < b.cols)
            b(i, left + j) = reduced(sum, m);
    });
}

} // namespace

extern "C" cudaError_t launch_invert_leaf_modulo(const launch_target *target, view a, int64_t first, int64_t width,
                                                 modular_group group)
{
    return launch<invert_leaf>(target, {a.count, THREADS}, Matrix<double>(a), int(first), int(width), group);
}

extern "C" cudaError_t launch_solve_leaf_modulo(const launch_target *target, view inverse, view b, modular_group group)
{
    const int slabs = int(divide_up(b.cols, SIDE));
    return launch<solve_leaf>(target, {slabs * b.count, THREADS}, Matrix<double>(inverse), Matrix<double>(b), slabs,
                              group);
}
