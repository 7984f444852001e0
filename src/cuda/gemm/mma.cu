// The mma product: mma.sync on the FP64 tensor cores, which on an H100 are as fast as its single-precision FMA and need
// far fewer instructions. It takes one launch and no scratch memory, for every type and layout.
//
// This kernel has the small tiles. Every warp both loads, by cp.async, and multiplies, which starts sooner than a
// producer and consumers do. Several blocks share a multiprocessor, so one's arithmetic hides another's loads.
#include "cuda/gemm/mma_tiles.cuh"

namespace {

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::RESIDENT) mma_product(const LoaderProblem<Tile> p)
{
#if COMPILED_WITH(MMA_PRODUCT_NEEDS)
    using T = typename Tile::Entry;
    T *const stages = dynamic_shared<T>();
    const TilePlace place = p.tiles[blockIdx.x];
    TileLoader<Tile> loader(p, place);
    WarpProduct<Tile> own(p, threadIdx.x / WARP);
    auto early = own.epilogue(place, EveryColumn{});
    const int prefetch_step = max(loader.steps - 8, 0);

    await_previous_kernel();
    loader.fill(stages);
    if constexpr (Tile::READS_C_FIRST)
        early.read();
    await_copies<Tile::STAGES - 1>();
    __syncthreads();

    int stage = 0;
    auto first_half = own.read(stages, 0);
#pragma unroll 1
    for (int step = 0; step < loader.steps; step++) {
        T *const spent = stages + stage;
        const auto second_half = own.read(spent, 1);
        own.add(first_half);
        await_copies<Tile::STAGES - 2>();
        __syncthreads();
        stage = stage == (Tile::STAGES - 1) * Tile::STAGE_SIZE ? 0 : stage + Tile::STAGE_SIZE;
        first_half = own.read(stages + stage, 0);
        own.add(second_half);
        loader.load(step + Tile::STAGES, spent);
        if (!Tile::READS_C_FIRST && step == prefetch_step)
            prefetch_tile(p, place);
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
