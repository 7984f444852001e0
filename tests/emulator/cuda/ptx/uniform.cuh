// Twin of the values that are the same in every lane.
#pragma once

inline int warp_uniform(int value)
{
    return __shfl_sync(~0u, value, 0);
}

template <class T> T *warp_uniform(T *shared)
{
    return shared;
}
