// The second kernel of the split product, for GPUs without wgmma: high times low, low times high and high times high,
// by mma.sync.
//
// Shared memory is the limit after the tensor cores, so a warp takes a nearly square part of the tile: two bands by
// half of the rows. At the end two warps trade a half each, and are left with the band that the epilogue expects.
// Fragments are read a group ahead of their use, across the one barrier of a stage. Tensor cores truncate as they add,
// so the small terms go first, and after each stage the sums move to totals outside them.
#include "cuda/gemm/split_epilogue.cuh"
#include "cuda/gemm/stage_feeder.cuh"
#include "cuda/ptx/half_mma.cuh"

namespace {

constexpr int THREADS = BANDS * WARP;
using Feeder = StageFeeder<HALF_SLAB_BYTES, 2, 3, THREADS>;

// 16 lines of one operand, a stage deep.
struct Fragments {
    Fragment high[2], low[2];

    // `piece` is the address of the lane's first 16 bytes. The others lie in the same line, wherever the swizzle says.
    __device__ void read(uint32_t piece)
    {
#pragma unroll
        for (int slice = 0; slice < 2; slice++) {
            high[slice] = ldmatrix_x4(piece ^ slice * SLICE_BYTES);
            low[slice] = ldmatrix_x4(piece ^ (LOW_PLANE + slice * SLICE_BYTES));
        }
    }
};

class WarpTotals {
    static constexpr int GROUPS = SPLIT_LINES / 2 / 16;
    const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const uint32_t first_a = offset_of(warp % 2 * (SPLIT_LINES / 2) + lane / 16 * 8 + lane % 8, lane / 8 % 2);
    const uint32_t first_b = HALF_SLAB_BYTES + offset_of(warp * 16 + lane % 16, lane / 16);
    float totals[2][2 * GROUPS][4] = {}; // of the warp's own band, and of its partner's

    __device__ static uint32_t offset_of(int line, int piece) { return line * LINE_BYTES + (piece ^ line % 8) * 16; }

    __device__ void read_b(uint32_t stage, Fragments (&b)[2]) const
    {
        b[0].read(stage + first_b);
        b[1].read(stage + (first_b ^ 16 * LINE_BYTES));
    }

    __device__ void add(int group, const Fragments &a, const Fragments (&b)[2])
    {
        float sums[4][4] = {};
        const auto multiply = [&](const Fragment(&of_a)[2], bool low_b) {
#pragma unroll
            for (int slice = 0; slice < 2; slice++)
#pragma unroll
                for (int e = 0; e < 4; e++)
                    half_mma_m16n8k16(sums[e], low_b ? b[e / 2].low[slice] : b[e / 2].high[slice],
                                      of_a[slice].words[e % 2 * 2], of_a[slice].words[e % 2 * 2 + 1]);
        };
        multiply(a.low, false);
        multiply(a.high, true);
        multiply(a.high, false);
#pragma unroll
        for (int e = 0; e < 16; e++)
            totals[e / 8][2 * group + e / 4 % 2][e % 4] += sums[e / 4][e % 4];
    }

  public:
    // The number of steps is even.
    __device__ void add_stages(Feeder &feeder, int steps)
    {
        // On Turing the next stage passes through registers, which leaves none for reading B ahead.
        constexpr int SETS = COMPILED_WITH(GPU_CP_ASYNC) ? 2 : 1;
        Fragments a[2], b[SETS][2];
        read_b(feeder.stage(), b[0]);
        a[0].read(feeder.stage() + first_a);
#pragma unroll 1
        for (int step = 0; step < steps; step += SETS) {
#pragma unroll
            for (int turn = 0; turn < SETS * GROUPS; turn++) {
                const int group = turn % GROUPS, next = (turn + 1) % GROUPS, set = turn / GROUPS;
                if (next == 0)
                    feeder.advance();
                if (next == 0 && SETS == 2)
                    read_b(feeder.stage(), b[(set + 1) % SETS]);
                a[next % 2].read(feeder.stage() + first_a + next * 16 * LINE_BYTES);
                add(group, a[group % 2], b[set]);
                if (next == 0 && SETS == 1)
                    read_b(feeder.stage(), b[0]);
            }
        }
    }

    template <class Buffer> __device__ void trade(Buffer *buffers, float (&band)[64]) const
    {
        static_assert(sizeof(Buffer) >= sizeof totals[0] * WARP);
        const auto place = [&](int owner, int i) {
            return reinterpret_cast<Pack<float> *>(&buffers[owner]) + i * WARP + lane;
        };
        __syncthreads();
#pragma unroll
        for (int i = 0; i < 2 * GROUPS; i++)
            *place(warp ^ 1, i) = {{totals[1][i][0], totals[1][i][1], totals[1][i][2], totals[1][i][3]}};
        __syncthreads();
#pragma unroll
        for (int i = 0; i < 2 * GROUPS; i++) {
            const Pack<float> got = *place(warp, i);
#pragma unroll
            for (int e = 0; e < 4; e++) {
                band[4 * i + e] = warp % 2 ? got.entries[e] : totals[0][i][e];
                band[32 + 4 * i + e] = warp % 2 ? totals[0][i][e] : got.entries[e];
            }
        }
    }
};

template <class T> __global__ void __launch_bounds__(THREADS, 1) split_by_mma(const SplitProblem<T> p)
{
    const TilePlace place = p.tiles[blockIdx.x];
    constexpr int64_t SIDE = TILE_LINES<T>;
    await_previous_kernel();
    if (is_skipped(p.skip) || !touches(p.triangle, place.down * SIDE, place.across * SIDE, SIDE, SIDE))
        return;
    const StepRange range = p.steps_for(place, place.down);
    const int warp = threadIdx.x / WARP, steps = 2 * range.count;
    if (range.is_hopeless)
        return Band<T>::leave_undone(p, place, warp, ~0u);
    const int64_t skipped = int64_t(range.first) * SLAB_BYTES;
    Feeder feeder({p.planes_a.slabs_of(p.planes_a.index(place.member, place.down)) + skipped,
                   p.planes_b.slabs_of(p.planes_b.index(place.member, place.across)) + skipped},
                  steps);
    feeder.fill();
    p.prefetch_tile(place, TILE_LINES<T>, TILE_LINES<T>);
    WarpTotals own;
    own.add_stages(feeder, steps);

    const Band<T> band(p, place, warp);
    EpilogueBuffer<T> *const buffers = dynamic_shared<EpilogueBuffer<T>>();
    float sums[64];
    own.trade(buffers, sums);
    typename Band<T>::Sums totals = {};
    Band<T>::add(totals, sums);
    band.finish(totals, buffers[warp]);
}

} // namespace

extern "C" cudaError_t launch_split_mma(const launch_target *target, const product *p, const split_space *space)
{
    return for_single_type(p->c.type, [&](auto zero) {
        const SplitProblem<decltype(zero)> problem(*p, *space);
        return launch<split_by_mma<decltype(zero)>>(
            target, {problem.tiles.count, THREADS, Feeder::shared_bytes(target)}, problem);
    });
}
