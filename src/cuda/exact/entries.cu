// The passes that visit each entry once: Hadamard's bound, and residues. Memory bounds their speed.
#include "cuda/elementwise/sweep.cuh"
#include "cuda/exact/launchers.h"

namespace {

constexpr int BOUND_THREADS = 64, ENTRIES = 8;

// A thread takes a line. Sums of integers are the same in any order.
__global__ void __launch_bounds__(BOUND_THREADS) bound_lines(const __grid_constant__ view a, hadamard_bound *bounds)
{
    const int64_t thread = int64_t(blockIdx.x) * BOUND_THREADS + threadIdx.x;
    const int64_t member = thread / (2 * a.rows), line = thread - member * 2 * a.rows;
    await_previous_kernel();
    if (member >= a.count)
        return;
    using Word = unsigned long long;
    const hadamard_bound share = bound_of_line(&a, member, line);
    atomicAdd((Word *)&bounds[member].by_lines[line >= a.rows], Word(share.by_lines[0] + share.by_lines[1]));
    if (share.first_bad)
        atomicMax((Word *)&bounds[member].first_bad, Word(share.first_bad));
}

// Both views have been transposed, so that lanes run along rows. In place, `in` is a matrix for each problem.
template <class In, bool IN_PLACE>
__global__ void __launch_bounds__(SWEEP_THREADS)
    take_residues(Sweep<ENTRIES> sweep, Matrix<double> out, Matrix<In> in, modular_group group)
{
    const Place at = sweep.place();
    await_previous_kernel();
    if (!at.inside)
        return;
    const prime_modulus m = modulus_at(group, at.member);
    out = out.member(at.member), in = in.member(IN_PLACE ? at.member : member_at(group, at.member));
    In entries[ENTRIES];
#pragma unroll
    for (int i = 0; i < ENTRIES; i++)
        entries[i] = at.row(i) < out.rows ? in(at.row(i), at.col) : 0;
#pragma unroll
    for (int i = 0; i < ENTRIES; i++)
        if (at.row(i) < out.rows)
            out(at.row(i), at.col) = IN_PLACE ? reduced(int64_t(entries[i]), m) : residue_of(int64_t(entries[i]), m);
}

template <class In, bool IN_PLACE>
cudaError_t launch_residues(const launch_target *target, view out, view in, modular_group group)
{
    // Narrow rows get fewer lanes, so that each thread still has several entries in flight.
    Sweep<ENTRIES> sweep(out.cols, out.rows, out.count);
    while (sweep.lane_bits > 3 && out.cols <= ENTRIES << (sweep.lane_bits - 1))
        sweep.lane_bits--;
    return launch<take_residues<In, IN_PLACE>>(target, sweep.grid(), sweep, Matrix<double>(transposed(out)),
                                               Matrix<In>(transposed(in)), group);
}

} // namespace

extern "C" cudaError_t launch_hadamard_bounds(const launch_target *target, view a, view bounds)
{
    return launch<bound_lines>(target, {divide_up(2 * a.rows * a.count, BOUND_THREADS), BOUND_THREADS}, a,
                               static_cast<hadamard_bound *>(bounds.data));
}

extern "C" cudaError_t launch_take_residues(const launch_target *target, view out, view a, modular_group group)
{
    switch (a.type) {
    case CROUT_I32: return launch_residues<int32_t, false>(target, out, a, group);
    case CROUT_I64: return launch_residues<int64_t, false>(target, out, a, group);
    case CROUT_F32: return launch_residues<float, false>(target, out, a, group);
    default: return launch_residues<double, false>(target, out, a, group);
    }
}

extern "C" cudaError_t launch_reduce_modulo(const launch_target *target, view a, modular_group group)
{
    return launch_residues<double, true>(target, a, a, group);
}
