// The second stage of the split product: high times low, low times high and high times high, on the tensor cores.
//
// One thread keeps a ring of stages full with bulk copies, on into the next tile. Two warpgroups take turns at the
// tensor cores, each with half of B's lines in registers. Tensor cores truncate as they add, so the small terms go
// first, and after each step the sums move to totals outside them; the other warpgroup multiplies meanwhile.
#include "cuda/kernels/product/split_band.cuh"
#include "ptx/warpgroup.cuh"

namespace {

constexpr int STAGES = 3, WARPGROUP = 4 * WARP, THREADS = BANDS * WARP + WARPGROUP, SWIZZLE_BYTES = 1024;

template <class T> struct Shared {
    char stages[STAGES][2][SLAB_BYTES];
    Tray<T> trays[BANDS];
    Barrier full[STAGES], empty[STAGES];
};

// Blocks come in waves of `wave`, and each takes up to `run` tiles, a wave apart.
struct Schedule {
    unsigned wave, run;

    template <class Visit> __device__ void each_tile(const TileOrder &tiles, Visit visit) const
    {
        unsigned index = blockIdx.x / wave * wave * run + blockIdx.x % wave;
#pragma unroll 1
        for (unsigned turn = 0; turn < run && index < tiles.count; turn++, index += wave)
            visit(tiles[index]);
    }
};

#if HOPPER_CODE

struct RingPlace {
    int stage = 0, parity = 0;

    __device__ void advance()
    {
        if (++stage == STAGES) {
            stage = 0;
            parity ^= 1;
        }
    }
};

template <class T>
__device__ void fetch_tile(const SplitProblem<T> &p, TilePlace place, Shared<T> &shared, RingPlace &ring)
{
    const char *a = p.planes_a.slabs_of(p.planes_a.index(place.member, place.down));
    const char *b = p.planes_b.slabs_of(p.planes_b.index(place.member, place.across));
#pragma unroll 1
    for (int step = 0; step < p.planes_a.steps; step++, a += SLAB_BYTES, b += SLAB_BYTES, ring.advance()) {
        Barrier *const full = &shared.full[ring.stage];
        shared.empty[ring.stage].await(ring.parity ^ 1);
        full->arrive_expecting(2 * SLAB_BYTES);
        copy_bulk(shared.stages[ring.stage][0], a, SLAB_BYTES, full);
        copy_bulk(shared.stages[ring.stage][1], b, SLAB_BYTES, full);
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
__device__ void compute_band(const SplitProblem<T> &p, TilePlace place, int band, Shared<T> &shared, RingPlace &ring)
{
    const Band<T> own(p, place, band);
    typename Band<T>::Sums totals = {};
    float sums[64] = {};
#pragma unroll 1
    for (int step = 0; step < p.planes_a.steps; step++, ring.advance()) {
        shared.full[ring.stage].await(ring.parity);
        multiply_stage(sums, shared_address(shared.stages[ring.stage]), band);
        if (threadIdx.x % WARP == 0)
            shared.empty[ring.stage].arrive();
        add_to_totals<T>(totals, sums);
    }
    own.finish(totals, shared.trays[band]);
}

#endif

template <class T>
__global__ void __launch_bounds__(THREADS, 1) split_product(const SplitProblem<T> p, Schedule schedule)
{
#if HOPPER_CODE
    char *const memory = dynamic_shared<char>();
    Shared<T> &shared = *reinterpret_cast<Shared<T> *>(memory + -shared_address(memory) % SWIZZLE_BYTES);
    const int warp = from_lane(int(threadIdx.x / WARP), 0);
    if (threadIdx.x < STAGES) {
        shared.full[threadIdx.x].initialise(1);
        shared.empty[threadIdx.x].initialise(BANDS);
        publish_barriers();
    }
    __syncthreads();
    await_previous_kernel();

    RingPlace ring;
    if (warp >= BANDS) {
        give_up_registers<40>();
        if (threadIdx.x == BANDS * WARP)
            schedule.each_tile(p.tiles, [&](TilePlace place) { fetch_tile(p, place, shared, ring); });
    } else {
        claim_registers<232>();
        schedule.each_tile(p.tiles, [&](TilePlace place) { compute_band(p, place, warp, shared, ring); });
    }
#endif
}

} // namespace

extern "C" cudaError_t launch_split_product(const launch_target *target, const product *p, const split_space *space,
                                            int64_t run)
{
    return for_single_type(p->c.type, [&](auto zero) {
        using T = decltype(zero);
        const SplitProblem<T> problem(*p, *space);
        const int64_t tiles = problem.tiles.count, wave = smaller(target->multiprocessors, tiles);
        const Schedule schedule{unsigned(wave), unsigned(smaller(run, divide_up(tiles, wave)))};
        const Grid grid{divide_up(tiles, wave * schedule.run) * wave, THREADS, sizeof(Shared<T>) + SWIZZLE_BYTES};
        return launch<split_product<T>>(target, grid, problem, schedule);
    });
}
