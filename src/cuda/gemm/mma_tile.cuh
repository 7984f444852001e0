// A warp's share of a tile of the mma product. Single-precision entries are widened on their way to the tensor cores.
//
// A warp with few sums reads C into registers before anything else. One with many lacks the registers, so C is
// prefetched into L2 shortly before the epilogue.
#pragma once

#include "cuda/gemm/epilogue.cuh"
#include "cuda/gemm/loader.cuh"
#include "cuda/ptx/mma.cuh"

template <class T, int ROWS_, int COLS_, int WARP_ROWS_, int WARP_COLS_, int STAGES_, int RESIDENT_> struct MmaTile {
    using Entry = T;
    static constexpr int ROWS = ROWS_, COLS = COLS_, WARP_ROWS = WARP_ROWS_, WARP_COLS = WARP_COLS_, DEPTH = 16;
    static constexpr int STAGES = STAGES_, RESIDENT = RESIDENT_, THREADS = ROWS / WARP_ROWS * (COLS / WARP_COLS) * WARP;
    static constexpr int PITCH = DEPTH + 4, A_SIZE = ROWS * PITCH, STAGE_SIZE = (ROWS + COLS) * PITCH;
    static constexpr int SUM_BYTES = WARP_ROWS * WARP_COLS / WARP * sizeof(Wide<T>); // in one thread
    static constexpr size_t SHARED_BYTES = sizeof(T) * STAGES * STAGE_SIZE;
    static constexpr bool READS_C_FIRST = SUM_BYTES <= 128;
    static_assert(WARP_ROWS % 16 == 0 && WARP_COLS % 16 == 0 && STAGES >= 2);

    // A slab is made of squares of 16 lines by 16 deep, each kept in the operand's own direction and padded against
    // bank conflicts.
    static SlabLayout layout(int, bool deep)
    {
        return {deep ? PITCH : 1, deep ? 1 : sizeof(T) == 16 ? PITCH - 2 : PITCH, SlabLayout::GROUP * PITCH};
    }
};

#if COMPILED_WITH(MMA_PRODUCT_NEEDS)

// Flips a sign with an integer instruction, which leaves the FP64 units to the products.
__device__ inline double flipped(double x, int sign_bit)
{
    return __hiloint2double(__double2hiint(x) ^ sign_bit, __double2loint(x));
}

template <class Tile> class WarpProduct {
    using T = typename Tile::Entry;
    // A warp has DOWN x ACROSS mma results. A complex one has eight rows: their real parts, then their imaginary ones.
    static constexpr int DOWN = Tile::WARP_ROWS / (IS_COMPLEX<T> ? 8 : 16), ACROSS = Tile::WARP_COLS / 8;
    static constexpr int WARPS_DOWN = Tile::ROWS / Tile::WARP_ROWS;

    struct Fragments {
        T a[Tile::WARP_ROWS / 16][4], b[ACROSS][2];
    };

    struct Spread {
        static constexpr int ROWS = Tile::WARP_ROWS / 8, COLS = 2 * ACROSS;
        __device__ static int row(int i) { return 8 * i; }
        __device__ static int col(int j) { return j / 2 * 8 + j % 2; }
    };

    const LoaderProblem<Tile> &p;
    const int row, col;         // where this lane's first sum lies in the tile
    const int first_a, first_b; // where its first entries lie in a stage
    double sums[DOWN][ACROSS][4] = {};

  public:
    __device__ WarpProduct(const LoaderProblem<Tile> &p, unsigned warp)
        : p(p), row(warp % WARPS_DOWN * Tile::WARP_ROWS + threadIdx.x % WARP / 4),
          col(warp / WARPS_DOWN * Tile::WARP_COLS + threadIdx.x % 4 * 2),
          first_a(p.pattern_a.layout(row, threadIdx.x % 4)),
          first_b(Tile::A_SIZE +
                  p.pattern_b.layout(warp / WARPS_DOWN * Tile::WARP_COLS + threadIdx.x % WARP / 4, threadIdx.x % 4))
    {
    }

    // Reads the first or second half of a stage's depth.
    __device__ Fragments read(const T *stage, int half) const
    {
        constexpr int SQUARE = SlabLayout::GROUP * Tile::PITCH;
        const SlabLayout in_a = p.pattern_a.layout, in_b = p.pattern_b.layout;
        Fragments f;
#pragma unroll
        for (int e = 0; e < ACROSS * 2; e++)
            f.b[e / 2][e % 2] = (stage + first_b + in_b(e / 2 % 2 * 8, half * 8 + e % 2 * 4))[e / 4 * SQUARE];
#pragma unroll
        for (int e = 0; e < Tile::WARP_ROWS / 4; e++)
            f.a[e / 4][e % 4] = (stage + first_a + in_a(e % 2 * 8, half * 8 + e % 4 / 2 * 4))[e / 4 * SQUARE];
        return f;
    }

    // Adds A B or, if A is conjugated, its conjugate.
    __device__ void add(const Fragments &f)
    {
        if constexpr (IS_COMPLEX<T>) {
            // An entry of A acts on the two parts of one of B as a 2 x 2 matrix.
            const int conjugation = p.a.conjugated != p.b.conjugated ? INT32_MIN : 0;
#pragma unroll
            for (int depth = 0; depth < 2; depth++)
#pragma unroll
                for (int i = 0; i < DOWN; i++) {
                    const Wide<T> x = converted<Wide<T>>(f.a[i / 2][i % 2 + 2 * depth]);
                    const double a[4] = {x.re, x.im, flipped(x.im, ~conjugation & INT32_MIN),
                                         flipped(x.re, conjugation)};
#pragma unroll
                    for (int j = 0; j < ACROSS; j++)
                        mma_m16n8k8(sums[i][j], a, {f.b[j][depth].re, f.b[j][depth].im});
                }
        } else {
#pragma unroll
            for (int i = 0; i < DOWN; i++)
#pragma unroll
                for (int j = 0; j < ACROSS; j++)
                    mma_m16n8k8(sums[i][j], {f.a[i][0], f.a[i][1], f.a[i][2], f.a[i][3]}, {f.b[j][0], f.b[j][1]});
        }
    }

    __device__ void add_stage(const T *stage)
    {
        if constexpr (IS_COMPLEX<T>) {
            add(read(stage, 0));
            add(read(stage, 1));
        } else {
            const Fragments f = read(stage, 0), g = read(stage, 1);
#pragma unroll
            for (int i = 0; i < DOWN; i++)
#pragma unroll
                for (int j = 0; j < ACROSS; j++)
                    mma_m16n8k16(
                        sums[i][j],
                        {f.a[i][0], f.a[i][1], f.a[i][2], f.a[i][3], g.a[i][0], g.a[i][1], g.a[i][2], g.a[i][3]},
                        {f.b[j][0], f.b[j][1], g.b[j][0], g.b[j][1]});
        }
    }

    // This lane's entries of C, of those that are wanted.
    template <class Wanted> __device__ Epilogue<T, Spread> epilogue(TilePlace place, Wanted wanted) const
    {
        return {p,   place.member, int64_t(place.down) * Tile::ROWS, int64_t(place.across) * Tile::COLS, row,
                col, wanted};
    }

    // `early` is the result of epilogue(), which has already read C if Tile::READS_C_FIRST.
    template <class Wanted> __device__ void finish(Epilogue<T, Spread> &early, TilePlace place, Wanted wanted) const
    {
        const auto sum = [&](int i, int j) -> Wide<T> {
            if constexpr (IS_COMPLEX<T>)
                return {sums[i][j / 2][j % 2], sums[i][j / 2][2 + j % 2]};
            else
                return sums[i / 2][j / 2][i % 2 * 2 + j % 2];
        };
        if constexpr (Tile::READS_C_FIRST)
            early.write(sum);
        else
            epilogue(place, wanted).template read_and_write<Spread::COLS / 2>(sum);
    }
};

#endif
