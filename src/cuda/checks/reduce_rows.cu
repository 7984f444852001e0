// Reduces each row of a matrix to one number, in one pass at the speed of memory.
#include "cuda/checks/row_sweep.cuh"
#include "cuda/skip.cuh"

namespace {

template <class T> __device__ auto larger_part_bits(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return max(magnitude_bits(x.re), magnitude_bits(x.im));
    else
        return magnitude_bits(x);
}

// exponent_of a nonzero size, from its bits alone.
__device__ int exponent_from(uint32_t bits)
{
    return bits >= 0x7f800000 ? 1024 : bits >> 23 ? int(bits >> 23) - 127 : -118 - __clz(bits);
}

__device__ int exponent_from(uint64_t bits)
{
    return bits >> 52 ? int(bits >> 52) - 1023 : -1011 - __clzll(bits);
}

template <class T> __device__ double largest_exponent(const RowSweep<T> &sweep)
{
    int largest = NO_EXPONENT;
    sweep.for_each([&](T x, int scale, int64_t) {
        const auto bits = larger_part_bits(x);
        largest = bits == 0 ? largest : max(largest, exponent_from(bits) + scale);
    });
    return largest;
}

template <class T>
__global__ __launch_bounds__(RowSweep<T>::THREADS, 2) void reduce_rows(Matrix<double> out, row_reduction kind,
                                                                       RowSweep<T> sweep, const int32_t *skip)
{
    sweep.start();
    await_previous_kernel();
    if (is_skipped(skip))
        return;
    if (kind == REDUCE_LARGEST_LOWER)
        sweep.a.cols = sweep.row + 1;
    const bool takes_largest = kind != REDUCE_SUM;
    double total = 0;
    if (sweep.is_inside() && kind == REDUCE_EXPONENT) {
        total = largest_exponent(sweep);
    } else if (sweep.is_inside()) {
        sweep.for_each([&](T x, int scale, int64_t) {
            const auto wide = widened(x, scale);
            const double size = IS_COMPLEX<T> ? modulus(to_scalar(wide)) : pivot_size(wide);
            total = takes_largest ? worse(total, size) : total + size;
        });
    }
    total = sweep.combine(total, takes_largest);
    if (sweep.delivers())
        out.member(sweep.member)(sweep.row) = total;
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
