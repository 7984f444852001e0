// Half precision, on the compiler's own type.
#pragma once

#include "cuda_runtime.h"

struct __half {
    _Float16 value;

    __half() = default;
    __half(double x) : value(_Float16(x)) {}
    operator float() const { return float(value); }
};

struct alignas(4) __half2 {
    __half x, y;
};

using half = __half;
using half2 = __half2;

// clang-format off
inline __half __float2half(float x) { return x; }
inline __half __float2half_rn(float x) { return x; }
inline __half __double2half(double x) { return x; }
inline float __half2float(__half x) { return x; }
inline __half2 __floats2half2_rn(float low, float high) { return {low, high}; }
inline __half2 __float2half2_rn(float x) { return {x, x}; }
inline __half2 __float22half2_rn(float2 x) { return {x.x, x.y}; }
inline __half2 __halves2half2(__half low, __half high) { return {low, high}; }
inline __half2 make_half2(__half low, __half high) { return {low, high}; }
inline float2 __half22float2(__half2 x) { return {x.x, x.y}; }
inline __half __low2half(__half2 x) { return x.x; }
inline __half __high2half(__half2 x) { return x.y; }
inline float __low2float(__half2 x) { return x.x; }
inline float __high2float(__half2 x) { return x.y; }
inline unsigned short __half_as_ushort(__half x) { return emulator::bits_as<unsigned short>(x); }
inline __half __ushort_as_half(unsigned short x) { return emulator::bits_as<__half>(x); }
inline __half __hneg(__half x) { return -float(x); }
inline __half __habs(__half x) { return fabsf(x); }
inline __half2 __hneg2(__half2 x) { return {__hneg(x.x), __hneg(x.y)}; }
inline __half2 __habs2(__half2 x) { return {__habs(x.x), __habs(x.y)}; }
// clang-format on
