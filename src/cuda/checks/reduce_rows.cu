// A measure of each row, in one pass at the speed of memory.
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
                                                                       RowSweep<T> sweep)
{
    await_previous_kernel();
    double total = 0;
    if (kind == REDUCE_EXPONENT) {
        total = largest_exponent(sweep);
    } else {
        sweep.for_each([&](T x, int scale, int64_t) {
            const auto wide = widened(x, scale);
            const double size = IS_COMPLEX<T> ? modulus(to_scalar(wide)) : pivot_size(wide);
            total = kind == REDUCE_LARGEST ? worse(total, size) : fma(size, kind == REDUCE_SUM ? 1.0 : size, total);
        });
    }
    total = sweep.combine(total, kind == REDUCE_EXPONENT || kind == REDUCE_LARGEST);
    if (sweep.delivers())
        out.member(sweep.member())(sweep.row()) = total;
}

} // namespace

cudaError_t launch_reduce_rows(const launch_target *target, view out, row_reduction kind, view a, scale_exponents s)
{
    return for_type(a.type, [&](auto zero) {
        const RowSweep<decltype(zero)> sweep(a, s);
        return launch<reduce_rows<decltype(zero)>>(target, sweep.grid(), Matrix<double>(out), kind, sweep);
    });
}
