// A Householder reflector from the sums over its column, by LAPACK's conventions.
#pragma once

#include "cuda/launch.cuh"

namespace qr {

template <class T> __device__ inline T conjugate(T x)
{
    return conjugate_if(true, x);
}

template <class T> __device__ inline Real<T> plus_squared(Real<T> sum, T x)
{
    if constexpr (IS_COMPLEX<T>)
        return fma(x.re, x.re, fma(x.im, x.im, sum));
    else
        return fma(x, x, sum);
}

template <class T> __device__ inline Real<T> larger_part(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return fmax(fabs(x.re), fabs(x.im));
    else
        return fabs(x);
}

template <class T> __device__ inline T from_partner(T x, int distance)
{
    if constexpr (IS_COMPLEX<T>)
        return {from_partner(x.re, distance), from_partner(x.im, distance)};
    else
        return __shfl_xor_sync(ALL_LANES, x, distance);
}

template <int LANES, class T> __device__ inline T subwarp_sum(T x)
{
#pragma unroll
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        x = x + from_partner(x, distance);
    return x;
}

template <int LANES, class R> __device__ inline R subwarp_largest(R x)
{
#pragma unroll
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        x = fmax(x, from_partner(x, distance));
    return x;
}

// A norm between this and its reciprocal has a square that loses nothing to underflow or overflow.
template <class T> constexpr Real<T> SAFE_NORM = Real<T>(sizeof(Real<T>) == 4 ? 0x1p-30 : 0x1p-300);

template <class T> __device__ inline bool is_too_small(Real<T> squares)
{
    return squares < SAFE_NORM<T> * SAFE_NORM<T>;
}

template <class T> __device__ inline bool is_unsafe(Real<T> squares)
{
    return is_too_small<T>(squares) || squares > 1 / (SAFE_NORM<T> * SAFE_NORM<T>);
}

// I - conj(tau) v v^H takes a column to beta e1, where v is 1 and then the column's tail times `factor`.
template <class T> struct Reflector {
    Real<T> beta;
    T tau, gap, factor; // the gap is alpha - beta

    // Takes the column's first entry and the sum of the squares of the others. Their total must be safe, or 0.
    __device__ Reflector(T alpha, Real<T> tail)
    {
        const Real<T> squares = plus_squared(tail, alpha), inverse = reciprocal_root_of_normal(squares);
        const Real<T> guess = squares * inverse, norm = fma(fma(-guess, guess, squares), inverse / 2, guess);
        const bool is_done = tail == 0 && alpha == from_real<T>(real_part(alpha));
        beta = is_done ? real_part(alpha) : -copysign(norm, real_part(alpha));
        gap = alpha - from_real<T>(beta);
        tau = is_done ? T{} : gap * copysign(inverse, real_part(alpha));
        factor = is_done ? T{} : moderate_reciprocal(gap);
    }
};

} // namespace qr
