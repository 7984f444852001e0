// Reduces each row of a matrix to one number, in one pass at the speed of memory.
#include "cuda/checks/row_sweep.cuh"

namespace {

template <class T> __device__ double largest_exponent(const RowSweep<T> &sweep)
{
    int largest = NO_EXPONENT;
    sweep.for_each([&](T x, int scale, int64_t) {
        const double size = IS_COMPLEX<T> ? larger_part(to_scalar(x)) : pivot_size(x);
        largest = size == 0 ? largest : max(largest, exponent_of(size) + scale);
    });
    return largest;
}

template <class T>
__global__ __launch_bounds__(RowSweep<T>::THREADS, 2) void reduce_rows(Matrix<double> out, row_reduction kind,
                                                                       RowSweep<T> sweep, const int32_t *skip)
{
    await_previous_kernel();
    if (skip && *skip)
        return;
    if (kind == REDUCE_LARGEST_LOWER)
        sweep.a.cols = sweep.row() + 1;
    const bool takes_largest = kind != REDUCE_SUM && kind != REDUCE_SQUARES;
    double total = 0;
    if (kind == REDUCE_EXPONENT) {
        total = largest_exponent(sweep);
    } else {
        sweep.for_each([&](T x, int scale, int64_t) {
            const auto wide = widened(x, scale);
            const double size = IS_COMPLEX<T> ? modulus(to_scalar(wide)) : pivot_size(wide);
            total = takes_largest ? worse(total, size) : fma(size, kind == REDUCE_SUM ? 1.0 : size, total);
        });
    }
    total = sweep.combine(total, takes_largest);
    if (sweep.delivers())
        out.member(sweep.member())(sweep.row()) = total;
}

} // namespace

cudaError_t launch_reduce_rows(const launch_target *target, view out, row_reduction kind, view a, scale_exponents s,
                               const int32_t *skip)
{
    return for_type(a.type, [&](auto zero) {
        const RowSweep<decltype(zero)> sweep(a, s);
        return launch<reduce_rows<decltype(zero)>>(target, sweep.grid(), Matrix<double>(out), kind, sweep, skip);
    });
}
