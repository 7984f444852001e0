// Householder QR of a panel that lies in the registers of one block, a cluster or a cooperative grid. It is fast
// because:
//  - A column takes one exchange. Its products with all the columns give its norm, the updates of the later ones and,
//    with the earlier ones, what T is made of.
//  - Every block keeps its own copy of the top square, so the diagonal's row needs no trip.
//  - The Householder vectors are divided only at the end.
// Each column is first scaled by a power of two, which keeps those products in range. A panel too tall for the
// registers stays in V's memory, and passes through them twice a column.
#pragma once

#include "cuda/qr/panel_rows.cuh"

namespace qr {

template <class T> struct PanelJob {
    Matrix<T> panel, tau, v, t;
    int width, blocks;
    uint64_t *mailbox;
};

template <class T, int ROWS, class Exchange, bool RESIDENT> class Panel {
    using R = Real<T>;
    // So many factors of 1 / SAFE_NORM lift any subnormal number.
    static constexpr int MAX_LIFTS = 4;

  public:
    struct SharedStorage {
        typename Exchange::SharedStorage exchange;
        T diagonal_rows[2][WARP];
        T inner[QR_PANEL_WIDTH][QR_PANEL_WIDTH + 1]; // V^H V
        T tau[QR_PANEL_WIDTH];
    };

  private:
    SharedStorage &shared;
    const PanelCoords at;
    const int blocks, rank, cols;
    const Matrix<T> a, v;
    Exchange exchange;
    unsigned round = 0;
    PanelRows<T, ROWS> rows;
    T top[SLOTS]; // row at.group of the top square
    // These belong to at.own_col().
    R own_scale;
    T own_factor{};

    // Runs a step on each of the block's parts of the panel.
    template <class Step> __device__ void each_part(Step step)
    {
        const int64_t height = at.groups * ROWS;
        if constexpr (RESIDENT)
            step(cols + rank * height);
        else
#pragma unroll 1
            for (int64_t first = cols + rank * height; first < a.rows; first += blocks * height)
                step(first);
    }

    template <bool CHANGES, class Step> __device__ void with_rows(Step step)
    {
        each_part([&](int64_t first) {
            if constexpr (!RESIDENT)
                rows.load(at, v, first);
            step();
            if constexpr (!RESIDENT && CHANGES)
                rows.store(at, v, first);
        });
    }

    __device__ void load_scaled()
    {
        R largest[SLOTS];
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++) {
            top[slot] = at.group < cols && at.col(slot) < cols ? a(at.group, at.col(slot)) : T{};
            largest[slot] = larger_part(top[slot]);
        }
        each_part([&](int64_t first) {
            rows.load(at, a, first);
#pragma unroll
            for (int e = 0; e < SLOTS * ROWS; e++)
                largest[e / ROWS] = fmax(largest[e / ROWS], larger_part(rows.x[e / ROWS][e % ROWS]));
        });
        const T own = from_real<T>(at.reduce(largest, Largest{}));
        own_scale = normalising_scale(real_part(exchange.all(round++, own, Largest{})));
        R scales[SLOTS];
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++) {
            scales[slot] = from_lane(own_scale, at.lane_for(slot));
            top[slot] = top[slot] * scales[slot];
        }
        each_part([&](int64_t first) {
            if constexpr (!RESIDENT)
                rows.load(at, a, first);
#pragma unroll
            for (int slot = 0; slot < SLOTS; slot++)
                rows.scale(slot, scales[slot]);
            if constexpr (!RESIDENT)
                rows.store(at, v, first);
        });
    }

    template <int SLOT> __device__ void share_column(int source, T (&column)[ROWS]) const
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            column[r] = from_lane(rows.x[SLOT][r], source);
    }

    // Returns the product of column j's tail with that of the lane's own column.
    template <int SLOT> __device__ T multiply_tails(int j, int source, T (&column)[ROWS], T on_top)
    {
        T sums[SLOTS];
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++) {
            sums[slot] = rank == 0 && at.group > j ? conjugate(on_top) * top[slot] : T{};
            if (at.group == j)
                shared.diagonal_rows[round % 2][at.lane_for(slot)] = top[slot];
        }
        with_rows<false>([&] {
            share_column<SLOT>(source, column);
#pragma unroll
            for (int e = 0; e < SLOTS * ROWS; e++)
                sums[e % SLOTS] =
                    multiply_add(conjugate(column[e / SLOTS]), rows.x[e % SLOTS][e / SLOTS], sums[e % SLOTS]);
        });
        return exchange.all(round++, at.reduce(sums, Add{}), Add{});
    }

    // Subtracts from each later column its step times the one being eliminated.
    template <int SLOT> __device__ void update(int source, T (&column)[ROWS], T on_top, T own_step)
    {
        T steps[SLOTS];
#pragma unroll
        for (int slot = SLOT; slot < SLOTS; slot++) {
            steps[slot] = -from_lane(own_step, at.lane_for(slot));
            top[slot] = multiply_add(on_top, steps[slot], top[slot]);
        }
        with_rows<true>([&] {
            if constexpr (!RESIDENT)
                share_column<SLOT>(source, column);
#pragma unroll
            for (int e = SLOT * ROWS; e < SLOTS * ROWS; e++)
                rows.x[e / ROWS][e % ROWS] =
                    multiply_add(column[e % ROWS], steps[e / ROWS], rows.x[e / ROWS][e % ROWS]);
        });
    }

    // Eliminates the columns that lie in one slot. What is left of a column can be far smaller than it was, and then it
    // is lifted and tried again.
    template <int SLOT> __device__ void eliminate_slot()
    {
        int lifts = 0;
#pragma unroll 1
        for (int owner = 0, j = SLOT * at.across; owner < at.across && j < cols;) {
            const int source = at.lane - at.place + owner, own_col = at.own_col();
            T column[ROWS];
            const T on_top = from_lane(top[SLOT], source), product = multiply_tails<SLOT>(j, source, column, on_top);
            const T *const diagonal_row = shared.diagonal_rows[(round - 1) % 2];
            const T alpha = diagonal_row[SLOT * SLOT_LANES + owner];
            const R tail = from_lane(real_part(product), SLOT * SLOT_LANES + owner);
            if (is_too_small<T>(plus_squared(tail, alpha)) && lifts < MAX_LIFTS) {
                const R lift = at.place == owner ? 1 / SAFE_NORM<T> : 1;
                top[SLOT] = top[SLOT] * (at.group >= j ? lift : 1);
                with_rows<true>([&] { rows.scale(SLOT, lift); });
                lifts++;
                continue;
            }
            Reflector<T> h(alpha, tail);
            const T with_v =
                multiply_add(conjugate(h.factor), product, diagonal_row[at.lane_for(at.lane / SLOT_LANES)]);
            update<SLOT>(source, column,
                         at.group > j    ? on_top
                         : at.group == j ? h.gap
                                         : T{},
                         own_col > j ? conjugate(h.tau) * h.factor * with_v : T{});
#pragma unroll 1
            for (; lifts > 0; lifts--)
                h.beta *= SAFE_NORM<T>;
            if (at.group == j && at.place == owner)
                top[SLOT] = from_real<T>(h.beta), shared.tau[j] = h.tau;
            if (threadIdx.x < WARP && at.lane % SLOT_LANES < at.across)
                shared.inner[own_col][j] = conjugate(with_v * own_factor);
            own_factor = own_col == j ? h.factor : own_factor;
            owner++, j++;
        }
        if constexpr (SLOT + 1 < SLOTS)
            eliminate_slot<SLOT + 1>();
    }

    __device__ void store()
    {
        T factors[SLOTS];
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++) {
            const int col = at.col(slot);
            factors[slot] = from_lane(own_factor, at.lane_for(slot));
            const R unscale = 1 / from_lane(own_scale, at.lane_for(slot));
            if (rank == 0 && at.group < cols && col < cols) {
                const T below = top[slot] * factors[slot];
                a(at.group, col) = at.group > col ? below : top[slot] * unscale;
                v(at.group, col) = at.group > col ? below : from_real<T>(at.group == col);
            }
        }
        each_part([&](int64_t first) {
            if constexpr (!RESIDENT)
                rows.load(at, v, first);
#pragma unroll
            for (int slot = 0; slot < SLOTS; slot++)
                rows.scale(slot, factors[slot]);
#pragma unroll 1
            for (int copy = 0; copy < 2; copy++) {
                // A choice between two members' addresses would put the whole panel in local memory.
                Matrix<T> to = a;
                to.data = copy ? +v.data : +a.data;
                to.row_stride = copy ? +v.row_stride : +a.row_stride;
                to.col_stride = copy ? +v.col_stride : +a.col_stride;
                rows.store(at, to, first);
            }
        });
    }

    // T's rows don't depend on each other, so each warp takes a few, with a lane for each column.
    __device__ void store_t(const Matrix<T> &t, const Matrix<T> &tau) const
    {
        constexpr int EACH = QR_PANEL_WIDTH / PANEL_WARPS;
        const int first = threadIdx.x / WARP * EACH;
        const T own_tau = at.lane < cols ? shared.tau[at.lane] : T{};
        T sums[EACH];
#pragma unroll
        for (int i = 0; i < EACH; i++)
            sums[i] = from_real<T>(at.lane == first + i);
#pragma unroll 1
        for (int k = first; k < cols; k++) {
            const T inner = k < at.lane && at.lane < cols ? shared.inner[k][at.lane] : T{};
#pragma unroll
            for (int i = 0; i < EACH; i++)
                sums[i] = multiply_add(-from_lane(sums[i] * own_tau, k), inner, sums[i]);
        }
#pragma unroll
        for (int i = 0; i < EACH; i++)
            if (first + i < cols && at.lane < cols)
                t(first + i, at.lane) = sums[i] * own_tau;
        if (int(threadIdx.x) < cols)
            tau(at.lane) = own_tau;
    }

  public:
    __device__ Panel(SharedStorage &shared, const PanelJob<T> &job)
        : shared(shared), at(job.width), blocks(job.blocks), rank(blockIdx.x % job.blocks), cols(int(job.panel.cols)),
          a(job.panel.member(blockIdx.x / job.blocks)), v(job.v.member(blockIdx.x / job.blocks)),
          exchange(shared.exchange, blocks, rank, job.mailbox)
    {
    }

    __device__ void factor(const PanelJob<T> &job)
    {
        load_scaled();
        eliminate_slot<0>();
        store();
        __syncthreads();
        if (rank == blocks - 1)
            store_t(job.t.member(blockIdx.x / blocks), job.tau.member(blockIdx.x / blocks));
    }
};

template <class T, int ROWS, class Exchange, bool RESIDENT>
__global__ void __launch_bounds__(QR_PANEL_THREADS) factor_panel(const PanelJob<T> job)
{
    using Own = Panel<T, ROWS, Exchange, RESIDENT>;
    Own panel(*dynamic_shared<typename Own::SharedStorage>(), job);
    await_previous_kernel();
    panel.factor(job);
}

template <class T, class Exchange, int ROWS = MIN_QR_ROWS_PER_THREAD, bool RESIDENT = true>
cudaError_t launch_panel_as(const launch_target *target, qr_panel_shape shape, const PanelJob<T> &job)
{
    if constexpr (RESIDENT) {
        constexpr int PASSING_ROWS = sizeof(T) == 16 ? PASSING_QR_ROWS_IN_C128 : PASSING_QR_ROWS;
        if (!shape.resident)
            return launch_panel_as<T, Exchange, PASSING_ROWS, false>(target, shape, job);
        if constexpr (ROWS * sizeof(T) < 128)
            if (shape.rows_per_thread > ROWS)
                return launch_panel_as<T, Exchange, 2 * ROWS>(target, shape, job);
    }
    const Grid grid{job.panel.count * shape.blocks, QR_PANEL_THREADS,
                    sizeof(typename Panel<T, ROWS, Exchange, RESIDENT>::SharedStorage),
                    shape.in_grid ? 1 : shape.blocks, shape.in_grid};
    return launch<factor_panel<T, ROWS, Exchange, RESIDENT>>(target, grid, job);
}

template <template <class> class Exchange>
cudaError_t launch_panel(const launch_target *target, qr_panel_shape shape, view panel, view tau, block_reflector h,
                         void *mailbox)
{
    return for_type(panel.type, [&](auto zero) {
        using T = decltype(zero);
        return launch_panel_as<T, Exchange<T>>(target, shape,
                                               {Matrix<T>(panel), Matrix<T>(tau), Matrix<T>(h.v), Matrix<T>(h.t),
                                                shape.width, shape.blocks, static_cast<uint64_t *>(mailbox)});
    });
}

} // namespace qr
