// Loads an operand into shared memory by cp.async, a slab of LINES x DEPTH entries at a time, with zeros beyond its
// edges. A line is a row of A or a column of B.
// Neighbouring threads follow whichever direction is closer in memory, 16 bytes each where alignment allows. The host
// settles all of that in a few numbers, so one compiled kernel serves every layout.
// Turing lacks cp.async, so there a slab waits in registers until it is needed, or the next one is started.
#pragma once

#include "cuda/gemm/problem.cuh"
#include "cuda/ptx/async_copy.cuh"

// Where a slab keeps its entries: in groups of GROUP lines, `group_size` apart.
struct SlabLayout {
    static constexpr int GROUP = 16;
    int line_step, depth_step, group_size;

    __host__ __device__ int operator()(unsigned line, int depth) const
    {
        return line / GROUP * group_size + line % GROUP * line_step + depth * depth_step;
    }
};

// Which thread copies what. The near direction is the one that is closer in memory. Threads form rows along it, and
// each of their copies, or passes, lies further along the far one.
template <class T, int LINES, int DEPTH, int THREADS> struct CopyPattern {
    static constexpr int PACK = LINES * DEPTH >= THREADS * Pack<T>::SIZE ? Pack<T>::SIZE : 1;
    static_assert(THREADS % LINES == 0 && THREADS % DEPTH == 0 && LINES * DEPTH % (THREADS * PACK) == 0);

    const T *data;
    int64_t lines, batch_stride, line_stride, depth_stride;
    int64_t slice_stride;
    Divider members;
    int64_t pass_bytes, slab_bytes; // steps in global memory
    SlabLayout layout;
    int pass_in_slab;
    int width_log, row_log, rows_log; // log2 of the entries in a copy, the threads in a row, and the rows
    bool deep;                        // whether the near direction is the depth

    CopyPattern(view x, int64_t shortfall, SlabLayout layout, int64_t slice_depth = 0)
        : data(static_cast<const T *>(x.data)), lines(x.rows), batch_stride(x.count > 1 ? x.batch_stride : 0),
          line_stride(x.rows > 1 ? x.row_stride : 0), depth_stride(x.cols > 1 ? x.col_stride : 0),
          slice_stride(slice_depth * depth_stride), members(x.count), layout(layout), deep(runs_along_rows(x))
    {
        const int64_t far_stride = deep ? line_stride : depth_stride, near_size = deep ? x.cols | shortfall : x.rows;
        const bool adjacent = deep ? depth_stride == 1 && layout.depth_step == 1 : line_stride == 1;
        const bool aligned =
            reinterpret_cast<uintptr_t>(data) % 16 == 0 && (far_stride | batch_stride | near_size) % PACK == 0;
        width_log = adjacent && aligned ? __builtin_ctz(PACK) : 0;
        row_log = __builtin_ctz(deep ? DEPTH : LINES) - width_log;
        rows_log = __builtin_ctz(THREADS) - row_log;
        pass_bytes = far_stride * int64_t(sizeof(T) << rows_log);
        slab_bytes = depth_stride * int64_t(sizeof(T) * DEPTH);
        pass_in_slab = deep ? layout(1 << rows_log, 0) : layout(0, 1 << rows_log);
    }
};

template <class T, int LINES, int DEPTH, int THREADS> class Loader {
    using Pattern = CopyPattern<T, LINES, DEPTH, THREADS>;
    static constexpr int PACK = Pattern::PACK, PACKED_PASSES = LINES * DEPTH / (THREADS * PACK);
    using Packed = std::conditional_t<PACK == 1, T, Pack<T>>;

    const Pattern &pattern;
    const char *from;
    int to;
    int passes, last_passes; // the passes inside the operand, in a whole slab and in a ragged one

#if COMPILED_WITH(GPU_CP_ASYNC)
    template <class Piece, int PASSES> __device__ void copy(T *&target, const char *&source, int inside) const
    {
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++, target += pattern.pass_in_slab, source += pattern.pass_bytes)
            copy_async(reinterpret_cast<Piece *>(target), reinterpret_cast<const Piece *>(source), pass < inside);
    }

    // Unrolled with their tests, both branches would become one long run of predicated instructions.
    template <bool WHOLE> __device__ void start(T *target, const char *source, int inside)
    {
        constexpr int AT_ONCE = WHOLE ? PACK * PACKED_PASSES : PACKED_PASSES;
        if (PACK == 1 || pattern.width_log > 0) {
            copy<Packed, PACKED_PASSES>(target, source, inside);
        } else {
#pragma unroll 1
            for (int done = 0; done < PACK * PACKED_PASSES; done += AT_ONCE)
                copy<T, AT_ONCE>(target, source, inside - done);
        }
    }
#else
    struct alignas(sizeof(Packed)) Held {
        T entries[PACK];
    } held[PACKED_PASSES];
    T *held_for = nullptr;

    // Calls visit(pass, the registers for that pass).
    template <class Visit> __device__ void each_pass(Visit visit)
    {
        if (PACK == 1 || pattern.width_log > 0) {
#pragma unroll
            for (int pass = 0; pass < PACKED_PASSES; pass++)
                visit(pass, held[pass]);
        } else {
#pragma unroll
            for (int pass = 0; pass < PACK * PACKED_PASSES; pass++)
                visit(pass, held[pass / PACK].entries[pass % PACK]);
        }
    }

    template <bool> __device__ void start(T *target, const char *source, int inside)
    {
        land();
        each_pass([&](int pass, auto &piece) {
            using Piece = std::remove_reference_t<decltype(piece)>;
            piece = Piece{};
            if (pass < inside)
                piece = *reinterpret_cast<const Piece *>(source);
            source += pattern.pass_bytes;
        });
        held_for = target;
    }
#endif

  public:
    __device__ Loader(const Pattern &pattern, unsigned member, int64_t first_line, int64_t full_depth)
        : pattern(pattern)
    {
        const int lines = part_inside(first_line, LINES, pattern.lines);
        const int near = (threadIdx.x & ((1 << pattern.row_log) - 1)) << pattern.width_log,
                  far = threadIdx.x >> pattern.row_log;
        const int line = pattern.deep ? far : near, depth = pattern.deep ? near : far;
        const auto passes_within = [&](int depths) {
            const int near_end = pattern.deep ? depths : lines, far_end = pattern.deep ? lines : depths;
            return near < near_end ? ((far_end - far - 1) >> pattern.rows_log) + 1 : 0;
        };
        const unsigned slice = pattern.members.take_quotient(member);
        from =
            reinterpret_cast<const char *>(pattern.data + member * pattern.batch_stride + slice * pattern.slice_stride +
                                           (first_line + line) * pattern.line_stride + depth * pattern.depth_stride);
        to = pattern.layout(line, depth);
        passes = passes_within(DEPTH);
        last_passes = passes_within(int(full_depth & (DEPTH - 1)));
    }

    // `whole_left` counts the whole slabs from this one on: 0 at the ragged one, and less beyond it.
    __device__ void load_next(T *slab, int whole_left)
    {
        const int inside = whole_left > 0 ? passes : whole_left == 0 ? last_passes : 0;
        start<false>(slab + to, from, inside);
        from += pattern.slab_bytes;
    }

    // The same for a slab that lies wholly inside the operand, in a third of the instructions.
    __device__ void load_whole(T *slab)
    {
        start<true>(slab + to, from, PACK * PACKED_PASSES);
        from += pattern.slab_bytes;
    }

    // Keeps the compiler from working out the thread's place anew for each slab.
    __device__ void keep_place()
    {
        to = kept_in_register(to);
    }

    // Writes the slab that waits in registers, if any. It must come before a wait for the last slab that was started.
    __device__ void land()
    {
#if !COMPILED_WITH(GPU_CP_ASYNC)
        if (held_for)
            each_pass([&](int pass, auto &piece) {
                *reinterpret_cast<decltype(&piece)>(held_for + pass * pattern.pass_in_slab) = piece;
            });
        held_for = nullptr;
#endif
    }
};

// A product with the copy patterns of its operands. Each of a Tile's stages holds a slab of A and then one of B.
template <class Tile, class T = typename Tile::Entry> struct LoaderProblem : Problem<T> {
    CopyPattern<T, Tile::ROWS, Tile::DEPTH, Tile::THREADS> pattern_a;
    CopyPattern<T, Tile::COLS, Tile::DEPTH, Tile::THREADS> pattern_b;

    explicit LoaderProblem(const product &p)
        : Problem<T>(p, {Tile::ROWS, Tile::COLS}),
          pattern_a(p.a, p.shortfall, Tile::layout(Tile::ROWS, this->a.along_rows), p.slice_depth),
          pattern_b(transposed(p.b), p.shortfall, Tile::layout(Tile::COLS, this->b.along_rows), p.slice_depth)
    {
    }
};

template <auto Kernel, class Tile, class... Arguments>
cudaError_t launch_tiles(const launch_target *target, const product &p, Arguments... arguments)
{
    const LoaderProblem<Tile> problem(p);
    return launch<Kernel>(target, {problem.tiles.count, Tile::THREADS, Tile::SHARED_BYTES}, problem, arguments...);
}

// Loads both operands of one tile.
template <class Tile> class TileLoader {
    using T = typename Tile::Entry;
    const int64_t depth;

  protected:
    Loader<T, Tile::ROWS, Tile::DEPTH, Tile::THREADS> a;
    Loader<T, Tile::COLS, Tile::DEPTH, Tile::THREADS> b;

  public:
    const int whole_steps, steps;

    __device__ TileLoader(const LoaderProblem<Tile> &p, TilePlace place)
        : depth(p.depth(place.member)), a(p.pattern_a, place.member, int64_t(place.down) * Tile::ROWS, depth),
          b(p.pattern_b, place.member, int64_t(place.across) * Tile::COLS, depth),
          whole_steps(int(uint64_t(depth) / Tile::DEPTH)), steps(whole_steps + (depth % Tile::DEPTH != 0))
    {
    }

    // Starts the copies of a step. Steps must come in order.
    __device__ void copy(int step, T *stage)
    {
        a.load_next(stage, whole_steps - step);
        b.load_next(stage + Tile::A_SIZE, whole_steps - step);
    }
};

// The same for a block whose threads all both load and multiply, with the stages that they go through in turn.
template <class Tile> class BlockLoader : public TileLoader<Tile> {
    using T = typename Tile::Entry;
    T *const stages = dynamic_shared<T>();
    const int inner_steps; // in which no copy reaches past an edge
    int offset = 0;

    template <int PENDING> __device__ void await()
    {
        this->a.land(), this->b.land();
        await_copies<PENDING>();
        __syncthreads();
    }

  public:
    __device__ BlockLoader(const LoaderProblem<Tile> &p, TilePlace place)
        : TileLoader<Tile>(p, place),
          inner_steps(kept_in_register((place.down + int64_t(1)) * Tile::ROWS <= p.c.rows &&
                                               (place.across + int64_t(1)) * Tile::COLS <= p.c.cols
                                           ? this->whole_steps
                                           : 0))
    {
        this->a.keep_place(), this->b.keep_place();
    }

    __device__ T *stage() const { return stages + offset; }

    // Starts a step's copies as one cp.async group, which is empty past the last step.
    __device__ void load(int step, T *stage)
    {
        if (step < inner_steps)
            this->a.load_whole(stage), this->b.load_whole(stage + Tile::A_SIZE);
        else if (step < this->steps)
            this->copy(step, stage);
        commit_copies();
    }

    // Awaits the previous kernel, starts to load every stage and perhaps C, and returns when the first stage is there.
    template <class Epilogue> __device__ void fill(Epilogue &early)
    {
        await_previous_kernel();
#pragma unroll 1
        for (int step = 0; step < Tile::STAGES; step++)
            load(step, stages + step * Tile::STAGE_SIZE);
        if constexpr (Tile::READS_C_FIRST)
            early.read();
        await<Tile::STAGES - 1>();
    }

    // Waits for the next stage, and returns the one that every thread has now finished with.
    __device__ T *advance()
    {
        T *const spent = stage();
        await<Tile::STAGES - 2>();
        offset = offset == (Tile::STAGES - 1) * Tile::STAGE_SIZE ? 0 : offset + Tile::STAGE_SIZE;
        return spent;
    }
};
