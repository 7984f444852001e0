// Copies a lower triangle, and fills in the other with zeros or with its adjoint. A block takes a tile and its mirror
// image through shared memory, so that every access runs the way that its matrix does.
#include "cuda/elementwise/launchers.h"
#include "cuda/elementwise/sweep.cuh"
#include "cuda/ptx/async_copy.cuh"

namespace {

template <class T>
__global__ void __launch_bounds__(Tiling::THREADS)
    copy_lower(Tiling tiles, Matrix<T> out, Matrix<T> in, bool mirrors, bool in_place)
{
    __shared__ T staged[Tiling::SIZE][Tiling::SIZE + 1];
    const int64_t top = tiles.top(), left = tiles.left();
    await_previous_kernel();
    if (top < left)
        return;
    out = out.member(tiles.member()), in = in.member(tiles.member());
    // Visits those of the tile's entries that are in the triangle.
    const auto each_entry = [&](bool along_rows, auto visit) {
#pragma unroll
        for (int pass = 0; pass < Tiling::PASSES; pass++) {
            const int i = along_rows ? Tiling::slow(pass) : Tiling::fast();
            const int j = along_rows ? Tiling::fast() : Tiling::slow(pass);
            if (top + i < out.rows && left + j < out.cols && top + i >= left + j)
                visit(staged[j][i], top + i, left + j);
        }
    };
    if (mirrors || !in_place)
        each_entry(in.along_rows, [&](T &kept, int64_t row, int64_t col) { copy_async(&kept, &in(row, col)); });
    await_all_copies();
    __syncthreads();
    each_entry(out.along_rows, [&](const T &kept, int64_t row, int64_t col) {
        if (mirrors && row == col)
            out(row, col) = from_real<T>(real_part(kept));
        else if (!in_place)
            out(row, col) = conjugate_if(in.conjugated, kept);
    });
    each_entry(!out.along_rows, [&](const T &kept, int64_t row, int64_t col) {
        if (row > col && row < out.cols)
            out(col, row) = mirrors ? conjugate_if(!in.conjugated, kept) : T{};
    });
}

} // namespace

extern "C" cudaError_t launch_copy_lower(const launch_target *target, view out, view in, upper_part upper)
{
    const Tiling tiles(out);
    return for_type(out.type, [&](auto zero) {
        using T = decltype(zero);
        return launch<copy_lower<T>>(target, tiles.grid(out.count), tiles, Matrix<T>(out), Matrix<T>(in),
                                     upper == UPPER_MIRRORED, same_entries(out, in));
    });
}
