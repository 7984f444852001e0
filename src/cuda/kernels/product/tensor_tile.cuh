// One tile of a product on the FP64 tensor cores. Single-precision entries are widened on their way into registers.
//
// A warp keeps two sets of fragments, and reads one from shared memory while it multiplies the other. Several blocks
// share a multiprocessor, so one's reads and writes of C pass behind the others' arithmetic. Small tiles read C into
// registers before anything else; large ones have no room for that, and ask for it in L2 shortly before the end.
#pragma once

#include "cuda/kernels/product/loader.cuh"
#include "ptx/bulk_copy.cuh"
#include "ptx/tensor_f64.cuh"

// A slab is squares of 16 lines by 16 deep, each kept in the operand's own direction and padded against bank conflicts.
template <class T> struct SquareLayout {
    static constexpr int SIDE = 16, PITCH = 20, SIZE = SIDE * PITCH;
    int line_step, depth_step;

    __device__ explicit SquareLayout(bool deep)
        : line_step(deep ? PITCH : 1), depth_step(deep              ? 1
                                                  : sizeof(T) == 16 ? PITCH - 2
                                                                    : PITCH)
    {
    }

    __device__ int operator()(int line, int depth) const
    {
        return line / SIDE * SIZE + line % SIDE * line_step + depth * depth_step;
    }
};

template <class T, int ROWS_, int COLS_, int WARP_ROWS_, int WARP_COLS_, int STAGES_, int RESIDENT_> struct TensorTile {
    using Entry = T;
    static constexpr int ROWS = ROWS_, COLS = COLS_, WARP_ROWS = WARP_ROWS_, WARP_COLS = WARP_COLS_, DEPTH = 16;
    static constexpr int STAGES = STAGES_, RESIDENT = RESIDENT_, THREADS = ROWS / WARP_ROWS * (COLS / WARP_COLS) * WARP;
    static constexpr int A_SIZE = ROWS * SquareLayout<T>::PITCH, STAGE_SIZE = (ROWS + COLS) * SquareLayout<T>::PITCH;
    static constexpr size_t SHARED_BYTES = sizeof(T) * STAGES * STAGE_SIZE;
    static constexpr bool READS_C_FIRST = WARP_ROWS * WARP_COLS * sizeof(Wide<T>) <= 4096;
    static_assert(WARP_ROWS % 16 == 0 && WARP_COLS % 16 == 0 && STAGES >= 2);
};

#if HOPPER_CODE

// A warp's share of the tile: DOWN x ACROSS results of the tensor instruction.
template <class Tile> struct WarpProduct {
    using T = typename Tile::Entry;
    static constexpr int DOWN = Tile::WARP_ROWS / 16, ACROSS = Tile::WARP_COLS / 8, PARTS = IS_COMPLEX<T> ? 2 : 1;

    struct Fragments {
        T a[DOWN][4], b[ACROSS][2];
    };

    double sums[PARTS][DOWN][ACROSS][4] = {};

    // `a` and `b` point at this lane's first entries.
    __device__ static Fragments read(const T *a, SquareLayout<T> in_a, const T *b, SquareLayout<T> in_b, int depth)
    {
        Fragments f;
#pragma unroll
        for (int e = 0; e < DOWN * 4; e++)
            f.a[e / 4][e % 4] = a[in_a(e / 4 * 16 + e % 2 * 8, depth + e % 4 / 2 * 4)];
#pragma unroll
        for (int e = 0; e < ACROSS * 2; e++)
            f.b[e / 2][e % 2] = b[in_b(e / 2 * 8, depth + e % 2 * 4)];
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
__device__ inline void multiply_tile(const Problem<typename Tile::Entry> &p, TilePlace place, Wanted wanted)
{
    using T = typename Tile::Entry;
    using Warp = WarpProduct<Tile>;
    constexpr int LANE_ROWS = Warp::DOWN * 2, LANE_COLS = Warp::ACROSS * 2, PREFETCH_STEPS = 8;
    const int warp = threadIdx.x / WARP, group = threadIdx.x % WARP / 4, in_group = threadIdx.x % 4;
    const int warp_row = warp % (Tile::ROWS / Tile::WARP_ROWS) * Tile::WARP_ROWS;
    const int warp_col = warp / (Tile::ROWS / Tile::WARP_ROWS) * Tile::WARP_COLS;
    const int64_t top = int64_t(place.down) * Tile::ROWS, left = int64_t(place.across) * Tile::COLS;
    const int rows = part_inside(top, Tile::ROWS, p.c.rows), cols = part_inside(left, Tile::COLS, p.c.cols);
    T *const corner = &p.c.member(place.member)(top, left);

    const auto each_entry = [&](int first_col, int end_col, auto visit) {
        const int row = warp_row + group, col = warp_col + 2 * in_group;
#pragma unroll
        for (int j = first_col; j < end_col; j++) {
            const int own_col = col + j / 2 * 8 + j % 2, rows_left = own_col < cols && wanted(own_col) ? rows - row : 0;
            T *entry = corner + row * p.c.row_stride + own_col * p.c.col_stride;
#pragma unroll
            for (int i = 0; i < LANE_ROWS; i++, entry += 8 * p.c.row_stride)
                visit(i, j, entry, 8 * i < rows_left);
        }
    };
    T old[LANE_ROWS][LANE_COLS];
    const auto read_old = [&](int i, int j, const T *entry, bool inside) {
        old[i][j] = inside && p.update.reads_c ? *entry : T{};
    };

    const SquareLayout<T> in_a(p.a.along_rows), in_b(p.b.along_rows);
    const int own_a = in_a(warp_row + group, in_group), own_b = Tile::A_SIZE + in_b(warp_col + group, in_group);
    T *const stages = dynamic_shared<T>();
    Feed<Tile> feed(p, place, in_a, in_b);
    const bool prefetches = !Tile::READS_C_FIRST && p.update.reads_c && p.c.row_stride == 1 && int(threadIdx.x) < cols;
    const int prefetch_step = prefetches ? max(feed.steps - PREFETCH_STEPS, 0) : -1;

    await_previous_kernel();
    feed.fill(stages);
    if constexpr (Tile::READS_C_FIRST)
        each_entry(0, LANE_COLS, read_old);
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
        if (step == prefetch_step)
            prefetch_range(corner + threadIdx.x * p.c.col_stride, rows * int(sizeof(T)));
    }

    // As many columns at once as there are registers for.
    constexpr int AT_ONCE = Tile::READS_C_FIRST ? LANE_COLS : LANE_COLS / 2;
#pragma unroll
    for (int first = 0; first < LANE_COLS; first += AT_ONCE) {
        if constexpr (!Tile::READS_C_FIRST)
            each_entry(first, first + AT_ONCE, read_old);
        each_entry(first, first + AT_ONCE, [&](int i, int j, T *entry, bool inside) {
            const T result = p.update(conjugate_if(p.a.conjugated, own.sum(i, j)), old[i][j]);
            if (inside)
                *entry = result;
        });
    }
}

#endif
