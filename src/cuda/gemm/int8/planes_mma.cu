// Multiplies the planes of the int8 product by mma.sync, for GPUs without wgmma.
//
// Bytes make the tensor cores so fast that shared memory and L2 are the limit, so a warp takes 64 x 64 sums and a block
// 128 x 256. A slab's planes follow one another in memory, so a block goes through several without draining its stages.
#include "cuda/gemm/int8/layout.cuh"
#include "cuda/gemm/stage_feeder.cuh"
#include "cuda/ptx/int8_mma.cuh"

namespace int8 {
namespace {

constexpr int THREADS = 256, WARP_SIDE = 64, LINE_BYTES = 64, SLAB_BYTES = INT8_LINES * LINE_BYTES, SLICE_BYTES = 32;
using Feeder = StageFeeder<SLAB_BYTES, 3, 4, THREADS>;

// A warp's operands for half of a stage.
struct Slice {
    static constexpr int EACH = WARP_SIDE / 16;
    Fragment a[EACH], b[EACH];

    __device__ void read(uint32_t of_a, uint32_t of_b)
    {
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            a[i] = ldmatrix_x4(of_a + i * 16 * LINE_BYTES);
            b[i] = ldmatrix_x4(of_b + i * 16 * LINE_BYTES);
        }
    }

    __device__ void add_to(unsigned (&sums)[EACH][2 * EACH][4]) const
    {
#pragma unroll
        for (int i = 0; i < EACH; i++)
#pragma unroll
            for (int j = 0; j < 2 * EACH; j++)
                int8_mma_m16n8k32(sums[i][j], a[i], b[j / 2].words[j % 2 * 2], b[j / 2].words[j % 2 * 2 + 1]);
    }
};

__device__ uint32_t offset_of(int line, int piece)
{
    return line * LINE_BYTES + (piece ^ line / 2 % 4) * 16;
}

// The planes of each tile are dealt out to `shares` blocks, which the order of tiles takes for members.
__global__ void __launch_bounds__(THREADS, 1)
    multiply_planes(const PlaneProblem p, const TileOrder tiles, unsigned shares)
{
    TilePlace place = tiles[blockIdx.x];
    const int share = place.member % shares, steps = int(p.a.plane_bytes / SLAB_BYTES);
    place.member /= shares;
    await_previous_kernel();
    const int planes = p.sums.planes_for(place), first = planes * share / shares, end = planes * (share + 1) / shares;
    if (first == end)
        return;

    const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const int top = warp % 2 * WARP_SIDE, left = warp / 2 * WARP_SIDE;
    const uint32_t of_a = offset_of(top + lane % 16, lane / 16);
    const uint32_t of_b = SLAB_BYTES + offset_of(left + lane / 16 * 8 + lane % 8, lane / 8 % 2);
    Feeder feeder({p.a.of(place.member, place.down, first), p.b.of(place.member, 2 * place.across, first),
                   p.b.of(place.member, 2 * place.across + 1, first)},
                  (end - first) * steps);
    feeder.fill();
    Slice slices[2];
    slices[0].read(feeder.stage() + of_a, feeder.stage() + of_b);
#pragma unroll 1
    for (int plane = first; plane < end; plane++) {
        unsigned sums[Slice::EACH][2 * Slice::EACH][4] = {};
#pragma unroll 1
        for (int step = 0; step < steps; step++) {
            slices[1].read(feeder.stage() + (of_a ^ SLICE_BYTES), feeder.stage() + (of_b ^ SLICE_BYTES));
            slices[0].add_to(sums);
            feeder.advance();
            slices[0].read(feeder.stage() + of_a, feeder.stage() + of_b);
            slices[1].add_to(sums);
        }
#pragma unroll
        for (int i = 0; i < 2 * Slice::EACH; i++)
            store_sums(p.sums.of(place, plane), top / 16 + i / 2, left / Sums::GROUP_COLS + i % 2, p.modulus_of(plane),
                       &sums[i / 2][i % 2 * 4][0]);
    }
}

// A block should be deep enough to hide its start, but the blocks must also fill the device a few times over.
int shares_for(const launch_target *target, const int8_job &job, int64_t tiles)
{
    constexpr int BLOCK_DEPTH = 2048, WAVES = 4;
    const int planes = int8_usual_moduli(job.p.c.type) * planes_per_modulus(job.p.c.type);
    int shares = 1;
    while (shares < planes && (planes % shares != 0 || planes / shares * job.p.a.cols > BLOCK_DEPTH ||
                               tiles * shares < WAVES * target->multiprocessors))
        shares++;
    return shares;
}

} // namespace
} // namespace int8

extern "C" cudaError_t launch_int8_mma(const launch_target *target, const int8_job *job)
{
    using namespace int8;
    const PlaneProblem p(*job);
    const int shares = shares_for(target, *job, int64_t(p.sums.down) * p.sums.across * job->p.c.count);
    const TileOrder tiles(piece_shape(*job, job->p.c.count * shares), {Sums::ROWS, Sums::COLS});
    return launch<multiply_planes>(target, {tiles.count, THREADS, Feeder::shared_bytes(target)}, p, tiles,
                                   unsigned(shares));
}
