// CUDA's vector types, with their alignments.
#pragma once

// clang-format off
#define VECTORS_OF(T, name) \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; }; \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; } \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

VECTORS_OF(signed char, char)
VECTORS_OF(unsigned char, uchar)
VECTORS_OF(short, short)
VECTORS_OF(unsigned short, ushort)
VECTORS_OF(int, int)
VECTORS_OF(unsigned, uint)
VECTORS_OF(long long, longlong)
VECTORS_OF(unsigned long long, ulonglong)
VECTORS_OF(float, float)
VECTORS_OF(double, double)
#undef VECTORS_OF

struct int3 { int x, y, z; };
struct float3 { float x, y, z; };
// clang-format on
