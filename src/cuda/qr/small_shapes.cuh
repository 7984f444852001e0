// How a small matrix is dealt out to threads, and the compiled sizes.
#pragma once

#include "cuda/qr/launchers.h"
#include "cuda/qr/reflector.cuh"

namespace qr {

// A subwarp holds whole columns, one in each slot. Rows go round its lanes, and columns round the member's subwarps.
template <class Entry, int Lanes, int Rows, int Subwarps, int Slots> struct Shape {
    using T = Entry;
    static constexpr int LANES = Lanes, ROWS = Rows, SUBWARPS = Subwarps, SLOTS = Slots;
    static constexpr int HEIGHT = LANES * ROWS, WIDTH = SUBWARPS * SLOTS;
    static constexpr int THREADS = LANES * SUBWARPS; // for one member
    static constexpr int BLOCK = THREADS > WARP ? THREADS : 2 * WARP, MEMBERS = BLOCK / THREADS;
    // Blackwell's code, which has clusters but no wgmma, needs a few more registers in f32.
    static constexpr bool NEEDS_MORE = sizeof(T) == 4 && COMPILED_WITH(GPU_CLUSTERS) && !COMPILED_WITH(GPU_WGMMA);
    static constexpr int SPARE = NEEDS_MORE ? 40 : sizeof(T) == 4 ? 32 : sizeof(T) == 8 ? 64 : 112;
    static constexpr int REGISTERS = ROWS * (SLOTS + 1) * sizeof(T) / 4 + SPARE;
    static constexpr int RESIDENT_BLOCKS = 65536 / (REGISTERS < 64 ? 64 : REGISTERS < 255 ? REGISTERS : 256) / BLOCK;
};

template <class... Shapes> struct ShapeList {
};

// Four slots make the widths powers of two. With right-hand sides there is a fifth.
constexpr int FACTOR_SLOTS = 4, SOLVE_SLOTS = 5;

// From the smallest up.
template <class T, int SLOTS> constexpr auto shapes_for()
{
    // The widest entries need more lanes for the same rows, and a lower largest shape, or they would spill.
    constexpr int TALL = sizeof(T) == 16 ? 8 : 16, LANES = 128 / TALL, ROWS = TALL / 2;
    const auto with = [](auto... largest) {
        return ShapeList<Shape<T, 1, 4, 1, SLOTS>, Shape<T, 4, 4, 2, SLOTS>, Shape<T, 4, 4, 4, SLOTS>,
                         Shape<T, LANES / 2, ROWS, 8, SLOTS>, Shape<T, LANES, ROWS, 4, SLOTS>,
                         Shape<T, 32, TALL, 1, SLOTS>, Shape<T, LANES, ROWS, 16, SLOTS>, decltype(largest)...>{};
    };
    if constexpr (sizeof(T) == 16)
        return with(Shape<T, 32, 7, 8, SLOTS>{});
    else if constexpr (SLOTS == SOLVE_SLOTS)
        return with(Shape<T, 16, 16, 8, SLOTS>{}, Shape<T, 32, 16, 4, SLOTS>{}, Shape<T, 16, 16, 16, SLOTS>{});
    else
        return with(Shape<T, 16, 16, 8, SLOTS>{}, Shape<T, 16, 16, 16, SLOTS>{}, Shape<T, 8, 16, 32, SLOTS>{});
}

// Calls `use` with the first shape that holds so many rows and columns, and returns whether there is one.
template <class... Shapes, class Use> bool for_first_shape(ShapeList<Shapes...>, int64_t rows, int64_t cols, Use use)
{
    return ((rows <= Shapes::HEIGHT && cols <= Shapes::WIDTH && (use(Shapes{}), true)) || ...);
}

template <class T>
cudaError_t launch_small_as(const launch_target *target, const small_qr_request &request, int64_t leaf_rows);

} // namespace qr
