// A warp group's matrices in shared memory, and their way there and back. Neighbouring threads follow whichever
// direction is contiguous in global memory, and the tile is always column-major, so the arithmetic never knows the
// layout.
#pragma once

#include "cuda/batched/warp_group.cuh"
#include "cuda/ptx/async_copy.cuh"

namespace batched {

HOST_AND_DEVICE constexpr int power_of_two_from(int value)
{
    return value <= 1 ? 1 : 2 * power_of_two_from((value + 1) / 2);
}

// A batch, cut into lines along its contiguous direction. Strides are in bytes, and short, so that an address costs
// one multiply-add.
template <class T> struct Lines {
    char *data;
    int entry_stride, line_stride, batch_stride;
    int length, at_once; // a line's entries; the lines that are copied together
    int pass_stride;     // the bytes from those lines to the next ones
    int reciprocal;      // the reciprocal of the length, in 16-bit fixed point
    bool along_rows, conjugated;
    bool fills_tile; // the members are as large as the tile's, and packed

    __device__ int col_stride() const { return along_rows ? entry_stride : line_stride; }

    __device__ const char *row(int64_t member, int index) const
    {
        return data + member * batch_stride + int64_t(index) * (along_rows ? line_stride : entry_stride);
    }
};

template <class S, int Cols = S::SIZE> struct alignas(16) Tile {
    using T = typename S::T;
    static constexpr int COLS = Cols;
    // Odd multiples spread rows, columns and members over the banks.
    static constexpr int PITCH = S::SIZE * COLS <= WARP ? S::SIZE : S::SIZE + 1;
    static constexpr int STRIDE = ((PITCH * COLS + S::LANES - 1) / S::LANES | 1) * S::LANES;
    // The threads that copy one member.
    static constexpr int AREA = S::SIZE * COLS, SPAN = AREA < S::THREADS && S::MEMBERS > 1 ? AREA : S::THREADS;
    // The members that are copied together, and the turns that all of them take.
    static constexpr int SPANS = S::THREADS / SPAN, TURNS = (S::MEMBERS + SPANS - 1) / SPANS;

    T entries[S::MEMBERS * STRIDE];

    __device__ T &operator()(int member, int row, int col) { return entries[member * STRIDE + col * PITCH + row]; }

    static Lines<T> lines_of(view a)
    {
        const bool along_rows = runs_along_rows(a);
        const view v = along_rows ? transposed(a) : a;
        const int length = int(larger(1, along_rows ? smaller(a.cols, COLS) : a.rows));
        const bool fills_tile = a.rows == S::SIZE && a.cols == COLS && v.row_stride == 1 && v.col_stride == v.rows &&
                                (a.batch_stride == AREA || S::MEMBERS == 1);
        const auto bytes = [](int64_t stride) { return int(stride * int64_t(sizeof(T))); };
        return {static_cast<char *>(a.data),
                bytes(v.row_stride),
                bytes(v.col_stride),
                bytes(a.batch_stride),
                length,
                SPAN / length,
                bytes(SPAN / length * v.col_stride),
                65536 / length + 1,
                along_rows,
                is_conjugated(a),
                fills_tile};
    }

    // Calls action(in the tile, in the batch, row, column) for `cols` columns of the batch from `first_col`.
    template <class Action>
    __device__ void visit(const ThreadCoords<S> &coords, const Lines<T> &lines, int rows, int cols, int first_col,
                          Action action)
    {
        const int first = SPANS > 1 ? coords.thread / SPAN : 0, place = coords.thread % SPAN;
        const int first_line = place * lines.reciprocal >> 16, along = place - first_line * lines.length;
        const bool by_rows = lines.along_rows;
        const int line_count = by_rows ? rows : cols, members = coords.members - first;
        const bool takes_part =
            first < SPANS && first_line < lines.at_once && along < (by_rows ? cols : rows) && members > 0;
        const int own_count = takes_part ? line_count - first_line : 0;
        char *outside = lines.data + (coords.first_member + first) * lines.batch_stride +
                        int64_t(along + (by_rows ? first_col : 0)) * lines.entry_stride +
                        int64_t(first_line + (by_rows ? 0 : first_col)) * lines.line_stride;
        T *inside = &(*this)(first, by_rows ? first_line : along, by_rows ? along : first_line);
        const int inside_step = lines.at_once * (by_rows ? 1 : PITCH);
        constexpr int PASSES = TURNS < 4 && SPAN * 4 <= AREA ? 4 : 1;
        // The count of iterations is the same for all threads, which keeps warps converged in the compiler's eyes.
#pragma unroll 1
        for (int done = 0; done < line_count;) {
#pragma unroll
            for (int pass = 0; pass < PASSES; pass++) {
                const int line = first_line + done, wanted = done < own_count ? members : 0;
                char *entry = outside;
#pragma unroll
                for (int turn = 0; turn < TURNS; turn++, entry += int64_t(SPANS) * lines.batch_stride)
                    if (turn == 0 ? done < own_count : turn * SPANS < wanted)
                        action(inside[turn * SPANS * STRIDE], *reinterpret_cast<T *>(entry), by_rows ? line : along,
                               by_rows ? along : line);
                done += lines.at_once;
                inside += inside_step;
                outside += lines.pass_stride;
            }
        }
    }

    // The same visit for a full warp group whose members fill the tile: every offset is a constant, so an entry takes
    // one instruction.
    template <bool BY_ROWS, class Action>
    __device__ void visit_packed(const ThreadCoords<S> &coords, const Lines<T> &lines, Action action)
    {
        constexpr int AT_ONCE = SPAN / S::SIZE;
        const int first = SPANS > 1 ? coords.thread / SPAN : 0, place = coords.thread % SPAN;
        const int line = place / S::SIZE, along = place % S::SIZE;
        T *outside = reinterpret_cast<T *>(lines.data + coords.first_member * lines.batch_stride) + coords.thread;
        T *inside = &(*this)(first, BY_ROWS ? line : along, BY_ROWS ? along : line);
        if (first >= SPANS || line >= AT_ONCE)
            return;
#pragma unroll
        for (int member = 0; member < S::MEMBERS; member += SPANS)
#pragma unroll
            for (int done = 0; done < COLS; done += AT_ONCE)
                if ((member + SPANS <= S::MEMBERS || member + first < S::MEMBERS) &&
                    (done + AT_ONCE <= COLS || done + line < COLS))
                    action(inside[member * STRIDE + done * (BY_ROWS ? 1 : PITCH)],
                           outside[member * AREA + done * S::SIZE], BY_ROWS ? line + done : along,
                           BY_ROWS ? along : line + done);
    }

    // Takes the quicker of the two visits.
    template <class Action>
    __device__ void move(const ThreadCoords<S> &coords, const Lines<T> &lines, int rows, int cols, int first_col,
                         Action action)
    {
        if constexpr (COLS == S::SIZE) {
            if (lines.fills_tile && coords.in_full_block) {
                if (lines.along_rows)
                    visit_packed<true>(coords, lines, action);
                else
                    visit_packed<false>(coords, lines, action);
                return;
            }
        }
        visit(coords, lines, rows, cols, first_col, action);
    }

    // The entries arrive as they are stored, not conjugated, and are there after await_loads.
    __device__ void load(const ThreadCoords<S> &coords, const Lines<T> &lines, int rows, int cols, int first_col = 0)
    {
        move(coords, lines, rows, cols, first_col,
             [](T &inside, const T &outside, int, int) { copy_async(&inside, &outside); });
    }

    __device__ void store(const ThreadCoords<S> &coords, const Lines<T> &lines, int rows, int cols, int first_col = 0)
    {
        coords.sync();
        move(coords, lines, rows, cols, first_col, [](const T &inside, T &outside, int, int) { outside = inside; });
    }

    template <class Action> __device__ static void for_packs(const ThreadCoords<S> &coords, Action action)
    {
        constexpr int PACKS = sizeof(Tile) / sizeof(Pack<T>);
#pragma unroll
        for (int i = 0; i < PACKS; i += S::THREADS)
            if (i + S::THREADS <= PACKS || i + coords.thread < PACKS)
                action(i + coords.thread);
    }

    __device__ void clear(const ThreadCoords<S> &coords)
    {
        for_packs(coords, [&](int i) { reinterpret_cast<Pack<T> *>(this)[i] = {}; });
        coords.sync();
    }

    __device__ void copy_from(const ThreadCoords<S> &coords, const Tile &other)
    {
        for_packs(coords,
                  [&](int i) { reinterpret_cast<Pack<T> *>(this)[i] = reinterpret_cast<const Pack<T> *>(&other)[i]; });
    }

    // Loads the matrices, and fills the rest of the tile with zeros.
    __device__ void load_padded(const ThreadCoords<S> &coords, const Lines<T> &lines, int rows, int cols)
    {
        if (rows < S::SIZE || cols < COLS)
            clear(coords);
        load(coords, lines, rows, cols);
    }
};

template <class S> __device__ inline void await_loads(const ThreadCoords<S> &coords)
{
    await_all_copies();
    coords.sync();
}

} // namespace batched
