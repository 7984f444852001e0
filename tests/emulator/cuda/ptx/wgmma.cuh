// Twin of wgmma. Like the tensor cores, it drops the bits of each term that lie 26 or more below the largest, and
// rounds the sum toward zero.
#pragma once

#include "cuda/ptx/grid.cuh"
#include "cuda_fp16.h"

// The device spreads a warp's 16 x 16 entries over its lanes. Here each lane has the two lines that it needs.
struct HalfFragment {
    float lines[2][16];
};

inline void read_halves(float *to, uint32_t address)
{
    const auto *halves = static_cast<const __half *>(emulator::from_shared_address(address));
    emulator::require_alignment(halves, 16, "a piece of a line of halves");
    for (int i = 0; i < 8; i++)
        to[i] = halves[i];
}

struct FragmentRead {
    uint32_t address;
    HalfFragment fragment;

    static void combine(FragmentRead *const *lanes)
    {
        float whole[16][16];
        for (int lane = 0; lane < 32; lane++)
            read_halves(whole[lane % 16] + lane / 16 * 8, lanes[lane]->address);
        for (int lane = 0; lane < 32; lane++)
            for (int half = 0; half < 2; half++)
                memcpy(lanes[lane]->fragment.lines[half], whole[lane / 4 + 8 * half], sizeof whole[0]);
    }
};

inline HalfFragment ldmatrix_x4(uint32_t address)
{
    FragmentRead mine{address, {}};
    emulator::in_warp(mine);
    return mine.fragment;
}

inline float truncated_dot(const float *left, const float *right, float sum)
{
    float terms[17], largest = fabsf(terms[16] = sum), plain = sum;
    for (int i = 0; i < 16; i++) {
        plain += terms[i] = left[i] * right[i];
        largest = max(largest, fabsf(terms[i]));
    }
    if (!isfinite(plain) || largest == 0)
        return plain;
    const float unit = __uint_as_float(__float_as_uint(largest) & 0x7f800000) * 0x1p-25f, per_unit = 1 / unit;
    int units = 0;
    for (float term : terms)
        units += int(term * per_unit);
    const int dropped = (1 << max(8 - __clz(abs(units)), 0)) - 1;
    return copysignf(float(abs(units) & ~dropped), float(units)) * unit;
}

struct WgmmaOperands {
    float *sums;
    const HalfFragment *left;
    uint32_t right;
    bool accumulate;

    static void combine(WgmmaOperands *const *threads)
    {
        float right[128][16];
        for (int piece = 0; piece < 256; piece++) {
            const uint32_t address = threads[0]->right + piece / 2 * 128 + piece % 2 * 16;
            read_halves(right[piece / 2] + piece % 2 * 8, address ^ (address >> 3 & 0x70));
        }
        for (int thread = 0; thread < 128; thread++) {
            const WgmmaOperands &own = *threads[thread];
            for (int i = 0; i < 64; i++)
                own.sums[i] = truncated_dot(own.left->lines[i / 2 % 2], right[i / 4 * 8 + thread % 4 * 2 + i % 2],
                                            own.accumulate ? own.sums[i] : 0);
        }
    }
};

inline void wgmma_fence(float (&)[64])
{
    require_sm90a("wgmma");
}

inline void wgmma_m64n128k16(float (&sums)[64], const HalfFragment &left, uint32_t right, bool accumulate)
{
    WgmmaOperands mine{sums, &left, right, accumulate};
    emulator::in_warpgroup(mine);
}

inline void wgmma_commit_and_wait(float (&)[64])
{
}
