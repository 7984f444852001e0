// Twin of the hints to ptxas, which have no effect that can be seen.
#pragma once

inline void mark_usual()
{
}
inline void mark_rare()
{
}
