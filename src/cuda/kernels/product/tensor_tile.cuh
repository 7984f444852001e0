// One tile of a product on the FP64 tensor cores. Single-precision entries are widened on their way into registers.
//
// A warp keeps two sets of fragments, and reads one from shared memory while it multiplies the other. Several blocks
// share a multiprocessor, so one's reads and writes of C pass behind the others' arithmetic. Small tiles read C into
// registers before anything else; large ones have no room for that, and ask for it in L2 shortly before the end.
#pragma once

#include "cuda/kernels/product/loader.cuh"
#include "cuda/kernels/product/patch.cuh"
#include "ptx/bulk_copy.cuh"
#include "ptx/tensor_f64.cuh"

template <class T, int ROWS_, int COLS_, int WARP_ROWS_, int WARP_COLS_, int STAGES_, int RESIDENT_> struct TensorTile {
    using Entry = T;
    static constexpr int ROWS = ROWS_, COLS = COLS_, WARP_ROWS = WARP_ROWS_, WARP_COLS = WARP_COLS_, DEPTH = 16;
    static constexpr int STAGES = STAGES_, RESIDENT = RESIDENT_, THREADS = ROWS / WARP_ROWS * (COLS / WARP_COLS) * WARP;
    static constexpr int PITCH = DEPTH + 4, A_SIZE = ROWS * PITCH, STAGE_SIZE = (ROWS + COLS) * PITCH;
    static constexpr size_t SHARED_BYTES = sizeof(T) * STAGES * STAGE_SIZE;
    static constexpr bool READS_C_FIRST = WARP_ROWS * WARP_COLS * sizeof(Wide<T>) <= 4096;
    static_assert(WARP_ROWS % 16 == 0 && WARP_COLS % 16 == 0 && STAGES >= 2);

    // Squares of 16 lines by 16 deep, each kept in the operand's own direction and padded against bank conflicts.
    static SlabLayout layout(int, bool deep)
    {
        return {deep ? PITCH : 1, deep ? 1 : sizeof(T) == 16 ? PITCH - 2 : PITCH, SlabLayout::GROUP * PITCH};
    }
};

#if HOPPER_CODE

// A warp's share of the tile: DOWN x ACROSS results of the tensor instruction.
template <class Tile> struct WarpProduct {
    using T = typename Tile::Entry;
    static constexpr int DOWN = Tile::WARP_ROWS / 16, ACROSS = Tile::WARP_COLS / 8, PARTS = IS_COMPLEX<T> ? 2 : 1;

    struct Fragments {
        T a[DOWN][4], b[ACROSS][2];
    };

    struct Spread {
        static constexpr int ROWS = 2 * DOWN, COLS = 2 * ACROSS;
        __device__ static int row(int i) { return 8 * i; }
        __device__ static int col(int j) { return j / 2 * 8 + j % 2; }
    };

    double sums[PARTS][DOWN][ACROSS][4] = {};

    // `a` and `b` point at this lane's first entries.
    __device__ static Fragments read(const T *a, SlabLayout in_a, const T *b, SlabLayout in_b, int depth)
    {
        constexpr int SQUARE = SlabLayout::GROUP * Tile::PITCH;
        Fragments f;
#pragma unroll
        for (int e = 0; e < DOWN * 4; e++)
            f.a[e / 4][e % 4] = (a + in_a(e % 2 * 8, depth + e % 4 / 2 * 4))[e / 4 * SQUARE];
#pragma unroll
        for (int e = 0; e < ACROSS * 2; e++)
            f.b[e / 2][e % 2] = (b + in_b(e / 2 % 2 * 8, depth + e % 2 * 4))[e / 4 * SQUARE];
        return f;
    }

    template <class PartOfA, class PartOfB>
    __device__ void add_part(int part, const Fragments &f, PartOfA of_a, PartOfB of_b)
    {
#pragma unroll
        for (int i = 0; i < DOWN; i++) {
            const double a[4] = {of_a(f.a[i][0]), of_a(f.a[i][1]), of_a(f.a[i][2]), of_a(f.a[i][3])};
#pragma unroll
            for (int j = 0; j < ACROSS; j++) {
                const double b[2] = {of_b(f.b[j][0]), of_b(f.b[j][1])};
                warp_multiply_add(sums[part][i][j], a, b);
            }
        }
    }

    // Adds A B, or A conj(B).
    __device__ void add(const Fragments &f, bool conjugate_b)
    {
        if constexpr (IS_COMPLEX<T>) {
            const int sign = conjugate_b ? INT32_MIN : 0;
            const auto re = [](T x) { return double(x.re); };
            const auto im = [](T x) { return double(x.im); };
            const auto signed_im = [=](T x) {
                return __hiloint2double(__double2hiint(x.im) ^ sign, __double2loint(x.im));
            };
            add_part(0, f, re, re);
            add_part(1, f, im, re);
            add_part(1, f, re, signed_im);
            add_part(0, f, im, [=](T x) { return -signed_im(x); });
        } else {
            const auto whole = [](T x) { return double(x); };
            add_part(0, f, whole, whole);
        }
    }

    // This lane's entries, by its own rows and columns.
    __device__ Wide<T> sum(int i, int j) const
    {
        const int e = i % 2 * 2 + j % 2;
        if constexpr (IS_COMPLEX<T>)
            return {sums[0][i / 2][j / 2][e], sums[1][i / 2][j / 2][e]};
        else
            return sums[0][i / 2][j / 2][e];
    }
};

// Computes the tile at `place`, and stores those of its columns for which `wanted(column)` holds.
template <class Tile, class Wanted>
__device__ inline void multiply_tile(const RoutedProblem<Tile> &p, TilePlace place, Wanted wanted)
{
    using T = typename Tile::Entry;
    using Warp = WarpProduct<Tile>;
    constexpr int PREFETCH_STEPS = 8;
    const int warp = threadIdx.x / WARP, group = threadIdx.x % WARP / 4, in_group = threadIdx.x % 4;
    const int warp_row = warp % (Tile::ROWS / Tile::WARP_ROWS) * Tile::WARP_ROWS;
    const int warp_col = warp / (Tile::ROWS / Tile::WARP_ROWS) * Tile::WARP_COLS;
    const int64_t top = int64_t(place.down) * Tile::ROWS, left = int64_t(place.across) * Tile::COLS;
    const auto own_patch = [&] {
        const int col = warp_col + 2 * in_group;
        return Patch<T, typename Warp::Spread>(p, place.member, top + warp_row + group, left + col,
                                               [&](int offset) { return wanted(col + offset); });
    };

    const SlabLayout in_a = p.route_a.layout, in_b = p.route_b.layout;
    const int own_a = in_a(warp_row + group, in_group), own_b = Tile::A_SIZE + in_b(warp_col + group, in_group);
    T *const stages = dynamic_shared<T>();
    Feed<Tile> feed(p, place);
    const bool prefetches = !Tile::READS_C_FIRST && p.update.reads_c && p.c.row_stride == 1;
    const int prefetch_step = prefetches ? max(feed.steps - PREFETCH_STEPS, 0) : -1;
    auto early = own_patch();

    await_previous_kernel();
    feed.fill(stages);
    if constexpr (Tile::READS_C_FIRST)
        early.read();
    await_copies<Tile::STAGES - 1>();
    __syncthreads();

    // conj(A) B is taken as the conjugate of A conj(B).
    const bool conjugate_b = p.a.conjugated != p.b.conjugated;
    Warp own;
    int stage = 0;
    auto first_half = Warp::read(stages + own_a, in_a, stages + own_b, in_b, 0);
#pragma unroll 1
    for (int step = 0; step < feed.steps; step++) {
        T *const spent = stages + stage;
        const auto second_half = Warp::read(spent + own_a, in_a, spent + own_b, in_b, 8);
        own.add(first_half, conjugate_b);
        await_copies<Tile::STAGES - 2>();
        __syncthreads();
        stage = stage == (Tile::STAGES - 1) * Tile::STAGE_SIZE ? 0 : stage + Tile::STAGE_SIZE;
        first_half = Warp::read(stages + stage + own_a, in_a, stages + stage + own_b, in_b, 0);
        own.add(second_half, conjugate_b);
        feed.load(step + Tile::STAGES, spent);
        if (step == prefetch_step && int(threadIdx.x) < part_inside(left, Tile::COLS, p.c.cols))
            prefetch_range(&p.c.member(place.member)(top, left + threadIdx.x),
                           part_inside(top, Tile::ROWS, p.c.rows) * int(sizeof(T)));
    }

    const auto sum = [&](int i, int j) { return own.sum(i, j); };
    if constexpr (Tile::READS_C_FIRST)
        early.write(sum);
    else
        own_patch().template update<Warp::Spread::COLS / 2>(sum);
}

#endif
