// Loads, stores, atomics, fences and block barriers. One thread runs at a time, so every access is atomic and ordered.
#pragma once

#include "intrinsics/arithmetic.h"

namespace emulator {
template <class T> using Same = std::common_type_t<T>; // keeps an argument out of deduction

template <class T> T replace(T *place, Same<T> value)
{
    const T old = *place;
    *place = value;
    return old;
}
} // namespace emulator

// clang-format off
template <class T> T atomicAdd(T *place, emulator::Same<T> x) { return emulator::replace(place, *place + x); }
template <class T> T atomicSub(T *place, emulator::Same<T> x) { return emulator::replace(place, *place - x); }
template <class T> T atomicMin(T *place, emulator::Same<T> x) { return emulator::replace(place, min(*place, x)); }
template <class T> T atomicMax(T *place, emulator::Same<T> x) { return emulator::replace(place, max(*place, x)); }
template <class T> T atomicAnd(T *place, emulator::Same<T> x) { return emulator::replace(place, *place & x); }
template <class T> T atomicOr(T *place, emulator::Same<T> x) { return emulator::replace(place, *place | x); }
template <class T> T atomicXor(T *place, emulator::Same<T> x) { return emulator::replace(place, *place ^ x); }
template <class T> T atomicExch(T *place, emulator::Same<T> x) { return emulator::replace(place, x); }
template <class T> T atomicCAS(T *place, emulator::Same<T> expected, emulator::Same<T> x) { return emulator::replace(place, *place == expected ? x : *place); }
inline unsigned atomicInc(unsigned *place, unsigned last) { return emulator::replace(place, *place >= last ? 0 : *place + 1); }

template <class T> T __ldg(const T *from) { return *from; }
template <class T> T __ldca(const T *from) { return *from; }
template <class T> T __ldcg(const T *from) { return *from; }
template <class T> T __ldcs(const T *from) { return *from; }
template <class T> T __ldcv(const T *from) { return *from; }
template <class T> T __ldlu(const T *from) { return *from; }
template <class T> void __stcg(T *to, emulator::Same<T> x) { *to = x; }
template <class T> void __stcs(T *to, emulator::Same<T> x) { *to = x; }
template <class T> void __stwb(T *to, emulator::Same<T> x) { *to = x; }
template <class T> void __stwt(T *to, emulator::Same<T> x) { *to = x; }

inline size_t __cvta_generic_to_shared(const void *pointer) { return emulator::to_shared_address(pointer); }
inline void *__cvta_shared_to_generic(size_t address) { return emulator::from_shared_address(uint32_t(address)); }

inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __threadfence_system() {}
inline void __nanosleep(unsigned) { emulator::yield(); }
[[noreturn]] inline void __trap() { emulator::fail("trap"); }
#define __builtin_assume(fact) ((fact) ? void() : emulator::fail("a false assumption"))

inline void __syncthreads() { emulator::sync_named(0, 0); }
inline int __syncthreads_count(int vote) { return emulator::sync_named(0, 0, vote); }
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) > 0; }
inline int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }
// clang-format on
