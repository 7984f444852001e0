// Determinants of small matrices modulo primes, in one launch. A subwarp takes a problem, with a row in the registers
// of each lane. Rows never move, and the elimination has no division: a step multiplies every later row by its pivot,
// and one inverse at the end undoes them all.
#include "cuda/exact/launchers.h"
#include "cuda/launch.cuh"

namespace {

constexpr int THREADS = 128;

template <int LANES>
__global__ void __launch_bounds__(THREADS)
    small_residues(const __grid_constant__ view a, modular_group group, int64_t count)
{
    const int64_t own = (int64_t(blockIdx.x) * THREADS + threadIdx.x) / LANES, problem = smaller(own, count - 1);
    const int order = int(a.rows), lane = threadIdx.x % LANES, first_lane = threadIdx.x % WARP - lane;
    await_previous_kernel();
    const prime_modulus m = modulus_at(group, problem);
    const int64_t start = member_at(group, problem) * a.batch_stride + lane * a.row_stride;
    int32_t row[LANES], product = 1, excess = 1;
#pragma unroll
    for (int j = 0; j < LANES; j++)
        row[j] = lane < order && j < order ? residue_of(whole_entry(a.data, a.type, start + j * a.col_stride), m) : 0;

    // Each step shifts the rows left. A pivot's row cancels itself, so it is never chosen again.
    unsigned unused = ~0u, inversions = 0;
    for (int left = order; left > 0; left--) {
        const unsigned candidates = __ballot_sync(ALL_LANES, row[0] != 0) >> first_lane & ~0u >> (WARP - LANES);
        const int chosen = max(__ffs(candidates) - 1, 0);
        const int32_t factor = -row[0], pivot = __shfl_sync(ALL_LANES, row[0], chosen, LANES);
        inversions += __popc(unused & ((1u << chosen) - 1));
        unused &= ~(1u << chosen);
        excess = modular_product(excess, product, m);
        product = modular_product(product, pivot, m);
#pragma unroll
        for (int j = 1; j < LANES; j++) {
            if (j >= left)
                break;
            const int32_t above = __shfl_sync(ALL_LANES, row[j], chosen, LANES);
            row[j - 1] = reduced(int64_t(pivot) * row[j] + int64_t(factor) * above, m);
        }
    }
    if (lane == 0 && own < count)
        group.determinants[group.first + own] =
            modular_product(inversions % 2 ? -product : product, modular_inverse(excess, m), m);
}

template <int LANES>
cudaError_t launch_in_lanes(const launch_target *target, view a, modular_group group, int64_t count)
{
    if constexpr (LANES < MAX_FUSED_MODULAR_ORDER)
        if (a.rows > LANES)
            return launch_in_lanes<2 * LANES>(target, a, group, count);
    return launch<small_residues<LANES>>(target, {divide_up(count * LANES, THREADS), THREADS}, a, group, count);
}

} // namespace

extern "C" cudaError_t launch_small_residues(const launch_target *target, view a, modular_group group, int64_t count)
{
    return launch_in_lanes<4>(target, a, group, count);
}
