// The split product's epilogue. Each warp has a band of a tile's columns: it guards their sums, repairs a few,
// undoes the scales and updates C.
//
// Sums pass through shared memory eight columns at a time, so that each access to C is a run of whole rows whatever its
// alignment. On dense data one test of the lines' facts clears the whole band, and no entry is looked at alone.
#pragma once

#include "cuda/gemm/split_format.cuh"

template <class T> struct SplitProblem : Problem<T> {
    Planes<T> planes_a, planes_b;
    undone_tiles undone;
    triangle_of_c triangle;

    SplitProblem(const product &p, const split_space &space)
        : Problem<T>(p, {TILE_LINES<T>, TILE_LINES<T>}), planes_a(p.a, space.planes[0], space.facts[0]),
          planes_b(transposed(p.b), space.planes[1], space.facts[1]), undone(space.undone), triangle(p.triangle)
    {
    }
};

template <class T> struct alignas(16) EpilogueBuffer {
    static constexpr int COLS = 8;
    T sums[COLS][TILE_LINES<T> + Pack<T>::SIZE];
};

template <class T> class Band {
  public:
    static constexpr int ROWS = TILE_LINES<T>, COLS = ROWS / BANDS, BUFFERS = COLS / EpilogueBuffer<T>::COLS;
    // For each buffer, this lane's sums in its column lane / 4: sum i is in row i / 2 * 8 + lane % 4 * 2 + i % 2.
    using Sums = T[BUFFERS][ROWS / 4];

  private:
    static constexpr int LANE_ROWS = ROWS / WARP, MAX_REPAIRS = 4, MODERATE_EXPONENT = 60;
    using Entries = T[EpilogueBuffer<T>::COLS][LANE_ROWS];

    const SplitProblem<T> &p;
    const TilePlace place;
    const int band, lane = threadIdx.x % WARP;
    LineScale row_scales[LANE_ROWS], col_scale; // of rows lane + 32 i, and of column lane % COLS
    Entries first_old;

    __device__ int64_t top() const { return int64_t(place.down) * ROWS; }
    __device__ int64_t left() const { return int64_t(place.across) * ROWS + band * COLS; }
    __device__ int rows() const { return part_inside(top(), ROWS, p.c.rows); }
    __device__ int cols() const { return part_inside(left(), COLS, p.c.cols); }
    __device__ T *corner() const { return &p.c.member(place.member)(0, left()) + top(); }

    __device__ const LineFacts &row_facts(int i) const
    {
        return p.planes_a.facts_of(p.planes_a.index(place.member, place.down))[lane + i * WARP];
    }

    __device__ const LineFacts &col_facts(int col) const
    {
        return p.planes_b.facts_of(p.planes_b.index(place.member, place.across))[band * COLS + col];
    }

    // Visits this lane's entries of a buffer, of which those in the band's columns from `end` on count as outside,
    // as do those beyond the triangle.
    template <bool WHOLE, class Visit> __device__ void each_entry_of(int buffer, int end, Visit visit) const
    {
        const int first = buffer * EpilogueBuffer<T>::COLS, rows_left = rows() - lane;
        const int below_diagonal =
            int(larger(-2 * ROWS, smaller(top() - left() + p.triangle.offset, 2 * ROWS))) + lane - first;
        T *column = corner() + first * p.c.col_stride + lane;
#pragma unroll
        for (int j = 0; j < EpilogueBuffer<T>::COLS; j++, column += p.c.col_stride)
#pragma unroll
            for (int i = 0; i < LANE_ROWS; i++)
                visit(i, j, column + i * WARP,
                      WHOLE || (i * WARP < rows_left && first + j < end &&
                                p.triangle.sign * (below_diagonal + i * WARP - j) >= 0));
    }

    template <class Visit> __device__ void each_entry(int buffer, int end, Visit visit) const
    {
        if (rows() == ROWS && end == COLS && !is_cut_by(p.triangle, top(), left(), ROWS, COLS))
            each_entry_of<true>(buffer, end, visit);
        else
            each_entry_of<false>(buffer, end, visit);
    }

    __device__ void read_old(int buffer, Entries &old) const
    {
#pragma unroll
        for (int e = 0; e < EpilogueBuffer<T>::COLS * LANE_ROWS; e++)
            old[e / LANE_ROWS][e % LANE_ROWS] = T{};
        if (p.combination.reads_c)
            each_entry(buffer, cols(), [&](int i, int j, const T *entry, bool inside) {
                if (inside)
                    old[j][i] = *entry;
            });
    }

    // Whether the guard accepts every sum of the band unseen, and its scales are far from overflow and underflow.
    __device__ bool is_clear() const
    {
        int large = row_scales[0].large, extreme = abs(col_scale.exponent);
#pragma unroll
        for (const LineScale &scale : row_scales) {
            large = min(large, scale.large);
            extreme = max(extreme, abs(scale.exponent));
        }
        const bool meet = large_entries_meet(large, warp_signed_min(col_scale.large), int(p.a.cols));
        return __all_sync(ALL_LANES, meet && extreme <= MODERATE_EXPONENT);
    }

    // The whole warp recomputes one entry of A B from the operands, by plain multiply-adds.
    __device__ T recomputed(int row, int col) const
    {
        const Matrix<T> a = p.a.member(place.member), b = p.b.member(place.member);
        T sum{};
#pragma unroll 8
        for (int depth = lane; depth < int(p.depth(place.member)); depth += WARP)
            sum = multiply_add(a.value(top() + row, depth), b.value(left() + col, depth), sum);
        for (int step = 1; step < WARP; step *= 2)
            sum = sum + from_lane(sum, lane ^ step);
        return sum;
    }

    // Guards and unscales a buffer's sums one by one. Returns the column at which the repairs ran out, or else `end`.
    __device__ int examine(EpilogueBuffer<T> &buffer, int first, int end, int &repairs) const
    {
        LineFacts of_rows[LANE_ROWS];
#pragma unroll
        for (int i = 0; i < LANE_ROWS; i++)
            of_rows[i] = row_facts(i);
#pragma unroll 1
        for (int col = first; col < min(end, first + EpilogueBuffer<T>::COLS); col++) {
            const LineFacts of_col = col_facts(col);
            T *const sums = buffer.sums[col - first] + lane;
            unsigned rejected = 0;
#pragma unroll
            for (int i = 0; i < LANE_ROWS; i++) {
                const bool inside = lane + i * WARP < rows();
                rejected |= unsigned(inside && !is_accepted(sums[i * WARP], of_rows[i], of_col, int(p.a.cols))) << i;
                sums[i * WARP] = times_power_of_two(sums[i * WARP], of_rows[i].scale.exponent + of_col.scale.exponent);
            }
            repairs += warp_sum(__popc(rejected));
            if (repairs > MAX_REPAIRS)
                return col;
            while (const unsigned lanes = __ballot_sync(ALL_LANES, rejected != 0)) {
                const int owner = __ffs(lanes) - 1, i = __ffs(from_lane(rejected, owner)) - 1;
                const T sum = recomputed(owner + i * WARP, col);
                if (lane == owner) {
                    sums[i * WARP] = sum;
                    rejected &= rejected - 1;
                }
            }
        }
        return end;
    }

  public:
    // Adds sums as the tensor cores leave them, with the band's lines on the left and the tile's rows on the right.
    __device__ static void add(Sums &totals, const float (&sums)[64])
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

    // Starts the reads that finish() needs, so that the tile's arithmetic hides them.
    __device__ Band(const SplitProblem<T> &p, TilePlace place, int band) : p(p), place(place), band(band)
    {
#pragma unroll
        for (int i = 0; i < LANE_ROWS; i++)
            row_scales[i] = row_facts(i).scale;
        col_scale = col_facts(lane % COLS).scale;
        read_old(0, first_old);
        if (p.combination.reads_c && lane >= EpilogueBuffer<T>::COLS && lane < cols())
            prefetch_to_l2(corner() + lane * p.c.col_stride, rows() * int(sizeof(T)));
    }

    __device__ void finish(const Sums &sums, EpilogueBuffer<T> &buffer) const
    {
        Entries later_old;
        if constexpr (BUFFERS > 1)
            read_old(1, later_old);
        const bool clear = is_clear();
        const auto factor = [=](LineScale scale) { return __int_as_float((127 + (clear ? scale.exponent : 0)) << 23); };
        int end = cols(), repairs = 0;
#pragma unroll
        for (int t = 0; t < BUFFERS; t++) {
            struct alignas(2 * sizeof(T)) Pair {
                T first, second;
            };
            __syncwarp();
#pragma unroll
            for (int i = 0; i < ROWS / 4; i += 2)
                reinterpret_cast<Pair &>(buffer.sums[lane / 4][i * 4 + lane % 4 * 2]) = {sums[t][i], sums[t][i + 1]};
            __syncwarp();
            if (!clear)
                end = examine(buffer, t * EpilogueBuffer<T>::COLS, end, repairs);
            float col_factor = 0;
            each_entry(t, end, [&](int i, int j, T *entry, bool inside) {
                if (i == 0)
                    col_factor = from_lane(factor(col_scale), t * EpilogueBuffer<T>::COLS + j);
                const T sum = buffer.sums[j][lane + i * WARP] * factor(row_scales[i]) * col_factor;
                const T result = p.combination(sum, t == 0 ? first_old[j][i] : later_old[j][i]);
                if (inside)
                    *entry = result;
            });
        }
        if (lane == 0)
            reinterpret_cast<unsigned char *>(&undone_at(p.undone, place.member, place.down, place.across))[band] =
                end < cols() ? COLS - end : 0;
    }
};
