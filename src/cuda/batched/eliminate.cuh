// Elimination with partial pivoting, in registers.
//
// One warp eliminates a panel, and ends up with the weights by which the panel's pivot rows are added to every row. The
// pivot rows then pass through shared memory together, and each entry read from there serves all the rows of a lane.
// After a panel the columns move up in their registers, so the loop needs no unrolling.
#pragma once

#include "cuda/batched/findings.cuh"
#include "cuda/batched/panel.cuh"

namespace small {

template <class S, Method METHOD> struct Elimination {
    using T = typename S::T;
    static constexpr int ROWS = S::ROWS, PANEL = S::PANEL, CHUNKS = S::CHUNKS, PACKS = Chunk<S>::PACKS;

    const Seat<S> &seat;
    Room<S> &room;
    const int rows, steps;
    Chunk<S> a[CHUNKS];
    int position[ROWS]; // of each row after the swaps

    // Takes the matrices out of the tile, which is free again afterwards.
    __device__ Elimination(const Seat<S> &seat, Room<S> &room, int rows, int cols, bool conjugated)
        : seat(seat), room(room), rows(rows), steps(min(rows, cols))
    {
        for_entries([&](T &entry, int r, int col) {
            entry = conjugate_if(conjugated, room.tile(seat.team, seat.row(r), col));
        });
        room.findings[seat.team] = FOUND_NOTHING;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            position[r] = seat.row(r) < rows ? seat.row(r) : -1;
        seat.sync();
        int rotations;
        if constexpr (S::WARPS > 1)
            rotations = run_in_turns();
        else
            rotations = run_alone();
#pragma unroll 1
        for (; rotations < CHUNKS; rotations++)
            rotate();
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
                    action(a[c][r][j], r, (c * S::WARPS + seat.warp) * PANEL + j);
    }

    __device__ void write_factors()
    {
        for_entries([&](T entry, int r, int col) { room.tile(seat.team, position[r], col) = entry; });
    }

  private:
    __device__ void eliminate_panel(Chunk<S> &weights, int panel)
    {
        Panel<S, METHOD>{seat, room, position, weights}.eliminate(a[0], panel * PANEL, steps);
    }

    // Adds a panel's pivot rows, by their weights, to the chunks from FROM to `end`.
    template <int FROM> __device__ void update(const Chunk<S> &weights, int panel, int end)
    {
        constexpr int STRIDE = PANEL * Exchange<S>::TEAMS;
        auto &pivot_rows = room.exchange.pivot_rows[seat.warp];
        __syncwarp();
        if ((panel + 1) * PANEL > steps) { // a short panel has fewer pivot rows than are read
            constexpr int COUNT = sizeof pivot_rows / sizeof(Pack<T>);
#pragma unroll
            for (int i = 0; i < COUNT; i += WARP)
                reinterpret_cast<Pack<T> *>(pivot_rows)[min(i + seat.thread % WARP, COUNT - 1)] = {};
            __syncwarp();
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const unsigned k = position[r] - panel * PANEL;
            if (k < PANEL) {
                Pack<T> *slot = &pivot_rows[0][0][k][seat.team];
#pragma unroll
                for (int c = FROM; c < CHUNKS; c++)
                    if (c < end)
                        a[c][r].store(slot + c * PACKS * STRIDE, STRIDE);
            }
        }
        __syncwarp();
#pragma unroll
        for (int c = FROM; c < CHUNKS; c++) {
            if (c >= end)
                continue;
#pragma unroll
            for (int k = 0; k < PANEL; k++) {
                typename Chunk<S>::Row pivot_row;
                pivot_row.load(&pivot_rows[c][0][k][seat.team], STRIDE);
#pragma unroll
                for (int r = 0; r < ROWS; r++)
#pragma unroll
                    for (int j = 0; j < PANEL; j++)
                        a[c][r][j] = multiply_add(weights[r][k], pivot_row[j], a[c][r][j]);
            }
        }
    }

    __device__ void rotate()
    {
        const Chunk<S> first = a[0];
#pragma unroll
        for (int c = 1; c < CHUNKS; c++)
            a[c - 1] = a[c];
        a[CHUNKS - 1] = first;
    }

    __device__ void take_panel(int panel)
    {
        Chunk<S> weights;
        eliminate_panel(weights, panel);
        if constexpr (CHUNKS > 1)
            update<1>(weights, panel, METHOD == Method::LU ? CHUNKS - panel : CHUNKS);
    }

    // These two return how often they have rotated.
    __device__ int run_alone()
    {
        int panel = 0;
#pragma unroll 1
        do {
            take_panel(panel);
            rotate();
        } while (++panel < CHUNKS && panel * PANEL < steps);
        return panel;
    }

    __device__ void publish(const Chunk<S> &weights, unsigned panel)
    {
        const unsigned place = panel % Exchange<S>::PANELS_KEPT, lane = threadIdx.x % WARP;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            room.exchange.positions[place][r][lane] = position[r];
            weights[r].store(&room.exchange.weights[place][r][0][lane], WARP);
        }
    }

    __device__ void catch_up(unsigned panel, int end)
    {
        const unsigned place = panel % Exchange<S>::PANELS_KEPT, lane = threadIdx.x % WARP;
        Chunk<S> weights;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            position[r] = room.exchange.positions[place][r][lane];
            weights[r].load(&room.exchange.weights[place][r][0][lane], WARP);
        }
        update<0>(weights, panel, end);
    }

    // Each warp in turn has the panel. It looks ahead: it updates just that chunk, eliminates it while the other warps
    // are updating, and makes up for the rest during the next warp's turn.
    __device__ int run_in_turns()
    {
        const int panels = (steps + PANEL - 1) / PANEL;
        int rotations = 0;
#pragma unroll 1
        for (int panel = 0; panel < panels; panel++) {
            const int own_panel = rotations * S::WARPS + seat.warp;
            const bool owner = panel == own_panel, next = panel + 1 == own_panel && own_panel < panels;
            if (owner) {
                if (panel > 0)
                    catch_up(panel - 1, 1);
                Chunk<S> weights;
                eliminate_panel(weights, panel);
                publish(weights, panel);
            }
            __syncthreads();
            if (owner)
                rotate(), rotations++;
            const int end = CHUNKS - (METHOD == Method::LU ? rotations : owner);
#pragma unroll 1
            for (int pending = max(panel - owner, 0); pending <= panel - next; pending++)
                catch_up(pending, end);
        }
        return rotations;
    }

    // Any NaN or Inf in a square matrix reaches the diagonal, because no update is skipped for a weight of zero.
    __device__ void conclude()
    {
        __syncwarp();
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const unsigned row = seat.row(r);
            position[r] = seat.row(r) < rows ? position[r] : row;
            if (seat.warp > 0)
                continue;
            room.order[position[r]][seat.team] = uint8_t(row);
            T pivot = room.diagonal[row][seat.team];
            if constexpr (S::LANES > 1)
                pivot =
                    room.exchange.panel_rows[row % PANEL / Pack<T>::SIZE][row][seat.team].entries[row % Pack<T>::SIZE];
            pivot = seat.row(r) < steps ? pivot : from_real<T>(1);
            room.diagonal[row][seat.team] = pivot;
            inspect_pivot(room.findings[seat.team], pivot, row);
        }
    }
};

} // namespace small
