// Transposes square matrices in place. A block swaps a tile with its mirror image through shared memory, so that both
// are read and written along their columns.
#include "cuda/elementwise/launchers.h"
#include "cuda/elementwise/sweep.cuh"
#include "cuda/ptx/async_copy.cuh"

namespace {

template <class T>
__global__ void __launch_bounds__(Tiling::THREADS) swap_mirror_tiles(Tiling tiles, Matrix<T> a, int64_t lines)
{
    __shared__ T staged[2][Tiling::SIZE][Tiling::SIZE + 1];
    const int64_t corner[2] = {tiles.top(), tiles.left()};
    await_previous_kernel();
    if (corner[0] < corner[1])
        return;
    a = a.member(tiles.member());
    const auto each_entry = [&](auto visit) {
#pragma unroll
        for (int side = 0; side < 2; side++)
#pragma unroll
            for (int pass = 0; pass < Tiling::PASSES; pass++) {
                const int i = Tiling::fast(), j = Tiling::slow(pass);
                const int64_t row = corner[side] + i, col = corner[1 - side] + j;
                if (larger(row, col) < a.rows && smaller(row, col) < lines)
                    visit(a(row, col), side, i, j);
            }
    };
    each_entry([&](T &entry, int side, int i, int j) { copy_async(&staged[side][j][i], &entry); });
    await_all_copies();
    __syncthreads();
    each_entry([&](T &entry, int side, int i, int j) { entry = staged[1 - side][i][j]; });
}

} // namespace

extern "C" cudaError_t launch_transpose(const launch_target *target, view a, int64_t lines)
{
    const Tiling tiles(col_range(a, 0, lines));
    return for_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        return launch<swap_mirror_tiles<T>>(target, tiles.grid(a.count), tiles,
                                            Matrix<T>(runs_along_rows(a) ? transposed(a) : a), lines);
    });
}
