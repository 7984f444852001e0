// The second stage of the split product: high times low, low times high and high times high, on the tensor cores.
//
// One thread keeps a ring of stages full with bulk copies, on into the next tile. Two warpgroups take turns at the
// tensor cores, each with half of B's lines in registers. Tensor cores truncate as they add, so the small terms go
// first, and after each step the sums move to totals outside them; the other warpgroup multiplies meanwhile.
// L2 can only just feed all the multiprocessors, so blocks work in pairs, one tile above the other, that fetch B once.
#include "cuda/gemm/split_epilogue.cuh"
#include "cuda/gemm/tma_cluster.cuh"

namespace {

constexpr int STAGES = 3;

template <class T> struct Shared {
    char stages[STAGES][2][SLAB_BYTES];
    Tray<T> trays[BANDS];
    RingBarriers<STAGES> barriers;
};

#if HOPPER_CODE

template <class T>
__device__ void fetch_tile(const SplitProblem<T> &p, TilePlace place, const Team &team, Shared<T> &shared,
                           Ring<STAGES> &ring)
{
    const unsigned down = min(place.down, unsigned(p.tiles.down) - 1), own_plane = team.rank() * PLANE_BYTES;
    const char *a = p.planes_a.slabs_of(p.planes_a.index(place.member, down));
    const char *b = p.planes_b.slabs_of(p.planes_b.index(place.member, place.across));
#pragma unroll 1
    for (int step = 0; step < p.planes_a.steps; step++, a += SLAB_BYTES, b += SLAB_BYTES, ring.advance()) {
        ring.await_empty();
        ring.full().arrive_expecting(2 * SLAB_BYTES);
        if (team.size > 1)
            copy_bulk_to_pair(shared.stages[ring.stage][1] + own_plane, b + own_plane, PLANE_BYTES, &ring.full());
        else
            copy_bulk(shared.stages[ring.stage][1], b, SLAB_BYTES, &ring.full());
        copy_bulk(shared.stages[ring.stage][0], a, SLAB_BYTES, &ring.full());
    }
}

__device__ void multiply_stage(float (&sums)[64], uint32_t a, int band)
{
    constexpr int SLICES = SPLIT_STEP / 16, SLICE_BYTES = 32;
    const int lane = threadIdx.x % WARP;
    const uint32_t b = a + SLAB_BYTES + (band * 16 + lane % 16) * LINE_BYTES;
    HalfFragment high[SLICES], low[SLICES];
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++) {
        const uint32_t piece = b + ((2 * slice + lane / 16) ^ lane % 8) * 16;
        high[slice] = read_fragment(piece);
        low[slice] = read_fragment(piece + PLANE_BYTES);
    }
    begin_products(sums);
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++)
        start_product(sums, high[slice], a + PLANE_BYTES + slice * SLICE_BYTES, slice > 0);
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++)
        start_product(sums, low[slice], a + slice * SLICE_BYTES, true);
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++)
        start_product(sums, high[slice], a + slice * SLICE_BYTES, true);
    await_products(sums);
}

template <class T> __device__ void add_to_totals(typename Band<T>::Sums &totals, const float (&sums)[64])
{
    if constexpr (IS_COMPLEX<T>) {
#pragma unroll
        for (int i = 0; i < 16; i++) {
            const int re_re = i / 2 * 8 + i % 2, re_im = re_re + 2, im_re = re_re + 4, im_im = re_re + 6;
            totals[0][i] = totals[0][i] + T{sums[re_re] - sums[im_im], sums[re_im] + sums[im_re]};
        }
    } else {
#pragma unroll
        for (int i = 0; i < 64; i++)
            totals[i / 2 % 2][i / 4 * 2 + i % 2] += sums[i];
    }
}

template <class T>
__device__ void compute_band(const SplitProblem<T> &p, TilePlace place, int band, const Team &team, Shared<T> &shared,
                             Ring<STAGES> &ring)
{
    if (place.down == p.tiles.down) {
#pragma unroll 1
        for (int step = 0; step < p.planes_a.steps; step++, ring.advance()) {
            ring.await_full();
            team.release(ring);
        }
        return;
    }
    const Band<T> own(p, place, band);
    typename Band<T>::Sums totals = {};
    float sums[64] = {};
#pragma unroll 1
    for (int step = 0; step < p.planes_a.steps; step++, ring.advance()) {
        ring.await_full();
        multiply_stage(sums, shared_address(shared.stages[ring.stage]), band);
        team.release(ring);
        add_to_totals<T>(totals, sums);
    }
    own.finish(totals, shared.trays[band]);
}

#endif

template <class T>
__global__ void __launch_bounds__(BANDS *WARP + WARPGROUP, 1) split_product(const SplitProblem<T> p, const Team team)
{
#if HOPPER_CODE
    Shared<T> &shared = swizzle_aligned_shared<Shared<T>>();
    Ring<STAGES> ring{shared.barriers};
    team.share_out<BANDS>(
        ring, [&](TilePlace place) { fetch_tile(p, place, team, shared, ring); },
        [&](TilePlace place, int band) { compute_band(p, place, band, team, shared, ring); });
#endif
}

} // namespace

extern "C" cudaError_t launch_split_product(const launch_target *target, const product *p, const split_space *space,
                                            seating seats)
{
    return for_single_type(p->c.type, [&](auto zero) {
        using T = decltype(zero);
        const SplitProblem<T> problem(*p, *space);
        const Team team(target, p->c, TILE_LINES<T>, seats);
        return launch<split_product<T>>(target, team.grid<BANDS, Shared<T>>(), problem, team);
    });
}
