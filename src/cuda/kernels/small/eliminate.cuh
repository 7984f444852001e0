// Elimination with partial pivoting, in registers.
//
// Rows never move: each carries the position that LAPACK's swaps would have given it. One warp eliminates a panel of a
// few columns, and ends up with the weights by which the panel's pivot rows are added to every row. The pivot rows then
// pass through shared memory together, and each entry read from there serves all the rows of a lane. After a panel the
// columns move up in their registers, so the loop needs no unrolling and one compiled size serves those below it.
#pragma once

#include "cuda/kernels/small/findings.cuh"
#include "cuda/kernels/small/tile.cuh"

namespace small {

enum class Method { LU, GAUSS_JORDAN };

// Where lanes and warps meet during elimination.
template <class S> struct Exchange {
    using T = typename S::T;
    static constexpr int PACKS = S::PANEL / Pack<T>::SIZE; // in a row of a panel
    static constexpr int TEAMS = S::MEMBERS > 2 ? S::MEMBERS + 1 : S::MEMBERS;
    static constexpr int SHARERS = S::WARPS > 1 ? WARP : 1;

    Pack<T> panel_row[S::PANEL][PACKS][S::MEMBERS];
    Pack<T> pivot_rows[S::WARPS][S::CHUNKS][PACKS][S::PANEL][TEAMS];
    Pack<T> weights[2][S::ROWS][PACKS][SHARERS];
    int positions[2][S::ROWS][SHARERS];
};

// A crew's shared memory. The tile is idle while its matrices are in registers.
template <class S> struct Room {
    union {
        Tile<S> tile;
        Exchange<S> exchange;
    };
    typename S::T diagonal[S::SIZE][S::MEMBERS];
    uint8_t swaps[S::SIZE][S::MEMBERS]; // LAPACK's pivots
    uint8_t order[S::SIZE][S::MEMBERS]; // the row that ends up at each position
    int32_t findings[S::MEMBERS];
};

// Bits that order as pivots do, with NaN on top.
template <class T> __device__ inline auto size_bits(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return magnitude_bits(pivot_size(x));
    else
        return magnitude_bits(x);
}

template <class S, Method METHOD> struct Elimination {
    using T = typename S::T;
    static constexpr int ROWS = S::ROWS, PANEL = S::PANEL, CHUNKS = S::CHUNKS;
    static constexpr int PACK = Pack<T>::SIZE, PACKS = PANEL / PACK;
    using Chunk = T[ROWS][PANEL];

    const Seat<S> &seat;
    Room<S> &room;
    const int rows, steps;
    Chunk a[CHUNKS];
    int position[ROWS]; // negative for padding, until the end

    __device__ int col(int chunk, int j) const { return (chunk * S::WARPS + seat.warp) * PANEL + j; }

    // Takes the matrices out of the tile, which is free again afterwards.
    __device__ Elimination(const Seat<S> &seat, Room<S> &room, int rows, int cols, bool conjugated)
        : seat(seat), room(room), rows(rows), steps(min(rows, cols))
    {
        for_entries(
            [&](T &entry, int r, int j) { entry = conjugate_if(conjugated, room.tile(seat.team, seat.row(r), j)); });
        if (seat.thread < S::MEMBERS)
            room.findings[seat.thread] = FOUND_NOTHING;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            position[r] = seat.row(r) < rows ? seat.row(r) : -1;
        seat.sync();
        run();
        conclude();
        seat.sync();
    }

    // Calls action(entry, which of the lane's rows, column).
    template <class Action> __device__ void for_entries(Action action)
    {
#pragma unroll
        for (int c = 0; c < CHUNKS; c++)
#pragma unroll
            for (int j = 0; j < PANEL; j++)
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    action(a[c][r][j], r, col(c, j));
    }

    __device__ void write_factors()
    {
        for_entries([&](T entry, int r, int col) { room.tile(seat.team, position[r], col) = entry; });
    }

  private:
    // The position of the first largest entry of a column, from position `step` on.
    __device__ int find_pivot(const Chunk &panel, int k, int step) const
    {
        bool in_race[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            in_race[r] = position[r] >= step;
        const auto keep_largest = [&](auto key_of) {
            unsigned best = 0;
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                best = max(best, in_race[r] ? key_of(r) : 0u);
            best = team_max<S::LANES>(best);
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                in_race[r] &= key_of(r) == best;
        };
        if constexpr (sizeof(Real<T>) == 8)
            keep_largest([&](int r) { return unsigned(size_bits(panel[r][k]) >> 32); });
        keep_largest([&](int r) { return unsigned(size_bits(panel[r][k])); });
        int first = S::SIZE;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            first = in_race[r] ? min(first, position[r]) : first;
        return team_min<S::LANES>(first);
    }

    __device__ static Pack<T> pack_of(const T (&row)[PANEL], int p)
    {
        Pack<T> pack;
#pragma unroll
        for (int e = 0; e < PACK; e++)
            pack.entries[e] = row[p * PACK + e];
        return pack;
    }

    __device__ static void unpack(T (&row)[PANEL], int p, Pack<T> pack)
    {
#pragma unroll
        for (int e = 0; e < PACK; e++)
            row[p * PACK + e] = pack.entries[e];
    }

    // Gives the whole team the row of the panel that is at position `at`.
    __device__ void share_row(T (&row)[PANEL], const Chunk &panel, int k, int at)
    {
#pragma unroll
        for (int p = 0; p < PACKS; p++) {
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                if constexpr (S::LANES == 1) {
                    if (r == 0 || position[r] == at)
                        unpack(row, p, pack_of(panel[r], p));
                } else if (position[r] == at) {
                    room.exchange.panel_row[k][p][seat.team] = pack_of(panel[r], p);
                }
            }
        }
        if constexpr (S::LANES > 1) {
            __syncwarp();
#pragma unroll
            for (int p = 0; p < PACKS; p++)
                unpack(row, p, room.exchange.panel_row[k][p][seat.team]);
        }
    }

    // Turns column k of `weights`, until now a column of the matrix, into that of its pivot row's weights.
    __device__ void eliminate_column(Chunk &weights, int k, int step)
    {
        const int at = find_pivot(weights, k, step);
        T pivot_row[PANEL];
        share_row(pivot_row, weights, k, at);
        room.diagonal[step][seat.team] = pivot_row[k];
        if constexpr (METHOD == Method::LU)
            room.swaps[step][seat.team] = uint8_t(at);
        Divisor<T> divisor = Divisor<T>::of(pivot_row[k]);
        if (pivot_row[k] == T{})
            divisor.inverse = T{};
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const bool is_pivot = position[r] == at;
            position[r] = is_pivot ? step : position[r] == step ? at : position[r];
            const bool changes = METHOD == Method::LU ? position[r] > step : !is_pivot;
            const T multiplier = changes ? divisor.divide(weights[r][k]) : T{};
            if constexpr (METHOD == Method::LU)
                a[0][r][k] = changes ? multiplier : weights[r][k];
#pragma unroll
            for (int j = 0; j < PANEL; j++)
                weights[r][j] = j == k ? -multiplier : multiply_add(-multiplier, pivot_row[j], weights[r][j]);
        }
    }

    // Leaves columns of the factors or of the inverse in the first chunk.
    __device__ void eliminate_panel(Chunk &weights, int first)
    {
        copy(weights, a[0]);
#pragma unroll
        for (int k = 0; k < PANEL; k++) {
            if (k == 0 || first + k < steps) {
                eliminate_column(weights, k, first + k);
            } else {
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    a[0][r][k] = weights[r][k], weights[r][k] = T{};
            }
        }
        if constexpr (METHOD == Method::GAUSS_JORDAN) {
#pragma unroll
            for (int r = 0; r < ROWS; r++)
#pragma unroll
                for (int k = 0; k < PANEL; k++)
                    a[0][r][k] = position[r] == first + k ? weights[r][k] + from_real<T>(1) : weights[r][k];
        }
    }

    __device__ void pass_to_other_warps(Chunk &weights, int first, bool owner)
    {
        const int side = first / PANEL & 1, lane = seat.thread % WARP;
        auto &shared_weights = room.exchange.weights[side];
        auto &shared_positions = room.exchange.positions[side];
        if (owner) {
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                shared_positions[r][lane] = position[r];
#pragma unroll
                for (int p = 0; p < PACKS; p++)
                    shared_weights[r][p][lane] = pack_of(weights[r], p);
            }
        }
        __syncthreads();
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            position[r] = shared_positions[r][lane];
#pragma unroll
            for (int p = 0; p < PACKS; p++)
                unpack(weights[r], p, shared_weights[r][p][lane]);
        }
    }

    // Adds the panel's pivot rows, by their weights, to the chunks that are wanted.
    template <class Wanted> __device__ void update(const Chunk &weights, int first, Wanted wanted)
    {
        auto &pivot_rows = room.exchange.pivot_rows[seat.warp];
        if (first + PANEL > steps) { // a short panel has fewer pivot rows than are read
            constexpr int COUNT = sizeof pivot_rows / sizeof(Pack<T>);
#pragma unroll
            for (int i = 0; i < COUNT; i += WARP)
                reinterpret_cast<Pack<T> *>(pivot_rows)[min(i + seat.thread % WARP, COUNT - 1)] = {};
        }
        __syncwarp();
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const unsigned k = position[r] - first;
            Pack<T> *slot = &pivot_rows[0][0][k % PANEL][seat.team];
#pragma unroll
            for (int p = 0; p < CHUNKS * PACKS; p++)
                if (wanted(p / PACKS) && k < PANEL)
                    slot[p * PANEL * Exchange<S>::TEAMS] = pack_of(a[p / PACKS][r], p % PACKS);
        }
        __syncwarp();
#pragma unroll
        for (int c = 0; c < CHUNKS; c++) {
            if (!wanted(c))
                continue;
#pragma unroll
            for (int k = 0; k < PANEL; k++) {
                T pivot_row[PANEL];
#pragma unroll
                for (int p = 0; p < PACKS; p++)
                    unpack(pivot_row, p, pivot_rows[c][p][k][seat.team]);
#pragma unroll
                for (int r = 0; r < ROWS; r++)
#pragma unroll
                    for (int j = 0; j < PANEL; j++)
                        a[c][r][j] = multiply_add(weights[r][k], pivot_row[j], a[c][r][j]);
            }
        }
    }

    __device__ static void copy(Chunk &to, const Chunk &from)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
#pragma unroll
            for (int j = 0; j < PANEL; j++)
                to[r][j] = from[r][j];
    }

    __device__ void rotate()
    {
        Chunk first;
        copy(first, a[0]);
#pragma unroll
        for (int c = 1; c < CHUNKS; c++)
            copy(a[c - 1], a[c]);
        copy(a[CHUNKS - 1], first);
    }

    // In a round, each warp in turn has the panel in its first chunk.
    __device__ void run()
    {
        int round = 0;
#pragma unroll 1
        do {
#pragma unroll 1
            for (int owner = 0; owner < S::WARPS; owner++) {
                const int first = (round * S::WARPS + owner) * PANEL;
                if (owner > 0 && first >= steps)
                    break;
                Chunk weights;
                if (owner == seat.warp)
                    eliminate_panel(weights, first);
                if constexpr (S::WARPS > 1)
                    pass_to_other_warps(weights, first, owner == seat.warp);
                if constexpr (S::SIZE > PANEL)
                    update(weights, first, [&](int c) {
                        if constexpr (METHOD == Method::LU)
                            return c == 0 ? seat.warp > owner : c < CHUNKS - round;
                        else
                            return c > 0 || seat.warp != owner;
                    });
            }
            rotate();
        } while (++round < CHUNKS && round * S::WARPS * PANEL < steps);
#pragma unroll 1
        for (; round < CHUNKS; round++)
            rotate();
    }

    // Any NaN or Inf in a square matrix reaches the diagonal, because no update is skipped for a weight of zero.
    __device__ void conclude()
    {
        __syncwarp();
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const int row = seat.row(r);
            position[r] = row < rows ? position[r] : row;
            if (seat.warp > 0)
                continue;
            room.order[position[r]][seat.team] = uint8_t(row);
            if (row < steps)
                inspect_pivot(room.findings[seat.team], room.diagonal[row][seat.team], row);
            else
                room.diagonal[row][seat.team] = from_real<T>(1);
        }
    }
};

} // namespace small
