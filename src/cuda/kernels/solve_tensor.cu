// solve_leaf.cu's work for many columns of a real type, on the FP64 tensor cores. A warp keeps 16 whole columns in its
// accumulators, transposed. It substitutes in eight rows with shuffles among four lanes, and the result is then already
// laid out as the operand that takes those rows out of all the rows below.
#include "cuda/kernels/kernels.h"
#include "cuda/kernels/slabs.cuh"
#include "ptx/async_copy.cuh"
#include "ptx/tensor_f64.cuh"

namespace {

constexpr int THREADS = 128, WARP_COLS = 16, SLAB_COLS = THREADS / WARP * WARP_COLS;
constexpr int DEPTH = 128, TILES = DEPTH / 8;

template <class T> struct alignas(2 * sizeof(T)) Pair {
    T first, second;
};

template <class T> struct Shared {
    Pair<T> tiles[TILES * (TILES + 1) / 2][8][4]; // the triangle, in 8 x 8 tiles by rows
    Divisor<double> divisors[DEPTH];
    int sources[DEPTH], destinations[DEPTH];

    __device__ T *tile(int down, int across) { return &tiles[down * (down + 1) / 2 + across][0][0].first; }

    __device__ Pair<T> pair(int down, int across, int row, int which) const
    {
        return tiles[down * (down + 1) / 2 + across][row][which];
    }

    __device__ void fetch(const Matrix<T> &lower, int depth, bool unit)
    {
        const int fast = threadIdx.x % 8, slow = threadIdx.x / 8 % 8, first = threadIdx.x / 64;
        const int row = lower.along_rows ? slow : fast, col = lower.along_rows ? fast : slow;
        for (int down = 0; down < TILES; down++) {
            const T *from = &lower(down * 8 + row, first * 8 + col);
            for (int across = first; across <= down; across += 2, from += 16 * lower.col_stride) {
                const bool present = down * 8 + row < depth && (across < down || col + unit <= row);
                copy_async(tile(down, across) + row * 8 + col, present ? from : lower.data, present);
            }
        }
    }
};

#if HOPPER_CODE
// x[tile][e] is row 8 tile + 2 quad + e % 2 of column lane / 4 + e / 2 * 8, where quad is lane % 4.
template <class T> __device__ void substitute(const Shared<T> &shared, double (&x)[TILES][4], int depth, bool unit)
{
    const int lane = threadIdx.x % WARP, quad = lane % 4;
#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        if (tile * 8 >= depth)
            break;
        const double between = shared.pair(tile, tile, 2 * quad + 1, quad).first;
        const Divisor<double> upper = shared.divisors[tile * 8 + 2 * quad],
                              lower = shared.divisors[tile * 8 + 2 * quad + 1];
        double solved[4];
#pragma unroll
        for (int round = 0; round < 4; round++) {
#pragma unroll
            for (int e = 0; e < 4; e += 2) {
                solved[e] = unit ? x[tile][e] : upper.divide(x[tile][e]);
                const double rest = fma(-between, solved[e], x[tile][e + 1]);
                solved[e + 1] = unit ? rest : lower.divide(rest);
            }
#pragma unroll
            for (int e = 0; e < 4 && round < 3; e++) {
                const double known = from_lane(solved[e], round, 4);
#pragma unroll
                for (int r = 0; r < 2; r++) {
                    const Pair<T> factors = shared.pair(tile, tile, 2 * quad + r, round);
                    fma_if(quad > round, -double(e % 2 ? factors.second : factors.first), known,
                           x[tile][e / 2 * 2 + r]);
                }
            }
        }
#pragma unroll
        for (int e = 0; e < 4; e++)
            x[tile][e] = solved[e];
        // The product's inner index is free to run in any order, as long as both operands agree.
        const double known[4] = {-solved[0], -solved[2], -solved[1], -solved[3]};
#pragma unroll
        for (int down = tile + 1; down < TILES; down++) {
            const Pair<T> factors = shared.pair(down, tile, lane / 4, quad);
            warp_multiply_add(x[down], known, {double(factors.first), double(factors.second)});
        }
    }
}
#endif

template <class T, bool UNIT>
__global__ void __launch_bounds__(THREADS, 2)
    solve_on_tensor_cores(Matrix<T> lower, Matrix<int> moves, Slabs<T, SLAB_COLS> slabs)
{
#if HOPPER_CODE
    static_assert(THREADS == DEPTH, "a thread a row sets up the moves and the divisors");
    auto &shared = *dynamic_shared<Shared<T>>();
    const int depth = int(lower.rows), thread = threadIdx.x, quad = thread % 4;
    const int col = thread / WARP * WARP_COLS + thread % WARP / 4;
    const Matrix<T> b = slabs.mine();
    T *const columns[2] = {&b(0, col), &b(0, col + 8)};
    const bool swaps = moves.cols > 0, inside[2] = {col < b.cols, col + 8 < b.cols};
    lower = lower.member(slabs.member()), moves = moves.member(slabs.member());
    await_previous_kernel();

    const int source = swaps && thread < depth ? moves(thread, 0) : thread;
    const int destination = swaps && thread < depth ? moves(thread, 1) : 0;
    if (slabs.solves())
        shared.fetch(lower, depth, UNIT);
    shared.sources[thread] = source, shared.destinations[thread] = destination;
    __syncthreads();

    const auto each_entry = [&](int first_tile, int tiles, auto visit) {
#pragma unroll
        for (int index = 0; index < 4 * tiles; index++) {
            const int tile = first_tile + index / 4, e = index % 4, row = tile * 8 + 2 * quad + e % 2;
            visit(tile, e, row, columns[e / 2], inside[e / 2] && row < depth);
        }
    };
    T arriving[TILES][4];
    each_entry(0, TILES, [&](int tile, int e, int row, T *column, bool present) {
        arriving[tile][e] = present ? column[shared.sources[row] * b.row_stride] : 0;
    });
    constexpr int AT_ONCE = TILES / 2;
#pragma unroll 1
    for (int first = 0; swaps && first < TILES; first += AT_ONCE) {
        T leaving[AT_ONCE][4];
        each_entry(0, AT_ONCE, [&](int tile, int e, int row, T *column, bool) {
            leaving[tile][e] = inside[e / 2] && first * 8 + row < depth ? column[(first * 8 + row) * b.row_stride] : 0;
        });
        __syncwarp();
        each_entry(0, AT_ONCE, [&](int tile, int e, int row, T *column, bool) {
            if (const int to = shared.destinations[first * 8 + row]; inside[e / 2] && to >= depth)
                column[to * b.row_stride] = leaving[tile][e];
        });
    }
    double x[TILES][4];
    each_entry(0, TILES, [&](int tile, int e, int, T *, bool) { x[tile][e] = arriving[tile][e]; });

    await_all_copies();
    __syncthreads();
    if (slabs.solves()) {
        if (!UNIT) {
            shared.divisors[thread] =
                Divisor<double>::of(thread < depth ? shared.tile(thread / 8, thread / 8)[thread % 8 * 9] : 1);
            __syncthreads();
        }
        substitute(shared, x, depth, UNIT);
    }
    each_entry(0, TILES, [&](int tile, int e, int row, T *column, bool present) {
        if (present)
            column[row * b.row_stride] = T(x[tile][e]);
    });
#endif
}

template <class T, bool UNIT>
cudaError_t solve(const launch_target *target, view lower, view moves, view left, view right)
{
    const Slabs<T, SLAB_COLS> slabs(left, right);
    return launch<solve_on_tensor_cores<T, UNIT>>(target, {slabs.blocks(), THREADS, sizeof(Shared<T>)},
                                                  Matrix<T>(lower), Matrix<int>(moves), slabs);
}

} // namespace

extern "C" cudaError_t launch_solve_tensor(const launch_target *target, view lower, bool unit, view moves, view left,
                                           view right)
{
    const auto chosen = lower.type == CROUT_F32 ? (unit ? solve<float, true> : solve<float, false>)
                                                : (unit ? solve<double, true> : solve<double, false>);
    return chosen(target, lower, moves, left, right);
}
