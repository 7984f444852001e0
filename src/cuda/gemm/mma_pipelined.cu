// Large tiles of the mma product. A persistent block fills a multiprocessor, and its producer loads the next tile while
// its consumers finish the last; mma_pipeline.cuh has the details.
#include "cuda/gemm/mma_tiles.cuh"

namespace {

template <class Tile>
__global__ void __launch_bounds__(Tile::BLOCK_THREADS, Tile::RESIDENT)
    pipelined_product(const LoaderProblem<Tile> p, const PersistentSchedule schedule)
{
#if COMPILED_WITH(MMA_PIPELINE_NEEDS)
    if (!is_skipped(p.skip))
        run_mma_pipeline(p, schedule, [](TilePlace) { return EveryEntry{}; });
#else
    __trap();
#endif
}

} // namespace

extern "C" cudaError_t launch_pipelined_mma_product(const launch_target *target, const product *p, tile_size size,
                                                    schedule_plan scheduling)
{
    return for_tile<MmaTiles>(p->c.type, size, [&](auto tile) {
        using Tile = decltype(tile);
        if constexpr (IS_PIPELINED<Tile>)
            return launch_pipelined<pipelined_product<Tile>, Tile>(target, LoaderProblem<Tile>(*p), scheduling);
        else
            return cudaErrorInvalidValue;
    });
}
