// The second kernel of the split product on Hopper: high times low, low times high and high times high, by wgmma.
//
// One producer thread keeps the pipeline full with TMA loads, on into the next tile. Two consumer warpgroups take turns
// at the tensor cores, each with half of B's lines in registers. Tensor cores truncate as they add, so the small terms
// go first and, as Ootomo and Yokota propose, after each step the sums move to totals outside them; the other warpgroup
// multiplies meanwhile. L2 can only just feed all the multiprocessors, so clusters of two blocks multicast B.
#include "cuda/gemm/split_epilogue.cuh"
#include "cuda/gemm/tma_cluster.cuh"
#include "cuda/ptx/wgmma.cuh"

namespace {

constexpr int STAGES = 3;

template <class T> struct SharedStorage {
    char stages[STAGES][2][SLAB_BYTES];
    EpilogueBuffer<T> buffers[BANDS];
    PipelineBarriers<STAGES> barriers;
    int tile_steps[STAGES]; // beside a tile's first stage; 0 if the tile is hopeless, and has no other
};

#if COMPILED_WITH(SPLIT_WGMMA_NEEDS)

template <class T>
__device__ void produce_tile(const SplitProblem<T> &p, TilePlace place, const TmaCluster &cluster,
                             SharedStorage<T> &shared, Pipeline<STAGES> &pipeline)
{
    // The blocks of a cluster share their loads, so they take the same steps.
    const unsigned last = unsigned(p.tiles.down) - 1, other_down = min(place.down ^ (cluster.size - 1), last);
    const unsigned own_half = cluster.rank() * HALF_SLAB_BYTES;
    place.down = min(place.down, last);
    const StepRange steps = p.steps_for(place, other_down);
    const char *a = p.planes_a.slabs_of(p.planes_a.index(place.member, place.down)) + int64_t(steps.first) * SLAB_BYTES;
    const char *b =
        p.planes_b.slabs_of(p.planes_b.index(place.member, place.across)) + int64_t(steps.first) * SLAB_BYTES;
#pragma unroll 1
    for (int step = 0; step < steps.count; step++, a += SLAB_BYTES, b += SLAB_BYTES, pipeline.advance()) {
        pipeline.await_empty();
        if (step == 0)
            shared.tile_steps[pipeline.stage] = steps.is_hopeless ? 0 : steps.count;
        pipeline.full().arrive_expecting(2 * SLAB_BYTES);
        if (cluster.size > 1)
            tma_load_multicast(shared.stages[pipeline.stage][1] + own_half, b + own_half, HALF_SLAB_BYTES,
                               &pipeline.full());
        else
            tma_load(shared.stages[pipeline.stage][1], b, SLAB_BYTES, &pipeline.full());
        tma_load(shared.stages[pipeline.stage][0], a, SLAB_BYTES, &pipeline.full());
    }
}

__device__ void multiply_stage(float (&sums)[64], uint32_t a, int band)
{
    constexpr int SLICES = SPLIT_STEP / 16;
    const int lane = threadIdx.x % WARP;
    const uint32_t b = a + SLAB_BYTES + (band * 16 + lane % 16) * LINE_BYTES + (lane / 16 ^ lane % 8) * 16;
    const auto of_a = [&](int slice) { return a + slice / 2 * HALF_SLAB_BYTES + slice % 2 * SLICE_BYTES; };
    Fragment high[SLICES], low[SLICES];
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++) {
        high[slice] = ldmatrix_x4((b ^ slice % 2 * SLICE_BYTES) + slice / 2 * HALF_SLAB_BYTES);
        low[slice] = ldmatrix_x4((b ^ (LOW_PLANE + slice % 2 * SLICE_BYTES)) + slice / 2 * HALF_SLAB_BYTES);
    }
    wgmma_fence(sums);
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++)
        wgmma_m64n128k16(sums, high[slice], of_a(slice) + LOW_PLANE, slice > 0);
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++)
        wgmma_m64n128k16(sums, low[slice], of_a(slice), true);
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++)
        wgmma_m64n128k16(sums, high[slice], of_a(slice), true);
    wgmma_commit_and_wait(sums);
}

template <class T>
__device__ void consume_band(const SplitProblem<T> &p, TilePlace place, int band, const TmaCluster &cluster,
                             SharedStorage<T> &shared, Pipeline<STAGES> &pipeline)
{
    const auto await_steps = [&] {
        pipeline.await_full();
        return shared.tile_steps[pipeline.stage];
    };
    const auto pass_over = [&](int steps) {
#pragma unroll 1
        for (int step = 0; step < max(steps, 1); step++, pipeline.advance()) {
            pipeline.await_full();
            cluster.release(pipeline.empty());
        }
    };
    if (place.down == p.tiles.down)
        return pass_over(await_steps());
    const Band<T> own(p, place, band);
    const int steps = await_steps();
    if (steps == 0) {
        Band<T>::leave_undone(p, place, band, ~0u);
        return pass_over(0);
    }
    typename Band<T>::Sums totals = {};
    float sums[64] = {};
    constexpr int MIN_STEPS_TO_LOOK_HALFWAY = 8;
    uint64_t doubts = ~uint64_t(0);
#pragma unroll 1
    for (int left = steps; left > 0; left--, pipeline.advance()) {
        if (left == steps / 2 && steps >= MIN_STEPS_TO_LOOK_HALFWAY)
            doubts = own.doubts_about(totals);
        pipeline.await_full();
        multiply_stage(sums, shared_address(shared.stages[pipeline.stage]), band);
        cluster.release(pipeline.empty());
        Band<T>::add(totals, sums);
    }
    own.finish(totals, shared.buffers[band], doubts);
}

#endif

template <class T>
__global__ void __launch_bounds__(BANDS *WARP + WARPGROUP, 1)
    split_by_wgmma(const SplitProblem<T> p, const TmaCluster cluster)
{
#if COMPILED_WITH(SPLIT_WGMMA_NEEDS)
    if (is_skipped(p.skip))
        return;
    SharedStorage<T> &shared = swizzle_aligned_shared<SharedStorage<T>>();
    Pipeline<STAGES> pipeline{shared.barriers};
    cluster.run<BANDS>(
        pipeline, [&](TilePlace place) { produce_tile(p, place, cluster, shared, pipeline); },
        [&](TilePlace place, int band) { consume_band(p, place, band, cluster, shared, pipeline); });
#else
    __trap();
#endif
}

} // namespace

extern "C" cudaError_t launch_split_wgmma(const launch_target *target, const product *p, const split_space *space,
                                          schedule_plan scheduling)
{
    return for_single_type(p->c.type, [&](auto zero) {
        using T = decltype(zero);
        const SplitProblem<T> problem(*p, *space);
        const TmaCluster cluster(target, p->c, {TILE_LINES<T>, TILE_LINES<T>}, scheduling, p->triangle);
        return launch<split_by_wgmma<T>>(target, cluster.grid<BANDS, SharedStorage<T>>(), problem, cluster);
    });
}
