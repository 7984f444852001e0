// A copy that scales by powers of two and converts. Tiles pass through shared memory, so that both sides are read and
// written as they run. In place, a tile with no scales is left alone.
#include "cuda/checks/row_sweep.cuh"
#include "cuda/skip.cuh"

namespace {

constexpr int TILE = 32, THREADS = 128, PASSES = TILE * TILE / THREADS;

// `out` runs down its columns.
struct Rescaling {
    void *out;
    int64_t row_stride, col_stride, batch_stride;
    view row_scales, col_scales;
    bool sizes, in_place, is_single;
};

template <class T> __global__ __launch_bounds__(THREADS) void rescale(Matrix<T> in, Rescaling job, const int32_t *skip)
{
    __shared__ T tile[TILE][TILE + 1];
    __shared__ int col_scales[TILE];
    await_previous_kernel();
    if (is_skipped(skip))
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

    if (fast >= rows)
        return;
    const auto store_as = [&](auto zero, auto convert) {
        auto *to = static_cast<decltype(zero) *>(job.out) + member * job.batch_stride + (top + fast) * job.row_stride +
                   (left + slow) * job.col_stride;
#pragma unroll 4
        for (int j = slow; j < cols; j += THREADS / TILE, to += THREADS / TILE * job.col_stride)
            *to = convert(widened(tile[j][fast], row_scale + col_scales[j]));
    };
    using Narrow = std::conditional_t<IS_COMPLEX<T>, Complex<float>, float>;
    if (job.sizes)
        store_as(double{}, [](auto x) { return pivot_size(x); });
    else if (job.is_single)
        store_as(Narrow{}, [](auto x) { return converted<Narrow>(x); });
    else
        store_as(Wide<T>{}, [](auto x) { return x; });
}

} // namespace

cudaError_t launch_rescale(const launch_target *target, view out, view in, scale_exponents s, bool sizes,
                           const int32_t *skip)
{
    if (runs_along_rows(out))
        return launch_rescale(target, transposed(out), transposed(in), exchanged(s), sizes, skip);
    const Rescaling job{out.data,
                        out.row_stride,
                        out.col_stride,
                        out.batch_stride,
                        s.rows,
                        s.cols,
                        sizes,
                        same_entries(out, in) && !is_conjugated(in) && !sizes,
                        is_single(out.type)};
    const Grid grid{divide_up(in.rows, TILE) * divide_up(in.cols, TILE) * in.count, THREADS};
    return for_type(in.type, [&](auto zero) {
        return launch<rescale<decltype(zero)>>(target, grid, Matrix<decltype(zero)>(in), job, skip);
    });
}
