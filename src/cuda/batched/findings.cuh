// What is wrong with a member. Its finding is in shared memory, and only a thread that sees a fault writes to it.
#pragma once

#include "base/verdict.h"
#include "cuda/number.cuh"

namespace batched {

// Collects whether any of many values is NaN or Inf, at one multiply-add each.
template <class T> struct FiniteWatch {
    Real<T> sum = 0;

    __device__ void see(T x)
    {
        if constexpr (IS_COMPLEX<T>)
            sum = fma(x.re, Real<T>(0), fma(x.im, Real<T>(0), sum));
        else
            sum = fma(x, T(0), sum);
    }

    __device__ void report(int32_t &finding, int32_t otherwise) const
    {
        if (sum != 0)
            atomicMin(&finding, otherwise);
    }
};

// Lowers a matrix's finding if this diagonal entry is zero or not finite.
template <class T> __device__ inline void inspect_pivot(int32_t &finding, T pivot, int index)
{
    if (!is_finite(pivot) || pivot == T{})
        atomicMin(&finding, pivot == T{} ? finding_at(FINDING_ZERO_PIVOT, index) : int(FOUND_NOT_FINITE));
}

// Every quotient of a spoilt member is NaN.
template <class T> __device__ inline Divisor<T> divisor_unless_spoilt(T pivot, int32_t finding)
{
    Divisor<T> divisor = Divisor<T>::of(pivot);
    if (spoils_result(finding))
        divisor.scale = NAN;
    return divisor;
}

} // namespace batched
