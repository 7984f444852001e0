// The split product's epilogue. Each warp has a band of a tile's columns: it guards their sums, repairs a few,
// undoes the scales and updates C.
//
// Sums pass through shared memory eight columns at a time, so that each access to C is a run of whole rows whatever its
// alignment. On dense data, and where no entry is tiny, one test of the lines' facts clears the whole band. Otherwise
// each sum is compared with a bound, and only a buffer in which one falls short is looked at closely.
#pragma once

#include "cuda/gemm/split_problem.cuh"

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
    static constexpr unsigned ALL_COLUMNS = (1u << COLS) - 1;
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
    __device__ unsigned inside_columns() const { return (1u << max(cols(), 0)) - 1; }
    __device__ T *corner() const { return &p.c.member(place.member)(0, left()) + top(); }

    __device__ const LineFacts &row_facts(int i) const
    {
        return p.planes_a.facts_of(p.planes_a.index(place.member, place.down))[lane + i * WARP];
    }

    __device__ const LineFacts &col_facts(int col) const
    {
        return p.planes_b.facts_of(p.planes_b.index(place.member, place.across))[band * COLS + col];
    }

    // Visits this lane's entries of a buffer, of which those that have no bit in `columns` count as outside, as do
    // those beyond the triangle.
    template <bool WHOLE, class Visit> __device__ void each_entry_of(int buffer, unsigned columns, Visit visit) const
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
                      WHOLE || (i * WARP < rows_left && (columns >> (first + j) & 1) &&
                                p.triangle.sign * (below_diagonal + i * WARP - j) >= 0));
    }

    template <class Visit> __device__ void each_entry(int buffer, unsigned columns, Visit visit) const
    {
        if (rows() == ROWS && columns == ALL_COLUMNS && !is_cut_by(p.triangle, top(), left(), ROWS, COLS))
            each_entry_of<true>(buffer, columns, visit);
        else
            each_entry_of<false>(buffer, columns, visit);
    }

    __device__ void read_old(int buffer, Entries &old) const
    {
#pragma unroll
        for (int e = 0; e < EpilogueBuffer<T>::COLS * LANE_ROWS; e++)
            old[e / LANE_ROWS][e % LANE_ROWS] = T{};
        if (p.combination.reads_c)
            each_entry(buffer, inside_columns(), [&](int i, int j, const T *entry, bool inside) {
                if (inside)
                    old[j][i] = *entry;
            });
    }

    // Whether the band's scales are far from overflow and underflow.
    __device__ bool has_moderate_scales() const
    {
        int extreme = abs(col_scale.exponent);
#pragma unroll
        for (const LineScale &scale : row_scales)
            extreme = max(extreme, abs(scale.exponent));
        return __all_sync(ALL_LANES, extreme <= MODERATE_EXPONENT);
    }

    // Whether the guard accepts every sum of the band unseen.
    __device__ bool is_clear() const
    {
        int large = row_scales[0].large;
        bool has_no_tiny = col_scale.min_safe_sum() <= 0;
#pragma unroll
        for (const LineScale &scale : row_scales) {
            large = min(large, scale.large);
            has_no_tiny &= scale.min_safe_sum() <= 0;
        }
        return __all_sync(ALL_LANES, large_entries_meet(large, warp_signed_min(col_scale.large), int(p.a.cols))) ||
               __all_sync(ALL_LANES, has_no_tiny);
    }

    __device__ bool are_surely_safe(const EpilogueBuffer<T> &buffer, int first) const
    {
        bool safe = true;
#pragma unroll
        for (int j = 0; j < EpilogueBuffer<T>::COLS; j++) {
            const float of_col = from_lane(col_scale.min_safe_sum(), first + j);
#pragma unroll
            for (int i = 0; i < LANE_ROWS; i++)
                safe &= is_surely_safe(buffer.sums[j][lane + i * WARP], row_scales[i], of_col);
        }
        return __all_sync(ALL_LANES, safe);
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

    // Guards and unscales a buffer's sums one by one. `doubts` are the lane's about this buffer. Returns the columns
    // for which the repairs have run out.
    __device__ unsigned examine(EpilogueBuffer<T> &buffer, int first, unsigned doubts, int &repairs_left) const
    {
        LineFacts of_rows[LANE_ROWS];
#pragma unroll
        for (int i = 0; i < LANE_ROWS; i++)
            of_rows[i] = row_facts(i);
        const LineFacts of_own_col = col_facts(lane % COLS);
        unsigned undone = 0;
#pragma unroll 1
        for (int col = first; col < min(cols(), first + EpilogueBuffer<T>::COLS); col++) {
            const LineFacts of_col{{from_lane(col_scale.large, col), int16_t(from_lane(int(col_scale.exponent), col)),
                                    uint16_t(from_lane(int(col_scale.safe_bits), col))},
                                   from_lane(of_own_col.first, col),
                                   from_lane(of_own_col.end, col)};
            T *const sums = buffer.sums[col - first] + lane;
            const unsigned in_doubt = from_lane(doubts, (col - first) * 4 + lane % 8 / 2) >> (lane / 8 * 2 + lane % 2);
            unsigned rejected = 0;
#pragma unroll
            for (int i = 0; i < LANE_ROWS; i++) {
                const bool counts = lane + i * WARP < rows() && (in_doubt >> i * WARP / 4 & 1);
                rejected |= unsigned(counts && !is_accepted(sums[i * WARP], of_rows[i], of_col, int(p.a.cols))) << i;
                sums[i * WARP] = times_power_of_two(sums[i * WARP], of_rows[i].scale.exponent + of_col.scale.exponent);
            }
            if (const int count = warp_sum(__popc(rejected)); count > 0 && (repairs_left -= count) < 0) {
                undone |= 1u << col;
                continue;
            }
            while (const unsigned lanes = __ballot_sync(ALL_LANES, rejected != 0)) {
                const int owner = __ffs(lanes) - 1, i = __ffs(from_lane(rejected, owner)) - 1;
                const T sum = recomputed(owner + i * WARP, col);
                if (lane == owner) {
                    sums[i * WARP] = sum;
                    rejected &= rejected - 1;
                }
            }
        }
        return undone;
    }

    struct Outcome {
        bool is_moderate, is_clear;
        int repairs_left;
        unsigned undone;
        uint64_t doubts;
    };

    template <int INDEX>
    __device__ __forceinline__ void finish_buffer(const T (&sums)[ROWS / 4], const Entries &old,
                                                  EpilogueBuffer<T> &buffer, Outcome &outcome) const
    {
        constexpr int FIRST = INDEX * EpilogueBuffer<T>::COLS;
        struct alignas(2 * sizeof(T)) Pair {
            T first, second;
        };
        __syncwarp();
#pragma unroll
        for (int i = 0; i < ROWS / 4; i += 2)
            reinterpret_cast<Pair &>(buffer.sums[lane / 4][i * 4 + lane % 4 * 2]) = {sums[i], sums[i + 1]};
        __syncwarp();
        const bool passes = outcome.is_moderate && (outcome.is_clear || are_surely_safe(buffer, FIRST));
        if (!passes)
            outcome.undone |= examine(buffer, FIRST, unsigned(outcome.doubts >> 32 * INDEX), outcome.repairs_left);
        const auto factor = [=](LineScale scale) {
            return __int_as_float((127 + (passes ? scale.exponent : 0)) << 23);
        };
        float col_factor = 0;
        each_entry(INDEX, inside_columns() & ~outcome.undone, [&](int i, int j, T *entry, bool inside) {
            if (i == 0)
                col_factor = from_lane(factor(col_scale), FIRST + j);
            const T sum = buffer.sums[j][lane + i * WARP] * factor(row_scales[i]) * col_factor;
            const T result = p.combination(sum, old[j][i]);
            if (inside)
                *entry = result;
        });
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

    // A bit for each of the lane's sums that is too small to be safe from the band's worst lines. A sum over part of
    // the depth is a lower bound on |a| . |b| too, and seldom cancels where the whole one does.
    __device__ uint64_t doubts_about(const Sums &sums) const
    {
        if (p.is_folded || is_clear())
            return ~uint64_t(0);
        // As unsigned numbers, NaN is above all the rest.
        const auto bound = [](LineScale scale) {
            return scale.min_safe_sum() < 0 ? 0u : unsigned(scale.safe_bits) << 16;
        };
        unsigned of_rows = 0, words[2] = {};
#pragma unroll
        for (const LineScale &scale : row_scales)
            of_rows = max(of_rows, bound(scale));
        const float least = __uint_as_float(warp_max(of_rows)) + __uint_as_float(warp_max(bound(col_scale)));
#pragma unroll
        for (int e = 0; e < BUFFERS * ROWS / 4; e++)
            words[e / 32] |=
                __uint_as_float(size_bits(sums[e / (ROWS / 4)][e % (ROWS / 4)])) >= least ? 0 : 1u << e % 32;
        return words[0] | uint64_t(words[1]) << 32;
    }

    // `doubts` are those about the sums at any earlier depth.
    __device__ void finish(const Sums &sums, EpilogueBuffer<T> &buffer, uint64_t doubts = ~uint64_t(0)) const
    {
        Entries later_old;
        if constexpr (BUFFERS > 1)
            read_old(1, later_old);
        const bool moderate = has_moderate_scales(), clear = is_clear();
        // Repairs are counted across columns, so a folded batch can have none.
        Outcome outcome{moderate, clear, p.is_folded ? 0 : MAX_REPAIRS, 0, doubts};
        finish_buffer<0>(sums[0], first_old, buffer, outcome);
        if constexpr (BUFFERS > 1)
            finish_buffer<1>(sums[1], later_old, buffer, outcome);
        leave_undone(p, place, band, outcome.undone);
    }

    // Each band says which of its columns it has left, if only that there are none.
    __device__ static void leave_undone(const SplitProblem<T> &p, TilePlace place, int band, unsigned columns)
    {
        using Bits = std::conditional_t<COLS == 8, uint8_t, uint16_t>;
        if (threadIdx.x % WARP == 0)
            reinterpret_cast<Bits *>(undone_at(p.undone, place.member, place.down, place.across))[band] = Bits(columns);
    }
};
