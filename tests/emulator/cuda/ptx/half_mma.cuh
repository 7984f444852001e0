// Twin of mma.sync on halves. Like the tensor cores, it adds a few terms at a time, drops the bits of
// each that lie too far below the largest, and rounds the sum toward zero. The numbers of terms and bits are those that
// Fasi, Higham, Mikaitis and Pranesh measured on the T4 and the A100.
#pragma once

#include "cuda/ptx/ldmatrix.cuh"
#include "cuda_fp16.h"

inline void read_halves(float *to, uint32_t address)
{
    const auto *halves = static_cast<const __half *>(emulator::from_shared_address(address));
    emulator::require_alignment(halves, 16, "a piece of a line of halves");
    for (int i = 0; i < 8; i++)
        to[i] = halves[i];
}

inline void unpack_pair(float *to, uint32_t pair)
{
    __half halves[2];
    memcpy(static_cast<void *>(halves), &pair, sizeof pair);
    to[0] = halves[0], to[1] = halves[1];
}

// Puts a line together from the fragments of the four lanes that share it.
template <class OfLane> void gather_line(float (&line)[16], OfLane fragment, int half)
{
    for (int e = 0; e < 8; e++)
        unpack_pair(line + 2 * e, fragment(e % 4)->words[e / 4 * 2 + half]);
}

template <int TERMS, int KEPT_BITS> float truncated_dot(const float *left, const float *right, float sum)
{
    float terms[TERMS + 1], largest = fabsf(terms[TERMS] = sum), plain = sum;
    for (int i = 0; i < TERMS; i++) {
        plain += terms[i] = left[i] * right[i];
        largest = max(largest, fabsf(terms[i]));
    }
    if (!isfinite(plain) || largest == 0)
        return plain;
    const float unit = __uint_as_float(__float_as_uint(largest) & 0x7f800000) / (1 << KEPT_BITS), per_unit = 1 / unit;
    int units = 0;
    for (float term : terms)
        units += int(term * per_unit);
    const int dropped = (1 << max(8 - __clz(abs(units)), 0)) - 1;
    return copysignf(float(abs(units) & ~dropped), float(units)) * unit;
}

struct HalfMmaOperands {
    float *sums;
    const Fragment *left;
    uint32_t right[2];
    bool on_turing;

    static void combine(HalfMmaOperands *const *lanes)
    {
        float left[16][16], right[8][16];
        for (int line = 0; line < 16; line++)
            gather_line(
                left[line], [&](int t) { return lanes[line % 8 * 4 + t]->left; }, line / 8);
        for (int e = 0; e < 64; e++)
            unpack_pair(right[e / 8] + e % 8 * 2, lanes[e / 8 * 4 + e % 4]->right[e % 8 / 4]);
        const int terms = lanes[0]->on_turing ? 4 : 8;
        const auto dot = lanes[0]->on_turing ? truncated_dot<4, 24> : truncated_dot<8, 24>;
        for (int e = 0; e < 128; e++)
            for (int lane = e / 4, i = e % 4, done = 0; done < 16; done += terms)
                lanes[lane]->sums[i] =
                    dot(left[lane / 4 + i / 2 * 8] + done, right[lane % 4 * 2 + i % 2] + done, lanes[lane]->sums[i]);
    }
};

inline void half_mma_m16n8k16(float (&sums)[4], const Fragment &left, uint32_t first, uint32_t second)
{
    if (COMPILED_WITH(GPU_HALF_MMA_K16))
        emulator::require_capability(80, "mma.m16n8k16 on halves");
    HalfMmaOperands mine{sums, &left, {first, second}, !COMPILED_WITH(GPU_HALF_MMA_K16)};
    emulator::in_warp(mine);
}
