// The fused kernels for small matrices, which read memory once: QR, least squares, and the leaves of a tall matrix's
// tree. Entries go straight between global memory and registers, since a subwarp's accesses share their cache lines.
#pragma once

#include "cuda/qr/small_solve.cuh"

namespace qr {
namespace {

template <class T> struct SmallJob {
    Matrix<T> a, b, out, tau;
    Matrix<Real<T>> norms;
    Matrix<int32_t> states;
    int64_t leaves; // of each member, or 0 unless they are the goal
    rank_rule rule;
    verdict_sink sink;
};

// The compiler doesn't see when this is always 0, and would keep it in registers that the largest shapes need.
template <class S> __device__ inline unsigned member_in_block()
{
    return S::MEMBERS == 1 ? 0 : threadIdx.x / S::THREADS;
}

template <class S> __device__ inline int64_t item_of_thread()
{
    return int64_t(blockIdx.x) * S::MEMBERS + member_in_block<S>();
}

// Loads the rows of [A B] from `first` on. What lies outside them loads as zeros.
template <class S, class T>
__device__ inline void load_columns(SmallColumns<S> &own, const SmallJob<T> &job, int64_t member, int64_t first)
{
#pragma unroll
    for (int slot = 0; slot < S::SLOTS; slot++) {
        const bool in_b = S::SLOTS == SOLVE_SLOTS && own.col(slot) >= job.a.cols;
        const Matrix<T> &from = in_b ? job.b : job.a;
        const int col = own.col(slot) - (in_b ? int(job.a.cols) : 0);
        const int rows = col < from.cols ? int(smaller(from.rows - first, S::HEIGHT)) : 0;
        const T *entry = &from.member(member)(first + own.lane, col);
#pragma unroll
        for (int r = 0; r < S::ROWS; r++, entry += S::LANES * from.row_stride)
            own.x[slot][r] = own.row(r) < rows ? *entry : T{};
#pragma unroll
        for (int r = 0; r < S::ROWS; r++)
            own.x[slot][r] = conjugate_if(from.conjugated, own.x[slot][r]);
    }
}

// A thread past the end of the batch repeats the last member, and writes nothing.
template <class S>
__global__ void __launch_bounds__(S::BLOCK, S::RESIDENT_BLOCKS)
    factor_small(const __grid_constant__ SmallJob<typename S::T> job)
{
    using T = typename S::T;
    __shared__ typename SmallColumns<S>::Published published[S::MEMBERS][2];
    __shared__ int32_t findings[S::MEMBERS];
    const int64_t member = smaller(item_of_thread<S>(), job.a.count - 1);
    const bool exists = member == item_of_thread<S>();
    int32_t &finding = findings[member_in_block<S>()];
    SmallColumns<S> own;
    if (own.thread == 0)
        finding = FOUND_NOTHING;
    await_previous_kernel();
    load_columns(own, job, member, exists ? 0 : job.a.rows);
    own.factor(published[member_in_block<S>()], int(job.tau.rows), [&](int j, T tau) {
        if (exists)
            job.tau.member(member)(j) = tau;
    });

    batched::FiniteWatch<T> watch;
#pragma unroll
    for (int slot = 0; slot < S::SLOTS; slot++) {
        const int rows = exists && own.col(slot) < job.a.cols ? int(job.a.rows) : 0;
        T *entry = &job.out.member(member)(own.lane, own.col(slot));
#pragma unroll
        for (int r = 0; r < S::ROWS; r++, entry += S::LANES * job.out.row_stride) {
            watch.see(own.x[slot][r]);
            if (own.row(r) < rows)
                *entry = own.x[slot][r];
        }
    }
    watch.report(finding, FOUND_NOT_FINITE);
    own.sync();
    if (own.thread == 0 && exists && job.sink.first)
        deliver_report(job.sink, member, report_of(finding));
}

template <class S, class T>
__device__ inline void store_triangle(const SmallColumns<S> &own, const Matrix<T> &stack, int64_t first)
{
#pragma unroll
    for (int slot = 0; slot < S::SLOTS; slot++)
#pragma unroll
        for (int r = 0; r < S::ROWS && r * S::LANES < S::WIDTH; r++)
            if (own.row(r) < stack.cols && own.col(slot) < stack.cols)
                stack(first + own.row(r), own.col(slot)) = own.row(r) <= own.col(slot) ? own.x[slot][r] : T{};
}

// Leaves and solutions share a kernel to save compiling time. Only solutions are given dynamic shared memory.
template <class S>
__global__ void __launch_bounds__(S::BLOCK, S::RESIDENT_BLOCKS)
    reduce_small(const __grid_constant__ SmallJob<typename S::T> job)
{
    using T = typename S::T;
    __shared__ typename SmallColumns<S>::Published published[S::MEMBERS][2];
    const int64_t each = larger(job.leaves, 1), item = smaller(item_of_thread<S>(), job.a.count * each - 1);
    const int64_t member = job.leaves ? item / each : item, leaf = item - member * each;
    const bool exists = item == item_of_thread<S>();
    const int n = int(job.a.cols), cols = n + int(job.b.cols);
    SmallColumns<S> own;
    await_previous_kernel();
    load_columns(own, job, member, leaf * S::HEIGHT);
    own.factor(published[member_in_block<S>()], job.leaves ? cols : n, [](int, T) {});
    if (job.leaves) {
        if (exists)
            store_triangle(own, job.out.member(member), leaf * cols);
        return;
    }

    auto &shared = dynamic_shared<typename SmallSolve<S>::SharedStorage>()[member_in_block<S>()];
    const rank_state state = SmallSolve<S>(shared, own, n, cols, job.rule.scales_columns)
                                 .solve(job.out.member(member), job.norms.data ? job.norms.member(member) : job.norms,
                                        job.rule.clear, exists);
    if (own.thread != 0 || !exists)
        return;
    if (job.states.data)
        *reinterpret_cast<rank_state *>(job.states.member(member).data) = state;
    else
        deliver_report(job.sink, member, rank_report(&state, n));
}

} // namespace

template <class T>
cudaError_t launch_small_as(const launch_target *target, const small_qr_request &request, int64_t leaf_rows)
{
    const view a = request.a;
    const SmallJob<T> job{Matrix<T>(a),
                          Matrix<T>(request.b),
                          Matrix<T>(request.out),
                          Matrix<T>(request.tau),
                          Matrix<Real<T>>(request.norms),
                          Matrix<int32_t>(request.states),
                          leaf_rows ? divide_up(a.rows, leaf_rows) : 0,
                          request.rule,
                          request.sink};
    cudaError_t error = cudaErrorNotSupported;
    if (request.goal == SMALL_QR_FACTORS) {
        for_first_shape(shapes_for<T, FACTOR_SLOTS>(), a.rows, a.cols, [&](auto shape) {
            using S = decltype(shape);
            error = launch<factor_small<S>>(target, {divide_up(a.count, S::MEMBERS), S::BLOCK}, job);
        });
        return error;
    }
    // A solve has room for R in four slots of the five.
    const int64_t cols = larger(a.cols + request.b.cols, leaf_rows ? 0 : divide_up(a.cols * SOLVE_SLOTS, FACTOR_SLOTS));
    for_first_shape(shapes_for<T, SOLVE_SLOTS>(), leaf_rows ? leaf_rows : a.rows, cols, [&](auto shape) {
        using S = decltype(shape);
        const size_t bytes = leaf_rows ? 0 : S::MEMBERS * sizeof(typename SmallSolve<S>::SharedStorage);
        if (bytes + S::MEMBERS * 2 * sizeof(typename SmallColumns<S>::Published) + 1024 <=
            size_t(target->limits.block_shared))
            error = launch<reduce_small<S>>(
                target, {divide_up(a.count * larger(job.leaves, 1), S::MEMBERS), S::BLOCK, bytes}, job);
    });
    return error;
}

} // namespace qr
