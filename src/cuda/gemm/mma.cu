// The mma product: mma.sync on the FP64 tensor cores, which need far fewer instructions than FMA. It takes one launch
// and no scratch memory, for every layout and type: on an H100 they are as fast as single-precision FMA.
//
// This kernel has the small tiles. Every warp both loads, by cp.async, and multiplies, which starts sooner than a
// producer and consumers do. Several blocks share a multiprocessor, so one's arithmetic hides another's loads.
#include "cuda/gemm/mma_tiles.cuh"

namespace {

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::RESIDENT) mma_product(const LoaderProblem<Tile> p)
{
#if COMPILED_WITH(MMA_PRODUCT_NEEDS)
    const TilePlace place = p.tiles[blockIdx.x];
    BlockLoader<Tile> loader(p, place);
    WarpProduct<Tile> own(p, threadIdx.x / WARP);
    auto early = own.epilogue(place, EveryColumn{});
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
    own.finish(early, place, EveryColumn{});
#else
    __trap();
#endif
}

} // namespace

extern "C" tile_shape mma_tile_shape(int type, tile_size size)
{
    return for_tile<MmaTiles>(type, size, [](auto tile) { return tile_shape{tile.ROWS, tile.COLS}; });
}

extern "C" cudaError_t launch_mma_product(const launch_target *target, const product *p, tile_size size,
                                          schedule_plan scheduling)
{
    return for_tile<MmaTiles>(p->c.type, size, [&](auto tile) {
        using Tile = decltype(tile);
        if constexpr (IS_PIPELINED<Tile>)
            return launch_pipelined_mma_product(target, p, size, scheduling);
        else
            return launch_tiles<mma_product<Tile>, Tile>(target, *p);
    });
}
