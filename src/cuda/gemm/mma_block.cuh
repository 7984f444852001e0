// One block's small tile of the mma product. Every warp both loads, by cp.async, and multiplies, which starts sooner
// than a producer and consumers do. Several blocks share a multiprocessor, so one's arithmetic hides another's loads.
#pragma once

#include "cuda/gemm/mma_tile.cuh"

#if COMPILED_WITH(MMA_PRODUCT_NEEDS)

// The body of a kernel. It stores those of the tile's entries that are wanted.
template <class Tile, class Wanted>
__device__ __forceinline__ void multiply_mma_tile(const LoaderProblem<Tile> &p, Wanted wanted)
{
    const TilePlace place = p.tiles[blockIdx.x];
    BlockLoader<Tile> loader(p, place);
    WarpProduct<Tile> own(p, threadIdx.x / WARP);
    auto early = own.epilogue(place, wanted);
    const int prefetch_step = max(loader.steps - 8, 0);
    loader.fill(early);

    auto first_half = own.read(loader.stage(), 0);
#pragma unroll 1
    for (int step = 0; step < loader.steps; step++) {
        const auto second_half = own.read(loader.stage(), 1);
        own.add(first_half);
        auto *const spent = loader.advance();
        first_half = own.read(loader.stage(), 0);
        own.add(second_half);
        loader.load(step + Tile::STAGES, spent);
        if (!Tile::READS_C_FIRST && step == prefetch_step)
            p.prefetch_tile(place, Tile::ROWS, Tile::COLS);
    }
    own.finish(early, place, wanted);
}

#endif
