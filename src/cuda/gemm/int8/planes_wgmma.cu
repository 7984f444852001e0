// Multiplies the planes of the int8 product on Hopper, by wgmma.m64n256k32 with both operands in shared memory.
//
// One producer thread keeps the pipeline full with TMA loads, on into the next tile, and clusters of two blocks
// multicast B. Each of two consumer warpgroups has 64 x 256 sums, and always has the next step's wgmma queued.
#include "cuda/gemm/int8/layout.cuh"
#include "cuda/gemm/tma_cluster.cuh"
#include "cuda/ptx/wgmma.cuh"

namespace int8 {
namespace {

constexpr int STAGES = 4, SLAB_BYTES = INT8_LINES * INT8_STEP;

struct Stage {
    char a[SLAB_BYTES], b[2][SLAB_BYTES];
};

struct SharedStorage {
    Stage stages[STAGES];
    PipelineBarriers<STAGES> barriers;
};

#if COMPILED_WITH(INT8_WGMMA_NEEDS)

__device__ void produce_plane(const PlaneProblem &p, TilePlace place, int plane, const TmaCluster &cluster,
                              SharedStorage &shared, Pipeline<STAGES> &pipeline)
{
    const unsigned char *const a = p.a.of(place.member, place.down, plane);
    const unsigned char *const b = p.b.of(place.member, 2 * place.across + cluster.rank(), plane);
#pragma unroll 1
    for (int done = 0; done < int(p.a.plane_bytes); done += SLAB_BYTES, pipeline.advance()) {
        Stage &stage = shared.stages[pipeline.stage];
        pipeline.await_empty();
        pipeline.full().arrive_expecting(sizeof stage);
        tma_load_multicast(stage.b[cluster.rank()], b + done, SLAB_BYTES, &pipeline.full());
        tma_load(stage.a, a + done, SLAB_BYTES, &pipeline.full());
    }
}

__device__ void consume_plane(const PlaneProblem &p, TilePlace place, int plane, int warp, const TmaCluster &cluster,
                              SharedStorage &shared, Pipeline<STAGES> &pipeline, unsigned (&sums)[128])
{
    constexpr int SLICE_BYTES = 32;
    int last_stage = 0;
#pragma unroll 1
    for (int done = 0; done < int(p.a.plane_bytes); done += SLAB_BYTES, pipeline.advance()) {
        const uint32_t stage = shared_address(&shared.stages[pipeline.stage]);
        pipeline.await_full();
        wgmma_fence();
#pragma unroll
        for (int slice = 0; slice < INT8_STEP; slice += SLICE_BYTES)
            wgmma_m64n256k32(sums, stage + warp / 4 * SLAB_BYTES / 2 + slice, stage + SLAB_BYTES + slice,
                             slice > 0 || done > 0);
        wgmma_commit_and_wait_for_earlier();
        if (done > 0)
            cluster.release(pipeline.barriers.empty[last_stage]);
        last_stage = pipeline.stage;
    }
    wgmma_wait(sums);
    cluster.release(pipeline.barriers.empty[last_stage]);
    if (place.down >= unsigned(p.sums.down))
        return;
#pragma unroll
    for (int group = 0; group < Sums::COLS / Sums::GROUP_COLS; group++)
        store_sums(p.sums.of(place, plane), warp, group, p.modulus_of(plane), sums + 16 * group);
}

#endif

// The order of tiles takes each plane for a member.
__global__ void __launch_bounds__(CONSUMER_WARPS *WARP + WARPGROUP, 1)
    multiply_planes_by_wgmma(const PlaneProblem p, const TmaCluster cluster)
{
#if COMPILED_WITH(INT8_WGMMA_NEEDS)
    SharedStorage &shared = swizzle_aligned_shared<SharedStorage>();
    Pipeline<STAGES> pipeline{shared.barriers};
    const auto if_needed = [&](TilePlace place, auto work) {
        const int plane = place.member % p.sums.max_planes;
        place.member /= p.sums.max_planes;
        if (plane < p.sums.planes_for(place))
            work(place, plane);
    };
    cluster.run<CONSUMER_WARPS>(
        pipeline,
        [&](TilePlace item) {
            if_needed(item,
                      [&](TilePlace place, int plane) { produce_plane(p, place, plane, cluster, shared, pipeline); });
        },
        [&](TilePlace item, int warp) {
            unsigned sums[128];
            if_needed(item, [&](TilePlace place, int plane) {
                consume_plane(p, place, plane, warp, cluster, shared, pipeline, sums);
            });
        });
#else
    __trap();
#endif
}

} // namespace
} // namespace int8

extern "C" cudaError_t launch_int8_wgmma(const launch_target *target, const int8_job *job, int64_t max_run)
{
    using namespace int8;
    const PlaneProblem p(*job);
    triangle_of_c in_piece = job->p.triangle;
    in_piece.offset += job->operands[0].first - job->operands[1].first;
    const TmaCluster cluster(target, piece_shape(*job, job->p.c.count * p.sums.max_planes), {Sums::ROWS, Sums::COLS},
                             {max_run, true}, in_piece);
    return launch<multiply_planes_by_wgmma>(target, cluster.grid<CONSUMER_WARPS, SharedStorage>(), p, cluster);
}
