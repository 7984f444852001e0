// The end of a small least-squares solve: substitution with R in shared memory, and the estimate that
// checking/device/rank.h describes. The probe rides along as one more right-hand side.
#pragma once

#include "checking/device/refinement_rules.h"
#include "cuda/batched/findings.cuh"
#include "cuda/qr/small_columns.cuh"

namespace qr {

template <class S> class SmallSolve {
    using T = typename S::T;
    using R = Real<T>;
    using Columns = SmallColumns<S>;

  public:
    static constexpr int MAX_UNKNOWNS = S::WIDTH - S::SUBWARPS;

    struct SharedStorage {
        T columns[S::WIDTH + 1][MAX_UNKNOWNS + 1]; // R with normalised columns, the top of Q^H B, and the probe
        R scales[S::WIDTH];                        // those of R's columns, and then the norms of the residual's
        R inverses[MAX_UNKNOWNS];                  // of R's diagonal, which is real
        int32_t finding;
    };

  private:
    SharedStorage &shared;
    const int thread, n, cols;
    R least_scale = 1; // that of R's largest column
    bool weighs;

    __device__ T *probe() const { return shared.columns[cols]; }
    __device__ R weight(int i) const { return weighs ? shared.scales[i] / least_scale : 1; }

    // Here and below, an entry is left to be multiplied by its inverse wherever it is read.
    __device__ void substitute_back() const
    {
#pragma unroll 1
        for (int j = n - 1; j > 0; j--) {
#pragma unroll 1
            for (int i = thread; i < j; i += S::THREADS) {
                const T factor = -shared.columns[j][i] * shared.inverses[j];
#pragma unroll 1
                for (int col = n; col <= cols; col++)
                    shared.columns[col][i] = multiply_add(factor, shared.columns[col][j], shared.columns[col][i]);
            }
            Columns::sync();
        }
    }

    __device__ void substitute_probe_forward() const
    {
#pragma unroll 1
        for (int j = 0; j < n - 1; j++) {
#pragma unroll 1
            for (int i = j + 1 + thread; i < n; i += S::THREADS)
                probe()[i] =
                    multiply_add(-conjugate(shared.columns[i][j]), probe()[j] * shared.inverses[j], probe()[i]);
            Columns::sync();
        }
    }

    // Each subwarp works it out for itself. It overflows only far beyond any cutoff that is of use.
    template <class Factor> __device__ R probe_norm(Factor factor_of) const
    {
        R squares = 0;
#pragma unroll 1
        for (int i = thread % S::LANES; i < n; i += S::LANES)
            squares = plus_squared(squares, probe()[i] * (shared.inverses[i] * factor_of(i)));
        return sqrt(subwarp_sum<S::LANES>(squares));
    }

    __device__ R estimate_rcond() const
    {
        const R inverse_norm = 1 / probe_norm([&](int i) { return weight(i); });
        Columns::sync();
#pragma unroll 1
        for (int i = thread; i < n; i += S::THREADS)
            probe()[i] = probe()[i] * (shared.inverses[i] * weight(i) * inverse_norm * weight(i));
        Columns::sync();
        substitute_probe_forward();
        const R norm = probe_norm([](int) { return R(1); });
        return norm >= 1 ? 1 / norm : norm > 0 ? 1 : 0;
    }

    __device__ void take_column(const Columns &done, int slot) const
    {
        const int col = done.col(slot);
        R scale;
        const R norm = done.scaled_norm(slot, col < n ? 0 : n, col < n ? col + 1 : S::HEIGHT, scale);
        // The two scales bring the norm into (1/2, 1]. A subnormal column stays below that, if their product overflows.
        const R both = fmin(scale / normalising_scale(1 / norm), normalising_scale(R(0)));
        const R factor = col < n && norm > 0 ? both : 1;
#pragma unroll
        for (int r = 0; r * S::LANES < MAX_UNKNOWNS; r++) {
            if (done.row(r) < n && col < cols)
                shared.columns[col][done.row(r)] = done.x[slot][r] * factor;
            if (done.row(r) == col && col < n)
                shared.inverses[col] = 1 / (real_part(done.x[slot][r]) * factor);
        }
        if (done.lane == 0 && col < cols) {
            shared.scales[col] = col < n ? factor : norm / scale;
            if (!isfinite(col < n ? norm : norm / scale))
                atomicMin(&shared.finding, col < n ? FOUND_NOT_FINITE : FOUND_BAD_RESULT);
        }
    }

  public:
    // `cols` counts the n of A, and those of B.
    __device__ SmallSolve(SharedStorage &shared, const Columns &done, int n, int cols, bool scales_columns)
        : shared(shared), thread(done.thread), n(n), cols(cols), weighs(!scales_columns)
    {
        if (thread == 0)
            shared.finding = FOUND_NOTHING;
        Columns::sync();
#pragma unroll
        for (int slot = 0; slot < S::SLOTS; slot++)
            take_column(done, slot);
#pragma unroll 1
        for (int i = thread; i < n; i += S::THREADS)
            probe()[i] = from_real<T>(probe_entry(i));
        Columns::sync();
#pragma unroll 1
        for (int i = 0; weighs && i < n; i++)
            least_scale = i == 0 ? shared.scales[0] : fmin(least_scale, shared.scales[i]);
    }

    // Writes X and the norms if the member `exists`. The state that is returned is whole in the member's first thread.
    __device__ rank_state solve(const Matrix<T> &x, const Matrix<R> &norms, double clear_rcond, bool exists) const
    {
        const int32_t of_input = shared.finding;
        substitute_back();
        const R rcond = estimate_rcond();
        const int32_t finding = rcond > clear_rcond ? of_input : min(of_input, int32_t(FOUND_SHORT_RANK));
        batched::FiniteWatch<T> watch;
        R worst = 0;
#pragma unroll 1
        for (int col = n; col < cols; col++) {
#pragma unroll 1
            for (int i = thread; i < n && exists; i += S::THREADS) {
                const T solved = shared.columns[col][i] * shared.inverses[i] * shared.scales[i];
                watch.see(solved);
                x(i, col - n) = spoils_result(finding) ? not_a_number<T>() : solved;
            }
            worst = shared.scales[col] <= worst ? worst : shared.scales[col];
            if (thread == 0 && exists && norms.data)
                norms(0, col - n) = spoils_result(finding) ? R(NAN) : shared.scales[col];
        }
        watch.report(shared.finding, FOUND_BAD_RESULT);
        Columns::sync();
        return {rcond, worst, 0, {}, min(finding, shared.finding), n};
    }
};

} // namespace qr
