// Twin of prefetching, which has no effect that can be seen.
#pragma once

inline void prefetch_to_l2(const void *, int)
{
}
