// The mma product: mma.sync on the FP64 tensor cores, which need far fewer instructions than FMA. It takes one launch
// and no scratch memory, for every layout and type: on an H100 they are as fast as single-precision FMA.
// This kernel has the small tiles.
#include "cuda/gemm/mma_block.cuh"
#include "cuda/gemm/mma_tiles.cuh"

namespace {

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::RESIDENT) mma_product(const LoaderProblem<Tile> p)
{
#if COMPILED_WITH(MMA_PRODUCT_NEEDS)
    if (!is_skipped(p.skip))
        multiply_mma_tile(p, EveryEntry{});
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
