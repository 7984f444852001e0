// R = B - A X and W = |B| + |A| |X| in double precision, from one pass over A for each column. A is scaled as it is
// read, so that no scaled copy is kept.
#include "cuda/checks/row_sweep.cuh"
#include "cuda/skip.cuh"

namespace {

template <class T> struct Residual {
    Matrix<Wide<T>> b, x, r;
    Matrix<double> w;
    Matrix<int32_t> wanted;
};

// Before Hopper, the code needs more registers than two blocks would leave it.
template <class T>
__global__ __launch_bounds__(RowSweep<T>::THREADS,
                             COMPILED_WITH(GPU_CLUSTERS) ? 2 : 1) void residual(RowSweep<T> sweep, Residual<T> v,
                                                                                const int32_t *skip)
{
    sweep.start();
    await_previous_kernel();
    if (is_skipped(skip))
        return;
    const int64_t member = sweep.member, row = sweep.row;
    for (int64_t k = 0; k < v.x.cols; k++) {
        const bool wanted = sweep.is_inside() && (!v.wanted.data || v.wanted.member(member)(0, k));
        if (!__syncthreads_or(wanted))
            continue;
        const Wide<T> *x = &v.x.member(member)(0, k);
        Wide<T> sum{};
        double size = 0;
        if (wanted)
            sweep.template for_each<sizeof(T) == 8 && !IS_COMPLEX<T> ? 64 : 32>([&](T entry, int scale, int64_t col) {
                const Wide<T> a = widened(entry, scale);
                sum = multiply_add(a, x[col], sum);
                size = fma(pivot_size(a), pivot_size(x[col]), size);
            });
        const scalar mine = to_scalar(sum);
        const scalar all = {sweep.combine(mine.re, false), IS_COMPLEX<T> ? sweep.combine(mine.im, false) : 0};
        size = sweep.combine(size, false);
        if (wanted && sweep.delivers()) {
            const Wide<T> b = v.b.member(member)(row, k);
            v.r.member(member)(row, k) = b - from_scalar<Wide<T>>(all);
            v.w.member(member)(row, k) = pivot_size(b) + size;
        }
    }
}

} // namespace

cudaError_t launch_residual(const launch_target *target, view a, scale_exponents s, residual_views v,
                            const int32_t *skip)
{
    return for_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        using Columns = Matrix<Wide<T>>;
        const RowSweep<T> sweep(a, s);
        const Residual<T> columns{Columns(v.b), Columns(v.x), Columns(v.r), Matrix<double>(v.w),
                                  Matrix<int32_t>(v.wanted)};
        return launch<residual<T>>(target, sweep.grid(), sweep, columns, skip);
    });
}
