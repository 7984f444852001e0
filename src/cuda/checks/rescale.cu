// A copy that scales by powers of two and converts. Tiles pass through shared memory, so that both sides are read and
// written as they run. In place, a tile with no scales is left alone.
#include "cuda/checks/row_sweep.cuh"

namespace {

constexpr int TILE = 32, THREADS = 128, PASSES = TILE * TILE / THREADS;

// `out` runs down its columns.
struct Rescaling {
    view out, row_scales, col_scales;
    bool sizes, in_place;
};

template <class T> __global__ __launch_bounds__(THREADS) void rescale(Matrix<T> in, Rescaling job, const int32_t *skip)
{
    __shared__ T tile[TILE][TILE + 1];
    __shared__ int col_scales[TILE];
    await_previous_kernel();
    if (skip && *skip)
        return;
    const unsigned down = unsigned(divide_up(in.rows, TILE)), across = unsigned(divide_up(in.cols, TILE));
    const int64_t top = int64_t(blockIdx.x % down) * TILE, left = int64_t(blockIdx.x / down % across) * TILE;
    const int64_t member = blockIdx.x / down / across;
    const int rows = int(smaller(TILE, in.rows - top)), cols = int(smaller(TILE, in.cols - left));
    const int fast = threadIdx.x % TILE, slow = threadIdx.x / TILE;

    const int row_scale = fast < rows ? scale_at(column_of(&job.row_scales, 0, member), top + fast) : 0;
    const int col_scale = fast < cols ? scale_at(column_of(&job.col_scales, 0, member), left + fast) : 0;
    if (job.in_place && !__any_sync(ALL_LANES, row_scale || col_scale))
        return;
    in = in.member(member);
    T entries[PASSES];
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++) {
        const int other = slow + pass * (THREADS / TILE), i = in.along_rows ? other : fast,
                  j = in.along_rows ? fast : other;
        entries[pass] = i < rows && j < cols ? in(top + i, left + j) : T{};
    }
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++) {
        const int other = slow + pass * (THREADS / TILE);
        (in.along_rows ? tile[fast][other] : tile[other][fast]) = conjugate_if(in.conjugated, entries[pass]);
    }
    if (slow == 0)
        col_scales[fast] = col_scale;
    __syncthreads();

    column out = column_of(&job.out, left, member);
    for (int j = slow; j < cols && fast < rows; j += THREADS / TILE) {
        const auto x = widened(tile[j][fast], row_scale + col_scales[j]);
        store_scalar(out.data, out.type, (top + fast) * out.stride + j * job.out.col_stride,
                     job.sizes ? real_scalar(pivot_size(x)) : to_scalar(x));
    }
}

} // namespace

cudaError_t launch_rescale(const launch_target *target, view out, view in, scale_exponents s, bool sizes,
                           const int32_t *skip)
{
    if (runs_along_rows(out))
        return launch_rescale(target, transposed(out), transposed(in), exchanged(s), sizes, skip);
    const Rescaling job{out, s.rows, s.cols, sizes, same_entries(out, in) && !is_conjugated(in) && !sizes};
    const Grid grid{divide_up(in.rows, TILE) * divide_up(in.cols, TILE) * in.count, THREADS};
    return for_type(in.type, [&](auto zero) {
        return launch<rescale<decltype(zero)>>(target, grid, Matrix<decltype(zero)>(in), job, skip);
    });
}
