// A thread's part of a panel below its top square: a few rows of four columns, in registers.
#pragma once

#include "cuda/qr/exchange.cuh"

namespace qr {

constexpr int SLOTS = QR_COLS_PER_THREAD, SLOT_LANES = WARP / SLOTS;

// A few neighbouring lanes form a group, which holds whole rows. The columns go round its lanes, a slot at a time.
struct PanelCoords {
    int across, place, group, groups; // the lanes in a group, and this one's place there
    int lane = threadIdx.x % WARP;

    __device__ explicit PanelCoords(int width)
        : across(width / SLOTS), place(threadIdx.x & (across - 1)), group(threadIdx.x / across),
          groups(QR_PANEL_THREADS / across)
    {
    }

    __device__ int col(int slot) const { return slot * across + place; }
    // After a reduction each lane has one column's total: that of the slot that its quarter of the warp stands for.
    __device__ int own_col() const { return col(lane / SLOT_LANES); }
    __device__ int lane_for(int slot) const { return slot * SLOT_LANES + place; }

    // Halves the values at each step, so the whole warp's sums take three shuffles, or a few more in a narrow panel.
    template <class T, class Combine> __device__ T reduce(const T (&x)[SLOTS], Combine combine) const
    {
        const bool later = lane & 2 * SLOT_LANES, odd = lane & SLOT_LANES;
        const T first = combine(later ? x[2] : x[0], from_partner(later ? x[0] : x[2], 2 * SLOT_LANES));
        const T second = combine(later ? x[3] : x[1], from_partner(later ? x[1] : x[3], 2 * SLOT_LANES));
        T total = combine(odd ? second : first, from_partner(odd ? first : second, SLOT_LANES));
        if (across < SLOT_LANES) {
            total = combine(total, from_partner(total, SLOT_LANES / 2));
            if (across < SLOT_LANES / 2)
                total = combine(total, from_partner(total, SLOT_LANES / 4));
        }
        return total;
    }
};

// Rows come in runs of 16 bytes, which a column-major matrix moves in one access.
template <class T, int ROWS> struct PanelRows {
    static constexpr int RUN = Pack<T>::SIZE;
    T x[SLOTS][ROWS];

    // `first` is the block's first row in `a`. What lies outside it loads as zeros.
    __device__ void load(const PanelCoords &at, const Matrix<T> &a, int64_t first)
    {
        visit(at, a, first, [](auto &own, const auto &outside, bool exists) {
            own = {};
            if (exists)
                own = outside;
        });
    }

    __device__ void store(const PanelCoords &at, const Matrix<T> &a, int64_t first)
    {
        visit(at, a, first, [](const auto &own, auto &outside, bool exists) {
            if (exists)
                outside = own;
        });
    }

    template <class Factor> __device__ void scale(int slot, Factor factor)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            x[slot][r] = x[slot][r] * factor;
    }

  private:
    template <class Action>
    __device__ void visit(const PanelCoords &at, const Matrix<T> &a, int64_t first, Action action)
    {
        const int step = at.groups * RUN, left = int(smaller(a.rows - first, INT32_MAX)) - at.group * RUN;
        T *const top = &a(first + at.group * RUN, at.place);
        const bool in_packs = a.row_stride == 1 && (uintptr_t(&a(first)) | a.col_stride * sizeof(T)) % 16 == 0;
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++) {
            T *run = top + slot * at.across * a.col_stride;
            int inside = at.col(slot) < a.cols ? left : 0;
#pragma unroll
            for (int r = 0; r < ROWS; r += RUN, run += step * a.row_stride, inside -= step) {
                if (in_packs && inside >= RUN) {
                    Pack<T> pack;
#pragma unroll
                    for (int e = 0; e < RUN; e++)
                        pack.entries[e] = x[slot][r + e];
                    action(pack, *reinterpret_cast<Pack<T> *>(run), true);
#pragma unroll
                    for (int e = 0; e < RUN; e++)
                        x[slot][r + e] = pack.entries[e];
                } else {
#pragma unroll
                    for (int e = 0; e < RUN; e++)
                        action(x[slot][r + e], run[e * a.row_stride], e < inside);
                }
            }
        }
    }
};

} // namespace qr
