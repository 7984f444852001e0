// Arithmetic that reads the same for real and complex entries.
#pragma once

#include "base/scalar.h"
#include "cuda/ptx/predicated.cuh"
#include "cuda/ptx/reciprocal.cuh"

#include <cuda_runtime.h>
#include <type_traits>

// Aligned to its whole size, so that it moves in one access. Data on the device has to be, as for cuComplex.
template <class R> struct alignas(2 * sizeof(R)) Complex {
    R re, im;
};

template <class T> struct RealPart {
    using type = T;
};
template <class R> struct RealPart<Complex<R>> {
    using type = R;
};
template <class T> using Real = typename RealPart<T>::type;
template <class T> constexpr bool IS_COMPLEX = !std::is_same_v<T, Real<T>>;

template <class T> HOST_AND_DEVICE T from_scalar(scalar s)
{
    if constexpr (IS_COMPLEX<T>)
        return {Real<T>(s.re), Real<T>(s.im)};
    else
        return T(s.re);
}

template <class T> HOST_AND_DEVICE scalar to_scalar(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return {double(x.re), double(x.im)};
    else
        return {double(x), 0};
}

template <class T> HOST_AND_DEVICE T from_real(Real<T> x)
{
    if constexpr (IS_COMPLEX<T>)
        return {x, 0};
    else
        return x;
}

template <class T> __device__ inline Real<T> real_part(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return x.re;
    else
        return x;
}

template <class To, class From> __device__ inline To converted(From x)
{
    if constexpr (IS_COMPLEX<To>)
        return {Real<To>(x.re), Real<To>(x.im)};
    else
        return To(x);
}

// The double-precision type of the same kind.
template <class T> using Wide = std::conditional_t<IS_COMPLEX<T>, Complex<double>, double>;

template <class T> __device__ inline T not_a_number()
{
    return from_scalar<T>({NAN, NAN});
}

template <class R> __device__ inline Complex<R> operator-(Complex<R> a)
{
    return {-a.re, -a.im};
}

template <class R> __device__ inline Complex<R> operator+(Complex<R> a, Complex<R> b)
{
    return {a.re + b.re, a.im + b.im};
}

template <class R> __device__ inline Complex<R> operator-(Complex<R> a, Complex<R> b)
{
    return {a.re - b.re, a.im - b.im};
}

template <class R> __device__ inline Complex<R> operator*(Complex<R> a, R b)
{
    return {a.re * b, a.im * b};
}

template <class R> __device__ inline Complex<R> operator*(Complex<R> a, Complex<R> b)
{
    return {fma(a.re, b.re, -a.im * b.im), fma(a.re, b.im, a.im * b.re)};
}

template <class R> HOST_AND_DEVICE bool operator==(Complex<R> a, Complex<R> b)
{
    return a.re == b.re && a.im == b.im;
}

// a b + c
template <class T> __device__ inline T multiply_add(T a, T b, T c)
{
    if constexpr (IS_COMPLEX<T>)
        return {fma(-a.im, b.im, fma(a.re, b.re, c.re)), fma(a.im, b.re, fma(a.re, b.im, c.im))};
    else
        return fma(a, b, c);
}

// The same into `sum`, in the lanes where `active` holds.
template <class T> __device__ inline void multiply_add_if(bool active, T a, T b, T &sum)
{
    if constexpr (IS_COMPLEX<T>) {
        fma_if(active, a.re, b.re, sum.re), fma_if(active, a.re, b.im, sum.im);
        fma_if(active, -a.im, b.im, sum.re), fma_if(active, a.im, b.re, sum.im);
    } else {
        fma_if(active, a, b, sum);
    }
}

template <class T> __device__ inline T conjugate_if(bool conjugate, T x)
{
    if constexpr (IS_COMPLEX<T>)
        x.im = conjugate ? -x.im : x.im;
    return x;
}

template <class T> __device__ inline bool is_finite(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return isfinite(x.re) && isfinite(x.im);
    else
        return isfinite(x);
}

// |re| + |im|, by which LAPACK picks pivots.
template <class T> __device__ inline Real<T> pivot_size(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return fabs(x.re) + fabs(x.im);
    else
        return fabs(x);
}

// The bits of |x|, which order as magnitudes do, with NaN on top.
__device__ inline uint32_t magnitude_bits(float x)
{
    return __float_as_uint(x) & INT32_MAX;
}

__device__ inline uint64_t magnitude_bits(double x)
{
    return uint64_t(__double_as_longlong(x)) & INT64_MAX;
}

// A normal power of two that brings x as near to [1, 2) as any does.
__device__ inline float normalising_scale(float x)
{
    return __uint_as_float((254 - min(max(magnitude_bits(x) >> 23, 1u), 253u)) << 23);
}

__device__ inline double normalising_scale(double x)
{
    return __hiloint2double((2046 - min(max(__double2hiint(x) >> 20 & 2047, 1), 2045)) << 20, 0);
}

// Whether the square of a number with these top bits, and its reciprocal, are normal.
template <class T> __device__ inline bool is_moderate(unsigned top_bits)
{
    constexpr bool SINGLE = sizeof(Real<T>) == 4;
    constexpr unsigned ONE = SINGLE ? 127u << 23 : 1023u << 20, REACH = SINGLE ? 60u << 23 : 500u << 20;
    return top_bits - (ONE - REACH) < 2 * REACH;
}

template <class T> __device__ inline T moderate_reciprocal(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return conjugate_if(true, x) * reciprocal_of_normal(fma(x.re, x.re, x.im * x.im));
    else
        return reciprocal_of_normal(x);
}

// Division by one value many times over, as two multiplications and with no branch. The value is brought near 1
// first, because the reciprocal of a tiny or huge one is out of range. Dividing by 0, Inf or NaN gives NaN.
template <class T> struct Divisor {
    T inverse;
    Real<T> scale;

    __device__ static Divisor of(T x)
    {
        if constexpr (IS_COMPLEX<T>) {
            const Real<T> scale = normalising_scale(fmax(fabs(x.re), fabs(x.im)));
            x = x * scale;
            return {T{x.re, -x.im} * reciprocal_of_normal(fma(x.re, x.re, x.im * x.im)), scale};
        } else {
            const T scale = normalising_scale(x);
            return {reciprocal_of_normal(x * scale), scale};
        }
    }

    __device__ T divide(T x) const { return x * scale * inverse; }
};

// The square root of a pivot of Cholesky's, and its reciprocal, with no branch. The reciprocal is NaN unless the pivot
// is positive and finite. A pivot that isn't positive stays as it is, for the verdict.
template <class R> struct PivotRoot {
    R root, inverse;

    __device__ explicit PivotRoot(R pivot)
    {
        constexpr R TINY = sizeof(R) == 4 ? 0x1p-100 : 0x1p-900;
        const R lift = pivot < TINY ? 0x1p32 : 1, lifted = pivot * (pivot < TINY ? R(0x1p64) : 1);
        const R reciprocal = reciprocal_root_of_normal(lifted), guess = lifted * reciprocal;
        inverse = reciprocal * lift;
        root = fma(fma(-guess, guess, lifted), reciprocal / 2, guess) * (pivot < TINY ? R(0x1p-32) : 1);
        root = pivot <= 0 ? pivot : root;
    }
};

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffu;

template <class T> __device__ inline T from_lane(T x, int lane, int width = WARP)
{
    if constexpr (IS_COMPLEX<T>)
        return {from_lane(x.re, lane, width), from_lane(x.im, lane, width)};
    else
        return __shfl_sync(ALL_LANES, x, lane, width);
}

// The entries of one 16-byte access.
template <class T> struct alignas(16) Pack {
    static constexpr int SIZE = 16 / sizeof(T);
    T entries[SIZE];
};
