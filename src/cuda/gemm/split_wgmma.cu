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
};

#if COMPILED_WITH(SPLIT_WGMMA_NEEDS)

template <class T>
__device__ void produce_tile(const SplitProblem<T> &p, TilePlace place, const TmaCluster &cluster,
                             SharedStorage<T> &shared, Pipeline<STAGES> &pipeline)
{
    const unsigned down = min(place.down, unsigned(p.tiles.down) - 1), own_half = cluster.rank() * HALF_SLAB_BYTES;
    const char *a = p.planes_a.slabs_of(p.planes_a.index(place.member, down));
    const char *b = p.planes_b.slabs_of(p.planes_b.index(place.member, place.across));
#pragma unroll 1
    for (int step = 0; step < p.planes_a.steps; step++, a += SLAB_BYTES, b += SLAB_BYTES, pipeline.advance()) {
        pipeline.await_empty();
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
    if (place.down == p.tiles.down) {
#pragma unroll 1
        for (int step = 0; step < p.planes_a.steps; step++, pipeline.advance()) {
            pipeline.await_full();
            cluster.release(pipeline.empty());
        }
        return;
    }
    const Band<T> own(p, place, band);
    typename Band<T>::Sums totals = {};
    float sums[64] = {};
#pragma unroll 1
    for (int step = 0; step < p.planes_a.steps; step++, pipeline.advance()) {
        pipeline.await_full();
        multiply_stage(sums, shared_address(shared.stages[pipeline.stage]), band);
        cluster.release(pipeline.empty());
        Band<T>::add(totals, sums);
    }
    own.finish(totals, shared.buffers[band]);
}

#endif

template <class T>
__global__ void __launch_bounds__(BANDS *WARP + WARPGROUP, 1)
    split_by_wgmma(const SplitProblem<T> p, const TmaCluster cluster)
{
#if COMPILED_WITH(SPLIT_WGMMA_NEEDS)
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
