// Twin of ldmatrix.
#pragma once

#include "cuda/ptx/grid.cuh"

struct Fragment {
    uint32_t words[4];
};

struct FragmentRead {
    uint32_t address;
    Fragment fragment;

    static void combine(FragmentRead *const *lanes)
    {
        for (int piece = 0; piece < 32; piece++) {
            const auto *words = static_cast<const uint32_t *>(emulator::from_shared_address(lanes[piece]->address));
            emulator::require_alignment(words, 16, "a piece of a line");
            for (int t = 0; t < 4; t++)
                lanes[piece % 8 * 4 + t]->fragment.words[piece / 8] = words[t];
        }
    }
};

inline Fragment ldmatrix_x4(uint32_t address)
{
    FragmentRead mine{address, {}};
    emulator::in_warp(mine);
    return mine.fragment;
}
