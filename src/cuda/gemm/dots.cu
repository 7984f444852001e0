// Products whose C is smaller than any tile, as dot products. Some lanes of a warp share the depth of a few entries,
// read their operands straight into registers, and add up their shares at the end. A long depth is also cut into
// slices.
#include "cuda/gemm/problem.cuh"

namespace {

constexpr int THREADS = 256;

template <class T> struct DotProblem : Problem<T> {
    Divider down, across, slices;
    int64_t groups, slice_depth;
    int lane_bits;
    T *sums; // of the slices, or null if there is only one
};

template <class T, int ROWS, int COLS> __global__ void __launch_bounds__(THREADS) dot_products(const DotProblem<T> p)
{
    constexpr int AT_ONCE = (ROWS * COLS > 4 ? 8 : ROWS > 1 ? 16 : 32) / (sizeof(T) > 8 ? 8 : 4);
    const int lanes = 1 << p.lane_bits, lane = threadIdx.x & (lanes - 1);
    const int64_t group = (int64_t(blockIdx.x) * THREADS + threadIdx.x) >> p.lane_bits;
    unsigned down = unsigned(smaller(group, p.groups - 1)), across = p.down.take_quotient(down);
    unsigned slice = p.across.take_quotient(across);
    const unsigned member = p.slices.take_quotient(slice);
    const int64_t top = down * ROWS, left = across * COLS, first = slice * p.slice_depth + lane;
    const int rows = part_inside(top, ROWS, p.c.rows), cols = part_inside(left, COLS, p.c.cols);
    const T *a = &p.a.member(member)(top, first), *b = &p.b.member(member)(left, first);
    await_previous_kernel();
    if (is_skipped(p.skip))
        return;

    T sums[ROWS][COLS] = {};
#pragma unroll 1
    for (int64_t depth_left = smaller(p.slice_depth - lane, p.a.cols - first); depth_left > 0;) {
        T of_a[AT_ONCE][ROWS], of_b[AT_ONCE][COLS];
#pragma unroll
        for (int k = 0; k < AT_ONCE;
             k++, depth_left -= lanes, a += lanes * p.a.col_stride, b += lanes * p.b.col_stride) {
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                of_a[k][i] = depth_left > 0 && i < rows ? a[i * p.a.row_stride] : T{};
#pragma unroll
            for (int j = 0; j < COLS; j++)
                of_b[k][j] = depth_left > 0 && j < cols ? b[j * p.b.row_stride] : T{};
        }
#pragma unroll
        for (int e = 0; e < AT_ONCE * ROWS * COLS; e++) {
            const int k = e / (ROWS * COLS), i = e / COLS % ROWS, j = e % COLS;
            sums[i][j] = multiply_add(conjugate_if(p.a.conjugated, of_a[k][i]),
                                      conjugate_if(p.b.conjugated, of_b[k][j]), sums[i][j]);
        }
    }
#pragma unroll 1
    for (int distance = 1; distance < lanes; distance *= 2)
#pragma unroll
        for (int e = 0; e < ROWS * COLS; e++)
            sums[e / COLS][e % COLS] =
                sums[e / COLS][e % COLS] + from_lane(sums[e / COLS][e % COLS], (threadIdx.x ^ distance) % WARP);
#pragma unroll
    for (int e = 0; e < ROWS * COLS; e++) {
        const int i = e % ROWS, j = e / ROWS;
        if (group >= p.groups || (e & (lanes - 1)) != lane || i >= rows || j >= cols)
            continue;
        T &entry = p.c.member(member)(top + i, left + j);
        if (p.sums)
            p.sums[((slice * p.c.count + member) * p.c.cols + left + j) * p.c.rows + top + i] = sums[i][j];
        else
            entry = p.combination(sums[i][j], p.combination.reads_c ? entry : T{});
    }
}

template <class T, int ROWS, int COLS>
cudaError_t launch_dots(const launch_target *target, const product &p, dot_plan plan, void *sums)
{
    const int64_t down = divide_up(p.c.rows, ROWS), across = divide_up(p.c.cols, COLS);
    const DotProblem<T> problem{{p, {ROWS, COLS}},
                                down,
                                across,
                                plan.slices,
                                down * across * plan.slices * p.c.count,
                                round_up(divide_up(p.a.cols, plan.slices), plan.lanes),
                                __builtin_ctz(plan.lanes),
                                static_cast<T *>(sums)};
    if (problem.groups > INT32_MAX)
        return cudaErrorInvalidConfiguration;
    return launch<dot_products<T, ROWS, COLS>>(target, {divide_up(problem.groups * plan.lanes, THREADS), THREADS},
                                               problem);
}

} // namespace

extern "C" cudaError_t launch_dot_products(const launch_target *target, const product *p, dot_plan plan, void *sums)
{
    return for_type(p->c.type, [&](auto zero) {
        using T = decltype(zero);
        return (p->c.cols > 1   ? launch_dots<T, DOT_SIDE, DOT_SIDE>
                : p->c.rows > 1 ? launch_dots<T, DOT_SIDE, 1>
                                : launch_dots<T, 1, 1>)(target, *p, plan, sums);
    });
}
