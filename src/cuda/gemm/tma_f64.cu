// The TMA product: f64, for aligned operands that all run the same way, as in most large products and LU's updates.
// At full speed an H100 is limited by power, so this spends as little as it can outside mma.m16n8k16:
//  - TMA loads the operands through tensor maps, and a cluster of two blocks loads B once, by multicast.
//  - Rows, columns and depth are dealt to the lanes in an order that makes each access to shared memory 16 bytes wide.
//  - The epilogue never reads C. TMA adds each finished box to it, while the consumers go on to the next tile.
#include "cuda/gemm/tma_cluster.cuh"
#include "cuda/ptx/mma.cuh"
#include "cuda/ptx/tensor_map.cuh"

namespace {

constexpr int SIDE = TMA_TILE_SIDE, HALF = SIDE / 2, DEPTH = BOX_ROWS, STAGES = 5, BUFFERS = 2;
constexpr int WARP_ROWS = 64, WARP_COLS = 32, WARPS = SIDE / WARP_ROWS * (SIDE / WARP_COLS);

using Piece = Pack<double>;

template <int COLS> struct Box {
    Piece pieces[COLS][BOX_ROWS / 2];

    __device__ Piece &operator()(int piece, int col) { return pieces[col][piece ^ col % 8]; }
};

// A box is also a run of boxes of eight columns.
using EpilogueBuffer = Box<8>[WARP_COLS / 8];

struct Stage {
    Box<DEPTH> a[SIDE / BOX_ROWS];
    Box<8> b[SIDE / 8];
};

struct SharedStorage {
    Stage stages[STAGES];
    EpilogueBuffer buffers[WARPS][BUFFERS];
    PipelineBarriers<STAGES> barriers;
};

struct TmaProblem {
    TensorMap a, b, c;
    double alpha;
    int steps;
    bool adding;
    const int32_t *only_if, *skip;
};

#if COMPILED_WITH(TMA_PRODUCT_NEEDS)

__device__ void produce_tile(const TmaProblem &p, TilePlace place, const TmaCluster &cluster, SharedStorage &shared,
                             Pipeline<STAGES> &pipeline)
{
    const int top = place.down * SIDE, left = place.across * SIDE;
#pragma unroll 1
    for (int step = 0; step < p.steps; step++, pipeline.advance()) {
        Stage &stage = shared.stages[pipeline.stage];
        pipeline.await_empty();
        pipeline.full().arrive_expecting(sizeof stage);
        const auto half_of_b = [&](int half) { return &stage.b[half * HALF / 8]; };
        if (cluster.size > 1)
            p.b.load_multicast(half_of_b(cluster.rank()), step * DEPTH, left + cluster.rank() * HALF, &pipeline.full());
        else
            for (int half = 0; half < 2; half++)
                p.b.load(half_of_b(half), step * DEPTH, left + half * HALF, &pipeline.full());
        for (int box = 0; box < SIDE / BOX_ROWS; box++)
            p.a.load(&stage.a[box], top + box * BOX_ROWS, step * DEPTH, &pipeline.full());
        // Blocks finish together, so without a prefetch all of them would wait for C at the same time.
        if (const int box = p.steps - 1 - step; p.adding && box < SIDE / BOX_ROWS)
            for (int col = 0; col < SIDE; col += WARP_COLS)
                p.c.prefetch(top + box * BOX_ROWS, left + col);
    }
}

// The mma's rows g and g + 8 stand for rows 2 g and 2 g + 1, its depths t + 4 i for 2 t + i % 2 +
// i / 2 * 8, and its column j for column(j). That keeps neighbours in one register pair, and lanes in different banks.
class WarpSums {
    static constexpr int DOWN = WARP_ROWS / BOX_ROWS, ACROSS = WARP_COLS / 8;
    const int top, left; // in the tile
    const int g = threadIdx.x % WARP / 4, t = threadIdx.x % 4;
    double sums[DOWN][ACROSS][4] = {};
    double a[8], b[ACROSS][4];

    __device__ static int column(int j) { return ((j & 6) ^ (j & 1) << 2) | j >> 2; }

    __device__ void read_a(Stage &stage, int i, double (&into)[8]) const
    {
#pragma unroll
        for (int k = 0; k < 4; k++) {
            const Piece piece = stage.a[top / BOX_ROWS + i](g, 2 * t + k % 2 + k / 2 * 8);
            into[2 * k] = piece.entries[0], into[2 * k + 1] = piece.entries[1];
        }
    }

    __device__ void read_b(Stage &stage, int j)
    {
#pragma unroll
        for (int k = 0; k < 2; k++) {
            const Piece piece = stage.b[left / 8 + j](t + 4 * k, column(g));
            b[j][2 * k] = piece.entries[0], b[j][2 * k + 1] = piece.entries[1];
        }
    }

    // Reads run ahead, on into the next stage, so that the tensor cores never wait for them.
    template <bool LAST>
    __device__ void add_stage(SharedStorage &shared, const TmaCluster &cluster, Pipeline<STAGES> &pipeline)
    {
#pragma unroll
        for (int i = 0; i < DOWN; i++) {
            const bool turning = i == DOWN - 1;
            if (turning) {
                cluster.release(pipeline.empty());
                pipeline.advance();
                if (!LAST)
                    pipeline.await_full();
            }
            double next_a[8] = {};
            if (!(turning && LAST))
                read_a(shared.stages[pipeline.stage], (i + 1) % DOWN, next_a);
#pragma unroll
            for (int j = 0; j < ACROSS; j++) {
                mma_m16n8k16(sums[i][j], a, b[j]);
                if (turning && !LAST)
                    read_b(shared.stages[pipeline.stage], j);
            }
#pragma unroll
            for (int e = 0; e < 8; e++)
                a[e] = next_a[e];
        }
    }

  public:
    __device__ explicit WarpSums(unsigned warp) : top(warp % 2 * WARP_ROWS), left(warp / 2 * WARP_COLS)
    {
    }

    __device__ void add_stages(int steps, SharedStorage &shared, const TmaCluster &cluster, Pipeline<STAGES> &pipeline)
    {
        pipeline.await_full();
        read_a(shared.stages[pipeline.stage], 0, a);
#pragma unroll
        for (int j = 0; j < ACROSS; j++)
            read_b(shared.stages[pipeline.stage], j);
#pragma unroll 1
        for (int step = 1; step < steps; step++)
            add_stage<false>(shared, cluster, pipeline);
        add_stage<true>(shared, cluster, pipeline);
    }

    __device__ void finish(const TmaProblem &p, TilePlace place, EpilogueBuffer (&buffers)[BUFFERS]) const
    {
        static_assert(DOWN % BUFFERS == 0);
#pragma unroll
        for (int i = 0; i < DOWN; i++) {
            EpilogueBuffer &buffer = buffers[i % BUFFERS];
            await_tma_stores<BUFFERS - 1>();
            __syncwarp();
#pragma unroll
            for (int e = 0; e < 2 * ACROSS; e++)
                buffer[e / 2](g, column(2 * t + e % 2)) = {
                    {p.alpha * sums[i][e / 2][e % 2], p.alpha * sums[i][e / 2][2 + e % 2]}};
            fence_proxy_async_shared();
            __syncwarp();
            if (threadIdx.x % WARP == 0)
                p.c.store(buffer, place.down * SIDE + top + i * BOX_ROWS, place.across * SIDE + left, p.adding);
        }
    }
};

#endif

__global__ void __launch_bounds__(WARPS *WARP + WARPGROUP, 1)
    tma_product(const __grid_constant__ TmaProblem p, const TmaCluster cluster)
{
#if COMPILED_WITH(TMA_PRODUCT_NEEDS)
    if (is_skipped(p.skip))
        return;
    if (p.only_if) {
        await_previous_kernel();
        if (!*p.only_if)
            return;
    }
    SharedStorage &shared = swizzle_aligned_shared<SharedStorage>();
    Pipeline<STAGES> pipeline{shared.barriers};
    cluster.run<WARPS>(
        pipeline, [&](TilePlace place) { produce_tile(p, place, cluster, shared, pipeline); },
        [&](TilePlace place, int warp) {
            WarpSums own(warp);
            own.add_stages(p.steps, shared, cluster, pipeline);
            own.finish(p, place, shared.buffers[warp]);
        });
    await_tma_stores<0>();
#else
    __trap();
#endif
}

cudaError_t describe(TensorMap &map, view x, int box_cols)
{
    return map.describe(x.data, x.rows, x.cols, x.col_stride, box_cols);
}

} // namespace

extern "C" cudaError_t launch_tma_product(const launch_target *target, const product *p, schedule_plan scheduling,
                                          tile_shape *corner, const int32_t *only_if)
{
    TmaProblem problem{{},      {},     {}, p->alpha.re, int(divide_up(p->a.cols, DEPTH)), !scalar_equals(p->beta, 0),
                       only_if, p->skip};
    for (const cudaError_t error :
         {describe(problem.a, p->a, DEPTH), describe(problem.b, p->b, HALF), describe(problem.c, p->c, WARP_COLS)})
        if (error != cudaSuccess)
            return error;
    TmaCluster cluster(target, p->c, {SIDE, SIDE}, scheduling);
    if (corner)
        *corner = cluster.leave_corner(p->c, SIDE, scheduling);
    return launch<tma_product>(target, cluster.grid<WARPS, SharedStorage>(), problem, cluster);
}
