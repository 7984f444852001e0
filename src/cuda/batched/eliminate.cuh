// Elimination with partial pivoting, in registers.
//
// One warp eliminates a panel, and ends up with the weights by which the panel's pivot rows are added to every row. The
// pivot rows then pass through shared memory together, and each entry read from there serves all the rows of a lane.
// After a panel the columns move up in their registers, so the loop needs no unrolling.
#pragma once

#include "cuda/batched/findings.cuh"
#include "cuda/batched/panel.cuh"

namespace batched {

template <class S, Method METHOD> struct Elimination {
    using T = typename S::T;
    static constexpr int ROWS = S::ROWS, PANEL = S::PANEL, CHUNKS = S::CHUNKS, PACKS = Chunk<S>::PACKS;

    const ThreadCoords<S> &coords;
    SharedStorage<S> &shared;
    const int rows, steps;
    Chunk<S> a[CHUNKS];
    int position[ROWS]; // where each row is after the swaps

    // Takes the matrices out of the tile, which is free again afterwards.
    __device__ Elimination(const ThreadCoords<S> &coords, SharedStorage<S> &shared, int rows, int cols, bool conjugated)
        : coords(coords), shared(shared), rows(rows), steps(min(rows, cols))
    {
        for_entries([&](T &entry, int r, int col) {
            entry = conjugate_if(conjugated, shared.tile(coords.subwarp, coords.row(r), col));
        });
        shared.findings[coords.subwarp] = FOUND_NOTHING;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            position[r] = coords.row(r) < rows ? coords.row(r) : -1;
        coords.sync();
        int rotations;
        if constexpr (S::WARPS > 1)
            rotations = run_in_turns();
        else
            rotations = run_alone();
#pragma unroll 1
        for (; rotations < CHUNKS; rotations++)
            rotate();
        conclude();
        coords.sync();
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
                    action(a[c][r][j], r, (c * S::WARPS + coords.warp) * PANEL + j);
    }

    __device__ void write_factors()
    {
        for_entries([&](T entry, int r, int col) { shared.tile(coords.subwarp, position[r], col) = entry; });
    }

  private:
    static constexpr int PACK_STRIDE = Exchange<S>::PADDED_PANEL * Exchange<S>::SUBWARPS;
    using Row = typename Chunk<S>::Row;
    using PanelTriangle = Row[PANEL]; // below its diagonal, the weights of a panel's pivot rows

    __device__ void eliminate_panel(Chunk<S> &weights, int panel)
    {
        Panel<S, METHOD>{coords, shared, position, weights}.eliminate(a[0], panel * PANEL, steps);
    }

    // Turns the pivot rows in shared memory into rows of U, by substitution with the panel's triangle, a column a
    // lane. Folding that triangle into the weights would be quicker, but then the other rows would be eliminated with
    // other roundings than the stored U has. The lanes that hold the pivot rows repeat these steps bit for bit.
    template <int FROM> __device__ void finish_pivot_rows(const PanelTriangle &triangle, int end)
    {
        constexpr int PACK = Pack<T>::SIZE, ROW_STRIDE = Exchange<S>::SUBWARPS * PACK;
        T *const rows = shared.exchange.pivot_rows[coords.warp][0][0][0][coords.subwarp].entries;
#pragma unroll
        for (int first = FROM * PANEL; first < CHUNKS * PANEL; first += S::LANES) {
            const unsigned col = first + coords.lane;
            if (int(col) >= end * PANEL)
                break;
            T *const column = rows + col / PACK * Exchange<S>::PADDED_PANEL * ROW_STRIDE + col % PACK;
            T u[PANEL];
#pragma unroll
            for (int k = 0; k < PANEL; k++)
                u[k] = column[k * ROW_STRIDE];
#pragma unroll
            for (int k = 1; k < PANEL; k++) {
#pragma unroll
                for (int above = 0; above < k; above++)
                    u[k] = multiply_add(triangle[k][above], u[above], u[k]);
                column[k * ROW_STRIDE] = u[k];
            }
        }
        __syncwarp();
    }

    // Puts the panel's pivot rows, in the chunks from FROM to `end`, into shared memory.
    template <int FROM> __device__ void share_pivot_rows(int panel, int end)
    {
        auto &pivot_rows = shared.exchange.pivot_rows[coords.warp];
        if ((panel + 1) * PANEL > steps) { // a short panel has fewer pivot rows than are read
            constexpr int COUNT = sizeof pivot_rows / sizeof(Pack<T>);
#pragma unroll
            for (int i = 0; i < COUNT; i += WARP)
                reinterpret_cast<Pack<T> *>(pivot_rows)[min(i + coords.thread % WARP, COUNT - 1)] = {};
            __syncwarp();
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const unsigned k = position[r] - panel * PANEL;
            if (k < PANEL) {
                Pack<T> *slot = &pivot_rows[0][0][k][coords.subwarp];
#pragma unroll
                for (int c = FROM; c < CHUNKS; c++)
                    if (c < end)
                        a[c][r].store(slot + c * PACKS * PACK_STRIDE, PACK_STRIDE);
            }
        }
        __syncwarp();
    }

    // Adds a panel's pivot rows, by their weights, to the chunks from FROM to `end`. The next panel waits for the chunk
    // that LOOKS_AHEAD, so there every lane finishes the pivot rows itself, which saves a trip through shared memory.
    template <int FROM, bool LOOKS_AHEAD = false> __device__ void update(const Chunk<S> &weights, int panel, int end)
    {
        constexpr bool IS_LU = METHOD == Method::LU;
        if (IS_LU && end <= FROM)
            return;
        __syncwarp();
        PanelTriangle triangle;
#pragma unroll
        for (int k = 1; k < PANEL && IS_LU; k++)
            triangle[k].load(shared.exchange.panel_row(panel * PANEL + k, coords.subwarp),
                             Exchange<S>::PANEL_ROW_STRIDE);
        share_pivot_rows<FROM>(panel, end);
        if constexpr (IS_LU && !LOOKS_AHEAD)
            finish_pivot_rows<FROM>(triangle, end);
#pragma unroll
        for (int c = FROM; c < CHUNKS; c++) {
            if (c >= end)
                continue;
            Row pivot_rows[PANEL];
#pragma unroll
            for (int k = 0; k < PANEL; k++) {
                pivot_rows[k].load(&shared.exchange.pivot_rows[coords.warp][c][0][k][coords.subwarp], PACK_STRIDE);
#pragma unroll
                for (int above = 0; above < k && IS_LU && LOOKS_AHEAD; above++)
                    pivot_rows[k].add_multiple(triangle[k][above], pivot_rows[above]);
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    a[c][r].add_multiple(weights[r][k], pivot_rows[k]);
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

    // Eliminates in a group of one warp. Like run_in_turns, it returns how often it has rotated the chunks.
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
            shared.exchange.positions[place][r][lane] = position[r];
            weights[r].store(&shared.exchange.weights[place][r][0][lane], WARP);
        }
    }

    template <bool LOOKS_AHEAD = false> __device__ void catch_up(unsigned panel, int end)
    {
        const unsigned place = panel % Exchange<S>::PANELS_KEPT, lane = threadIdx.x % WARP;
        Chunk<S> weights;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            position[r] = shared.exchange.positions[place][r][lane];
            weights[r].load(&shared.exchange.weights[place][r][0][lane], WARP);
        }
        update<0, LOOKS_AHEAD>(weights, panel, end);
    }

    // Each warp in turn has the panel. It looks ahead: it updates just that chunk, eliminates it while the other warps
    // are updating, and makes up for the rest during the next warp's turn.
    __device__ int run_in_turns()
    {
        const int panels = (steps + PANEL - 1) / PANEL;
        int rotations = 0;
#pragma unroll 1
        for (int panel = 0; panel < panels; panel++) {
            const int own_panel = rotations * S::WARPS + coords.warp;
            const bool owner = panel == own_panel, next = panel + 1 == own_panel && own_panel < panels;
            if (owner) {
                if (panel > 0)
                    catch_up<true>(panel - 1, 1);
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
            const unsigned row = coords.row(r);
            position[r] = coords.row(r) < rows ? position[r] : row;
            if (coords.warp > 0)
                continue;
            shared.order[position[r]][coords.subwarp] = uint8_t(row);
            T pivot = shared.diagonal[row][coords.subwarp];
            if constexpr (S::LANES > 1)
                pivot = shared.exchange.panel_rows[row % PANEL / Pack<T>::SIZE][row][coords.subwarp]
                            .entries[row % Pack<T>::SIZE];
            pivot = coords.row(r) < steps ? pivot : from_real<T>(1);
            shared.diagonal[row][coords.subwarp] = pivot;
            inspect_pivot(shared.findings[coords.subwarp], pivot, row);
        }
    }
};

} // namespace batched
