// Twin of wgmma. Like the tensor cores, it drops the bits of each term that lie 26 or more below the largest, and
// rounds the sum toward zero.
#pragma once

#include "cuda/ptx/half_mma.cuh"

struct WgmmaOperands {
    float *sums;
    const Fragment *left;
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
            float left[2][16];
            for (int half = 0; half < 2; half++)
                gather_line(
                    left[half], [&](int t) { return threads[thread / 4 * 4 + t]->left; }, half);
            for (int i = 0; i < 64; i++)
                own.sums[i] = truncated_dot<16, 25>(left[i / 2 % 2], right[i / 4 * 8 + thread % 4 * 2 + i % 2],
                                                    own.accumulate ? own.sums[i] : 0);
        }
    }
};

inline void wgmma_fence(float (&)[64])
{
    require_sm90a("wgmma");
}

inline void wgmma_m64n128k16(float (&sums)[64], const Fragment &left, uint32_t right, bool accumulate)
{
    WgmmaOperands mine{sums, &left, right, accumulate};
    emulator::in_warpgroup(mine);
}

inline void wgmma_commit_and_wait(float (&)[64])
{
}

// The product of bytes is deferred, as on the device, so a stage that is given up too early shows.
inline void wgmma_m64n256k32(unsigned (&sums)[128], uint32_t left, uint32_t right, bool accumulate)
{
    const int thread = emulator::thread_in_block() % 128;
    unsigned *const own = sums;
    emulator::defer(emulator::PRODUCTS, [=] {
        const auto piece = [](uint32_t address) {
            return static_cast<const unsigned *>(emulator::from_shared_address(address ^ (address >> 3 & 0x70)));
        };
        for (int i = 0; i < 128; i++) {
            const int row = thread / 32 * 16 + thread % 32 / 4 + i / 2 % 2 * 8,
                      col = i / 4 * 8 + thread % 4 * 2 + i % 2;
            own[i] = accumulate ? own[i] : 0;
            for (int half = 0; half < 32; half += 16) {
                const unsigned *a = piece(left + row * 128 + half), *b = piece(right + col * 128 + half);
                for (int word = 0; word < 4; word++)
                    own[i] = __dp4a(a[word], b[word], own[i]);
            }
        }
    });
}

inline void wgmma_fence()
{
    require_sm90a("wgmma");
}

inline void wgmma_commit_and_wait_for_earlier()
{
    emulator::commit(emulator::PRODUCTS);
    emulator::await_groups(emulator::PRODUCTS, 1);
}

inline void wgmma_wait(unsigned (&)[128])
{
    emulator::await_groups(emulator::PRODUCTS, 0);
}
