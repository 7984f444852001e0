// Fill, copy, conversion and sum. All are bound by memory, so the work is in making every access a full one: 16 bytes
// a thread where the layouts allow it, and a transposition in shared memory for an input that runs the other way.
#include "cuda/elementwise/launchers.h"
#include "cuda/elementwise/sweep.cuh"
#include "cuda/ptx/async_copy.cuh"

namespace {

template <class Out, class In> struct Formula {
    int inputs;
    Out alpha, beta;
    bool scales_a, scales_b, conjugates_a, conjugates_b;

    __device__ Out operator()(In a, In b) const
    {
        a = conjugate_if(conjugates_a, a);
        if constexpr (std::is_same_v<Out, In>) {
            b = conjugate_if(conjugates_b, b);
            a = scales_a ? alpha * a : a;
            return inputs == 0 ? alpha : inputs == 1 ? a : a + (scales_b ? beta * b : b);
        } else {
            return from_scalar<Out>(to_scalar(a));
        }
    }
};

template <class Out, class In>
__global__ void __launch_bounds__(SWEEP_THREADS)
    combine_entries(Sweep<4> sweep, Matrix<Out> out, Formula<Out, In> formula, Matrix<In> a, Matrix<In> b)
{
    const Place at = sweep.place();
    await_previous_kernel();
    if (!at.inside)
        return;
    out = out.member(at.member), a = a.member(at.member), b = b.member(at.member);
    In x[4] = {}, y[4] = {};
#pragma unroll
    for (int i = 0; i < 4; i++) {
        if (at.row(i) < out.rows && formula.inputs > 0)
            x[i] = a(at.row(i), at.col);
        if (at.row(i) < out.rows && formula.inputs > 1)
            y[i] = b(at.row(i), at.col);
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (at.row(i) < out.rows)
            out(at.row(i), at.col) = formula(x[i], y[i]);
}

template <class T>
__global__ void __launch_bounds__(SWEEP_THREADS)
    combine_packs(Sweep<1> sweep, Matrix<T> out, Formula<T, T> formula, Matrix<T> a, Matrix<T> b)
{
    constexpr int SIZE = Pack<T>::SIZE;
    const Place at = sweep.place();
    const int64_t row = at.first_row * SIZE;
    await_previous_kernel();
    if (!at.inside || row >= out.rows)
        return;
    const auto start = [&](Matrix<T> m) { return m.data + at.member * m.batch_stride + at.col * m.col_stride + row; };
    if (row + SIZE > out.rows) {
        for (int i = 0; row + i < out.rows; i++)
            start(out)[i] = formula(formula.inputs > 0 ? start(a)[i] : T{}, formula.inputs > 1 ? start(b)[i] : T{});
        return;
    }
    Pack<T> x = {}, y = {};
    if (formula.inputs > 0)
        x = *reinterpret_cast<const Pack<T> *>(start(a));
    if (formula.inputs > 1)
        y = *reinterpret_cast<const Pack<T> *>(start(b));
#pragma unroll
    for (int i = 0; i < SIZE; i++)
        x.entries[i] = formula(x.entries[i], y.entries[i]);
    *reinterpret_cast<Pack<T> *>(start(out)) = x;
}

template <class Out, class In>
__global__ void __launch_bounds__(Tiling::THREADS)
    combine_transposed(Tiling tiles, Matrix<Out> out, Formula<Out, In> formula, Matrix<In> a, Matrix<In> b)
{
    __shared__ In staged[2][Tiling::SIZE][Tiling::SIZE + 1];
    const int64_t top = tiles.top(), left = tiles.left();
    await_previous_kernel();
    const auto stage = [&](Matrix<In> in, int which) {
#pragma unroll
        for (int pass = 0; pass < Tiling::PASSES; pass++) {
            const int i = in.along_rows ? Tiling::slow(pass) : Tiling::fast();
            const int j = in.along_rows ? Tiling::fast() : Tiling::slow(pass);
            if (top + i < out.rows && left + j < out.cols)
                copy_async(&staged[which][j][i], &in(top + i, left + j));
        }
    };
    stage(a.member(tiles.member()), 0);
    if (formula.inputs > 1)
        stage(b.member(tiles.member()), 1);
    await_all_copies();
    __syncthreads();
    out = out.member(tiles.member());
#pragma unroll
    for (int pass = 0; pass < Tiling::PASSES; pass++) {
        const int i = Tiling::fast(), j = Tiling::slow(pass);
        if (top + i < out.rows && left + j < out.cols)
            out(top + i, left + j) = formula(staged[0][j][i], staged[formula.inputs - 1][j][i]);
    }
}

// The output and the two inputs, rearranged together so that the output's columns are as long and dense as can be.
struct Operands {
    view views[3];

    template <class Test> bool all(Test test) const { return test(views[0]) && test(views[1]) && test(views[2]); }

    template <class Change> void each(Change change)
    {
        for (view &v : views)
            v = change(v);
    }

    void join_columns()
    {
        if (all([](view v) { return v.cols == 1 || v.col_stride == v.rows * v.row_stride; }))
            each([](view v) { return v.rows *= v.cols, v.cols = 1, v.col_stride = 0, v; });
    }

    void straighten()
    {
        if (runs_along_rows(views[0]))
            each(transposed);
        if (views[0].row_stride < 0)
            each(rows_reversed);
        join_columns();
        if (views[0].cols == 1) {
            each([](view v) { return v.cols = v.count, v.col_stride = v.batch_stride, v.count = 1, v; });
            if (views[0].rows == 1)
                each(transposed);
            join_columns();
        }
    }
};

bool moves_in_packs(view v)
{
    const int64_t strides = (v.cols > 1 ? v.col_stride : 0) | (v.count > 1 ? v.batch_stride : 0);
    return v.row_stride == 1 && (uintptr_t(v.data) | uintptr_t(strides * entry_bytes(v.type))) % 16 == 0;
}

template <class Out, class In> cudaError_t combine(const launch_target *target, combination sum, Operands operands)
{
    const view out = operands.views[0], a = operands.views[1], b = operands.views[2];
    const Formula<Out, In> formula{sum.inputs,
                                   from_scalar<Out>(sum.alpha),
                                   from_scalar<Out>(sum.beta),
                                   !scalar_equals(sum.alpha, 1),
                                   !scalar_equals(sum.beta, 1),
                                   is_conjugated(a),
                                   is_conjugated(b)};
    const Matrix<Out> to(out);
    const Matrix<In> x(a), y(b);
    if constexpr (std::is_same_v<Out, In>) {
        if (operands.all(moves_in_packs)) {
            const Sweep<1> sweep(divide_up(out.rows, Pack<Out>::SIZE), out.cols, out.count);
            return launch<combine_packs<Out>>(target, sweep.grid(), sweep, to, formula, x, y);
        }
    }
    if (sum.inputs > 0 && (x.along_rows || y.along_rows) && smaller(out.rows, out.cols) >= 8) {
        const Tiling tiles(out);
        return launch<combine_transposed<Out, In>>(target, tiles.grid(out.count), tiles, to, formula, x, y);
    }
    const Sweep<4> sweep(out.rows, out.cols, out.count);
    return launch<combine_entries<Out, In>>(target, sweep.grid(), sweep, to, formula, x, y);
}

// A copy of doubles keeps every bit, so it serves CROUT_I64.
template <class Function> cudaError_t for_type_or_integer(int type, Function function)
{
    return type == CROUT_I32 ? function(int{}) : for_type(type == CROUT_I64 ? CROUT_F64 : type, function);
}

} // namespace

extern "C" cudaError_t launch_entrywise(const launch_target *target, view out, combination sum, view a, view b)
{
    Operands operands{{out, a, b}};
    operands.straighten();
    return for_type_or_integer(out.type, [&](auto to) {
        return for_type_or_integer(a.type, [&](auto from) {
            using Out = decltype(to);
            using In = decltype(from);
            constexpr bool integers = std::is_integral_v<Out> || std::is_integral_v<In>;
            if constexpr (std::is_same_v<Out, In> || (!integers && IS_COMPLEX<Out> >= IS_COMPLEX<In>))
                return combine<Out, In>(target, sum, operands);
            else
                return cudaErrorInvalidValue;
        });
    });
}
