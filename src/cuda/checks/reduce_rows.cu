// A measure of each row, in one pass at the speed of memory.
#include "cuda/checks/row_sweep.cuh"

namespace {

template <class T> __device__ double largest_exponent(const Sweep<T> &sweep)
{
    int largest = NO_EXPONENT;
    sweep.for_each([&](T x, int shift, int64_t) {
        const double size = IS_COMPLEX<T> ? larger_part(to_scalar(x)) : pivot_size(x);
        largest = size == 0 ? largest : max(largest, exponent_of(size) + shift);
    });
    return largest;
}

template <class T>
__global__ __launch_bounds__(Sweep<T>::THREADS, 2) void survey(Matrix<double> out, measure kind, Sweep<T> sweep)
{
    await_previous_kernel();
    double total = 0;
    if (kind == MEASURE_EXPONENT) {
        total = largest_exponent(sweep);
    } else {
        sweep.for_each([&](T x, int shift, int64_t) {
            const auto wide = widened(x, shift);
            const double size = IS_COMPLEX<T> ? modulus(to_scalar(wide)) : pivot_size(wide);
            total = kind == MEASURE_LARGEST ? worse(total, size) : fma(size, kind == MEASURE_SUM ? 1.0 : size, total);
        });
    }
    total = sweep.combine(total, kind == MEASURE_EXPONENT || kind == MEASURE_LARGEST);
    if (sweep.delivers())
        out.member(sweep.member())(sweep.row()) = total;
}

} // namespace

cudaError_t launch_survey(const launch_target *target, view out, measure kind, view a, line_shifts s)
{
    return for_type(a.type, [&](auto zero) {
        const Sweep<decltype(zero)> sweep(a, s);
        return launch<survey<decltype(zero)>>(target, sweep.grid(), Matrix<double>(out), kind, sweep);
    });
}
