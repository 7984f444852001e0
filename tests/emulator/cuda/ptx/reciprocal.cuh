// Twin of the fast reciprocal. As on the device, what is outside its domain gives NaN, or 0 if the result underflows.
#pragma once

#include "cuda_runtime.h"

template <class R> R reciprocal_of_normal(R x)
{
    return !isnormal(x) ? R(NAN) : isnormal(1 / x) ? 1 / x : 0;
}

template <class R> R reciprocal_root_of_normal(R x)
{
    return isnormal(x) ? R(1 / sqrtl(x)) : R(NAN);
}
