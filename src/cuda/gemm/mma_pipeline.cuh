// The warp-specialised form of the mma product. The first warpgroup is the producer: it only issues cp.async, and runs
// on into the block's next tile. The other warps are consumers: they only read fragments and multiply, so strides and
// alignment cost them nothing. No block-wide barrier joins them, so one's arithmetic hides another's epilogue.
#pragma once

#include "cuda/gemm/mma_tile.cuh"
#include "cuda/gemm/pipeline.cuh"
#include "cuda/ptx/setmaxnreg.cuh"

template <class Shape> struct PipelinedTile : Shape {
    static constexpr int THREADS = WARPGROUP; // the producer's, which are all that the loader counts
    static constexpr int WARPS = Shape::THREADS / WARP, BLOCK_THREADS = THREADS + Shape::THREADS;
    static constexpr size_t SHARED_BYTES = Shape::SHARED_BYTES + 2 * Shape::STAGES * sizeof(uint64_t);
    static constexpr bool READS_C_FIRST = Shape::SUM_BYTES <= 256;
    static_assert(WARPS == CONSUMER_WARPS && Shape::RESIDENT == 1);
};

template <auto Kernel, class Tile, class... Arguments>
cudaError_t launch_pipelined(const launch_target *target, const LoaderProblem<Tile> &problem, schedule_plan scheduling,
                             Arguments... arguments)
{
    const PersistentSchedule schedule(problem.tiles.count, Tile::RESIDENT * target->multiprocessors,
                                      scheduling.max_run);
    return launch<Kernel>(target, {schedule.workers(), Tile::BLOCK_THREADS, Tile::SHARED_BYTES}, problem, schedule,
                          arguments...);
}

#if COMPILED_WITH(MMA_PIPELINE_NEEDS)

template <class Tile>
__device__ void produce_tile(const LoaderProblem<Tile> &p, TilePlace place, Pipeline<Tile::STAGES> &pipeline)
{
    TileLoader<Tile> loader(p, place);
    const int prefetch_step = max(loader.steps - 4, 0);
#pragma unroll 1
    for (int step = 0; step < loader.steps; step++, pipeline.advance()) {
        pipeline.await_empty();
        loader.copy(step, dynamic_shared<typename Tile::Entry>() + pipeline.stage * Tile::STAGE_SIZE);
        arrive_after_copies(&pipeline.full());
        if (!Tile::READS_C_FIRST && step == prefetch_step)
            p.prefetch_tile(place, Tile::ROWS, Tile::COLS);
    }
}

template <class Tile, class Wanted>
__device__ void consume_tile(const LoaderProblem<Tile> &p, TilePlace place, int warp, Pipeline<Tile::STAGES> &pipeline,
                             Wanted wanted)
{
    WarpProduct<Tile> own(p, warp);
    auto early = own.epilogue(place, wanted);
    if constexpr (Tile::READS_C_FIRST)
        early.read();

#pragma unroll 1
    for (int steps_left = int(divide_up(p.depth(place.member), Tile::DEPTH)); steps_left > 0; steps_left--) {
        const auto *const stage = dynamic_shared<typename Tile::Entry>() + pipeline.stage * Tile::STAGE_SIZE;
        pipeline.await_full();
        own.add_stage(stage);
        pipeline.empty().arrive();
        pipeline.advance();
    }
    own.finish(early, place, wanted);
}

// The body of a kernel. `filter(place)` says which entries of a tile are wanted, and may move the place.
template <class Tile, class Filter>
__device__ void run_mma_pipeline(const LoaderProblem<Tile> &p, const PersistentSchedule &schedule, Filter filter)
{
    auto &barriers = *reinterpret_cast<PipelineBarriers<Tile::STAGES> *>(dynamic_shared<typename Tile::Entry>() +
                                                                         Tile::STAGES * Tile::STAGE_SIZE);
    const int warp = from_lane(int(threadIdx.x / WARP), 0) - Tile::THREADS / WARP;
    const auto each_tile = [&](auto work) {
        schedule.each_tile(blockIdx.x, [&](unsigned index) {
            TilePlace place = p.tiles[index];
            if (const auto wanted = filter(place))
                work(place, wanted);
        });
    };
    barriers.initialise(Tile::THREADS, Tile::WARPS * WARP);
    __syncthreads();
    await_previous_kernel();

    Pipeline<Tile::STAGES> pipeline{barriers};
    if (warp < 0) {
        setmaxnreg_dec<PRODUCER_REGISTERS>();
        each_tile([&](TilePlace place, auto) { produce_tile(p, place, pipeline); });
        await_all_copies();
    } else {
        setmaxnreg_inc<CONSUMER_REGISTERS>();
        each_tile([&](TilePlace place, auto wanted) { consume_tile(p, place, warp, pipeline, wanted); });
    }
}

#endif
