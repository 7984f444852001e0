// Twin of the predicated FMA.
#pragma once

template <class R> inline void fma_if(bool active, R a, R b, R &sum)
{
    if (active)
        sum = fma(a, b, sum);
}
