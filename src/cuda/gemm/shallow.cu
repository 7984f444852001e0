// Products of a few terms, such as outer products and transforms of many points, whose time is that of writing C.
// Operands come straight from L1 into registers. A warp's tile is as tall as C allows and wider where C is short, so
// its stores are whole lines for any shape.
#include "cuda/gemm/problem.cuh"

namespace {

constexpr int THREADS = 256, ROWS = 2, COLS = 8;

template <class T> __global__ void __launch_bounds__(THREADS) shallow_product(const Problem<T> p, int lane_bits)
{
    const unsigned index = blockIdx.x * (THREADS / WARP) + threadIdx.x / WARP;
    await_previous_kernel();
    if (index >= p.tiles.count || is_skipped(p.skip))
        return;
    const TilePlace place = p.tiles[index];
    const int lane = threadIdx.x % WARP, down = 1 << lane_bits, across = WARP >> lane_bits;
    const int64_t top = int64_t(place.down) * ROWS * down + (lane & (down - 1));
    const int64_t left = int64_t(place.across) * COLS * across + (lane >> lane_bits);
    const int rows = part_inside(top, ROWS * down, p.c.rows), cols = part_inside(left, COLS * across, p.c.cols);
    const T *a = &p.a.member(place.member)(top, 0), *b = &p.b.member(place.member)(left, 0);
    T *const c = &p.c.member(place.member)(top, left);
    const auto entry = [&](int i, int j) -> T & { return c[i * down * p.c.row_stride + j * across * p.c.col_stride]; };
    const auto is_inside = [&](int i, int j) { return i * down < rows && j * across < cols; };

    T sums[ROWS][COLS] = {};
#pragma unroll 2
    for (int k = 0; k < int(p.a.cols); k++, a += p.a.col_stride, b += p.b.col_stride) {
        T of_a[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            of_a[i] = i * down < rows ? conjugate_if(p.a.conjugated, a[i * down * p.a.row_stride]) : T{};
#pragma unroll
        for (int j = 0; j < COLS; j++) {
            const T of_b = j * across < cols ? conjugate_if(p.b.conjugated, b[j * across * p.b.row_stride]) : T{};
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                sums[i][j] = multiply_add(of_a[i], of_b, sums[i][j]);
        }
    }
#pragma unroll
    for (int e = 0; e < ROWS * COLS; e++) {
        const int i = e % ROWS, j = e / ROWS;
        sums[i][j] = p.combination(sums[i][j], p.combination.reads_c && is_inside(i, j) ? entry(i, j) : T{});
    }
#pragma unroll
    for (int e = 0; e < ROWS * COLS; e++)
        if (is_inside(e % ROWS, e / ROWS))
            entry(e % ROWS, e / ROWS) = sums[e % ROWS][e / ROWS];
}

} // namespace

extern "C" cudaError_t launch_shallow_product(const launch_target *target, const product *p)
{
    int lane_bits = 0;
    while (1 << lane_bits < smaller(p->c.rows, WARP))
        lane_bits++;
    return for_type(p->c.type, [&](auto zero) {
        const Problem<decltype(zero)> problem(*p, {ROWS << lane_bits, COLS * (WARP >> lane_bits)});
        return launch<shallow_product<decltype(zero)>>(
            target, {divide_up(problem.tiles.count, THREADS / WARP), THREADS}, problem, lane_bits);
    });
}
