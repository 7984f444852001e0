// Products on the FP64 tensor cores, which on an H100 are as fast as its single-precision multiply-adds and need
// far fewer instructions. One launch and no scratch memory, for every type.
//
// Large tiles are streamed (tensor_stream.cuh). In the others every warp both copies and multiplies, which starts
// sooner, and several blocks share a multiprocessor, so that one's reads and writes pass behind the others' arithmetic.
#include "cuda/gemm/mma_pipeline.cuh"

namespace {

template <class T> struct Tiles {
    using Thin = MmaTile<T, 64, 16, 16, 16, 4, 4>;
    using Small = MmaTile<T, 32, 32, 16, 16, 3, 5>;
    using Medium = MmaTile<T, 64, 64, 32, 32, 3, 3>;
    using Large = PipelinedTile<MmaTile<T, 128, 64, 32, 32, 6, 1>>;
    using Huge = PipelinedTile<MmaTile<T, 128, 128, 64, 32, 5, 1>>;
};

template <class R> struct Tiles<Complex<R>> {
    using Thin = MmaTile<Complex<R>, 64, 16, 16, 16, 2, 3>;
    using Small = MmaTile<Complex<R>, 32, 32, 16, 16, 2, 3>;
    using Medium = MmaTile<Complex<R>, 64, 32, 32, 16, 2, 3>;
    using Large = PipelinedTile<MmaTile<Complex<R>, 64, 64, 32, 16, 5, 1>>;
    using Huge = PipelinedTile<MmaTile<Complex<R>, 128, 64, 32, 32, 3, 1>>;
};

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

template <class Tile>
__global__ void __launch_bounds__(Tile::BLOCK_THREADS, Tile::RESIDENT)
    pipelined_product(const LoaderProblem<Tile> p, const PersistentSchedule schedule)
{
#if COMPILED_WITH(MMA_PIPELINE_NEEDS)
    run_mma_pipeline(p, schedule, [](TilePlace) { return EveryColumn{}; });
#else
    __trap();
#endif
}

template <class Tile> cudaError_t launch_with(Tile, const launch_target *target, const product &p, schedule_plan)
{
    return launch_tiles<mma_product<Tile>, Tile>(target, p);
}

template <class Shape>
cudaError_t launch_with(PipelinedTile<Shape>, const launch_target *target, const product &p, schedule_plan scheduling)
{
    return launch_pipelined<pipelined_product<PipelinedTile<Shape>>, PipelinedTile<Shape>>(target, p, scheduling);
}

} // namespace

extern "C" tile_shape mma_tile_shape(int type, tile_size size)
{
    return for_tile<Tiles>(type, size, [](auto tile) { return tile_shape{tile.ROWS, tile.COLS}; });
}

extern "C" cudaError_t launch_mma_product(const launch_target *target, const product *p, tile_size size,
                                          schedule_plan scheduling)
{
    return for_tile<Tiles>(p->c.type, size, [&](auto tile) { return launch_with(tile, target, *p, scheduling); });
}
