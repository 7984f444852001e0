// Streams an operand into shared memory, a slab of LINES x DEPTH entries at a time, with zeros beyond its edges.
// Neighbouring threads follow whichever direction is closer in memory, 16 bytes each where alignment allows. All of
// that is settled once, in a few numbers, so one compiled kernel serves every layout.
#pragma once

#include "cuda/kernels/product/problem.cuh"
#include "ptx/async_copy.cuh"

template <class T, int LINES, int DEPTH, int THREADS> class Loader {
    static constexpr int PACK = LINES * DEPTH >= THREADS * Pack<T>::SIZE ? Pack<T>::SIZE : 1;
    static_assert(THREADS % LINES == 0 && THREADS % DEPTH == 0 && LINES * DEPTH % (THREADS * PACK) == 0);

    const T *from;
    int64_t from_pass, from_slab; // steps from one of this thread's copies to the next, and between slabs
    int to, to_pass;
    int passes, last_passes; // how many of those copies lie inside the operand, in a whole slab and in a ragged one
    bool packs;

    template <class Piece> __device__ void copy(T *slab, int inside) const
    {
        const T *source = from;
#pragma unroll
        for (int pass = 0; pass < int(LINES * DEPTH * sizeof(T) / (THREADS * sizeof(Piece))); pass++) {
            copy_async(reinterpret_cast<Piece *>(slab + to + pass * to_pass), reinterpret_cast<const Piece *>(source),
                       pass < inside);
            source += from_pass;
        }
    }

  public:
    // `layout(line, depth)` is an entry's place in the slab. It has to be linear in the steps that a thread takes.
    template <class Layout> __device__ Loader(const Matrix<T> &x, unsigned member, int64_t first_line, Layout layout)
    {
        const int lines = part_inside(first_line, LINES, x.rows), last_depth = int(x.cols % DEPTH);
        const bool deep = x.along_rows;
        from = x.data + member * x.batch_stride + first_line * x.row_stride;
        packs = PACK > 1 && (deep ? layout(0, 1) : layout(1, 0)) == 1 && (deep ? x.col_stride : x.row_stride) == 1 &&
                (deep ? x.row_stride | last_depth : x.col_stride | lines) % PACK == 0 &&
                reinterpret_cast<uintptr_t>(from) % 16 == 0;

        // Threads form rows of 2^across, and each pass moves them on by 2^along.
        const int width = packs ? PACK : 1;
        const int across = __ffs(deep ? DEPTH : LINES) - __ffs(width), along = __ffs(THREADS) - 1 - across;
        const int thread = threadIdx.x % THREADS, near = (thread & ((1 << across) - 1)) * width, far = thread >> across;
        const int line = deep ? far : near, depth = deep ? near : far;
        const auto passes_within = [&](int depths) {
            return near < (deep ? depths : lines) ? ((deep ? lines : depths) - far + (1 << along) - 1) >> along : 0;
        };
        from += line * x.row_stride + depth * x.col_stride;
        from_pass = (deep ? x.row_stride : x.col_stride) * (1 << along);
        from_slab = x.col_stride * DEPTH;
        to = layout(line, depth);
        to_pass = deep ? layout(1 << along, 0) : layout(0, 1 << along);
        passes = passes_within(DEPTH);
        last_passes = passes_within(last_depth);
    }

    __device__ void load_next(T *slab, bool ragged)
    {
        const int inside = ragged ? last_passes : passes;
        if (PACK > 1 && packs)
            copy<Pack<T>>(slab, inside);
        else
            copy<T>(slab, inside);
        from += from_slab;
    }
};

// Both operands of one tile, through a ring of stages that each hold a slab of A and then one of B.
template <class Tile> class Feed {
    using T = typename Tile::Entry;
    Loader<T, Tile::ROWS, Tile::DEPTH, Tile::THREADS> a;
    Loader<T, Tile::COLS, Tile::DEPTH, Tile::THREADS> b;
    int whole_steps;

  public:
    int steps;

    template <class LayoutA, class LayoutB>
    __device__ Feed(const Problem<T> &p, TilePlace place, LayoutA in_a, LayoutB in_b)
        : a(p.a, place.member, int64_t(place.down) * Tile::ROWS, in_a),
          b(p.b, place.member, int64_t(place.across) * Tile::COLS, in_b), whole_steps(int(p.a.cols / Tile::DEPTH)),
          steps(int(divide_up(p.a.cols, Tile::DEPTH)))
    {
    }

    // Steps come in order. Each is one group of copies, an empty one past the end.
    __device__ void load(int step, T *stage)
    {
        if (step < steps) {
            a.load_next(stage, step == whole_steps);
            b.load_next(stage + Tile::A_SIZE, step == whole_steps);
        }
        commit_copies();
    }

    __device__ void fill(T *stages)
    {
#pragma unroll 1
        for (int step = 0; step < Tile::STAGES; step++)
            load(step, stages + step * Tile::STAGE_SIZE);
    }
};
