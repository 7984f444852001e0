// The guard of the int8 product. From the lines' facts alone, a block decides for its member how many moduli to use,
// how to share their bits between A and B, and which tiles to leave to plain arithmetic.
//
// An operand's lines are good for a tile in either of two cases:
//  - They are held exactly. That covers integers, permutations and, with more moduli, any data of moderate range.
//  - Their rounding is small beside the sums. It adds at most half a unit times the other line's 1-norm. Where two
//    lines have m nonzeros in common, |a| . |b| is at least m times the geometric means of those entries. The guard
//    asks that this bound be 1 / u units times the other line's PEAK. Then the error is within (k / 2) u |a| . |b|, and
//    the sums are too long for plain arithmetic to have been exact.
#include "cuda/gemm/int8/layout.cuh"

namespace int8 {
namespace {

constexpr int THREADS = 512, MAX_GROUPS = INT8_MAX_SIDE / INT8_GUARD_SIDE, TOO_MANY = 1 << 20;

// With this many bits, the error on dense random data is no more than that of plain sums.
template <class T> constexpr int MIN_ROUNDED_BITS = DIGITS<T> *BIT + 3 * BIT / 2 - 8;

struct Guard {
    const int32_t *facts[2];
    int strips[2], depth, max_moduli;
    int8_decision *decisions;
    undone_tiles undone;
    triangle_of_c triangle;
    float native_tile_cost, modulus_cost;
    bool has_whole_fallback;
    const int32_t *skip;
    // Of the type.
    int digits, min_bits, max_bits, max_norms;
    Capacities capacities;
};

struct Needs {
    int bits[2];
};

struct SharedStorage {
    int groups[2][MAX_GROUPS][INT8_FACTS];
    int tiles_needing[MAX_MODULI + 1]; // so many moduli, if A and B get the same bits
    int wanted, feasible;
    Needs most; // of the feasible tiles
    int8_decision decision;
};

__device__ Needs needs_of(const Guard &g, const int *a, const int *b)
{
    if (a[NORM] + b[NORM] > g.max_norms)
        return {{TOO_MANY, TOO_MANY}};
    if (a[NORM] == NORM_OF_ZEROS || b[NORM] == NORM_OF_ZEROS)
        return {{0, 0}};
    const float common = float(g.depth - a[ZEROS] - b[ZEROS]);
    if (common <= 0)
        return {{a[WIDTH], b[WIDTH]}};
    // At worst, the entries that are left in common are the smallest of both lines.
    const float for_zeros = float(a[DEFICIT] + b[DEFICIT]) * (float(g.depth) / common - 1);
    const int base = (g.digits + 1) * BIT + int(fminf(for_zeros, TOO_MANY)) - int(BIT * log2f(common)) + 2;
    return {{min(a[WIDTH], max(base + a[SPREAD] + b[PEAK], g.min_bits)),
             min(b[WIDTH], max(base + b[SPREAD] + a[PEAK], g.min_bits))}};
}

// Returns 0 if no number of moduli will do.
__device__ int moduli_for(const Guard &g, int bits_of_a, int bits_of_b)
{
    for (int count = 1; count <= g.max_moduli && max(bits_of_a, bits_of_b) <= g.max_bits; count++)
        if (g.capacities.of[count] >= bits_of_a + bits_of_b)
            return count;
    return 0;
}

// Takes the cheapest of these: no moduli, an even share of any number of them, or what every feasible tile needs.
__device__ int8_decision decide(const Guard &g, const SharedStorage &shared)
{
    int8_decision best{0, {-1, -1}, shared.wanted, g.has_whole_fallback};
    float least = float(shared.wanted) * g.native_tile_cost;
    const auto consider = [&](int moduli, int accepted, Needs needs) {
        const float cost =
            float(moduli) * (float(accepted) + g.modulus_cost) + float(shared.wanted - accepted) * g.native_tile_cost;
        const int spare = (g.capacities.of[moduli] - needs.bits[0] - needs.bits[1]) / 2;
        if (moduli > 0 && accepted > 0 && cost < least) {
            least = cost;
            best = {moduli,
                    {min(needs.bits[0] + spare, g.max_bits), min(needs.bits[1] + spare, g.max_bits)},
                    shared.wanted - accepted,
                    false};
        }
    };
    for (int moduli = 1, accepted = 0; moduli <= g.max_moduli; moduli++)
        if (shared.tiles_needing[moduli] > 0)
            consider(moduli, accepted += shared.tiles_needing[moduli], {});
    consider(moduli_for(g, shared.most.bits[0], shared.most.bits[1]), shared.feasible, shared.most);
    return best;
}

__global__ void __launch_bounds__(THREADS) guard(const __grid_constant__ Guard g)
{
    constexpr int STRIPS = INT8_GUARD_SIDE / INT8_STRIP;
    SharedStorage &shared = *dynamic_shared<SharedStorage>();
    const int member = blockIdx.x, down = int(g.undone.down), across = int(g.undone.across);
    if (threadIdx.x <= MAX_MODULI)
        shared.tiles_needing[threadIdx.x] = 0;
    if (threadIdx.x == 0)
        shared.wanted = shared.feasible = 0, shared.most = {};
    await_previous_kernel();
    if (is_skipped(g.skip)) {
        if (threadIdx.x == 0)
            g.decisions[member] = {};
        return;
    }
    for (int index = threadIdx.x; index < (down + across) * INT8_FACTS; index += THREADS) {
        const int side = index >= down * INT8_FACTS, group = index / INT8_FACTS - side * down,
                  fact = index % INT8_FACTS;
        const int32_t *const facts = g.facts[side] + int64_t(member) * g.strips[side] * INT8_FACTS + fact;
        int most = NORM_OF_ZEROS;
#pragma unroll
        for (int strip = 0; strip < STRIPS; strip++)
            most = max(most, facts[min(group * STRIPS + strip, g.strips[side] - 1) * INT8_FACTS]);
        shared.groups[side][group][fact] = most;
    }
    __syncthreads();

    // Calls visit(the tile's words, whether it is wanted, what it needs).
    const auto each_tile = [&](auto visit) {
        for (int tile = threadIdx.x; tile < down * across; tile += THREADS) {
            const int row = tile / across, col = tile % across;
            visit(undone_at(g.undone, member, row, col),
                  touches(g.triangle, row * INT8_GUARD_SIDE, col * INT8_GUARD_SIDE, INT8_GUARD_SIDE, INT8_GUARD_SIDE),
                  needs_of(g, shared.groups[0][row], shared.groups[1][col]));
        }
    };
    each_tile([&](uint32_t *, bool wanted, Needs needs) {
        if (!wanted)
            return;
        const int even = max(needs.bits[0], needs.bits[1]);
        atomicAdd(&shared.wanted, 1);
        atomicAdd(&shared.tiles_needing[moduli_for(g, even, even)], 1);
        if (even <= g.max_bits && needs.bits[0] + needs.bits[1] <= g.capacities.of[g.max_moduli]) {
            atomicAdd(&shared.feasible, 1);
            atomicMax(&shared.most.bits[0], needs.bits[0]);
            atomicMax(&shared.most.bits[1], needs.bits[1]);
        }
    });
    __syncthreads();
    if (threadIdx.x == 0)
        g.decisions[member] = shared.decision = decide(g, shared);
    __syncthreads();
    each_tile([&](uint32_t *undone, bool wanted, Needs needs) {
        const int8_decision &decision = shared.decision;
        const bool accepted = needs.bits[0] <= decision.bits[0] && needs.bits[1] <= decision.bits[1];
        for (int word = 0; word < INT8_GUARD_SIDE / 32; word++)
            undone[word] = wanted && !accepted && !decision.is_all_native ? ~0u : 0;
    });
}

template <class T> constexpr int usual_moduli()
{
    int count = 1;
    while (capacity_of(IS_COMPLEX<T>, count) < 2 * MIN_ROUNDED_BITS<T>)
        count++;
    return count;
}

static_assert(usual_moduli<float>() == 7 && usual_moduli<double>() == 14 && usual_moduli<Complex<double>>() == 15);

} // namespace
} // namespace int8

using namespace int8;

extern "C" int int8_usual_moduli(int type)
{
    return for_type(type, [](auto zero) {
        constexpr int COUNT = usual_moduli<decltype(zero)>();
        return COUNT;
    });
}

extern "C" int int8_moduli_limit(int type)
{
    return for_type(type, [](auto zero) { return MODULI_LIMIT<decltype(zero)>; });
}

extern "C" cudaError_t launch_int8_guard(const launch_target *target, const int8_job *job)
{
    return for_type(job->p.c.type, [&](auto zero) {
        using T = decltype(zero);
        constexpr Capacities CAPACITIES = list_capacities<IS_COMPLEX<T>>();
        const int8_operand &a = job->operands[0], &b = job->operands[1];
        // By Cauchy and Schwarz, no sum overflows in plain arithmetic while the product of the norms doesn't.
        const Guard g{{a.facts, b.facts},
                      {int(strips_of(a.lines.rows)), int(strips_of(b.lines.rows))},
                      int(a.lines.cols),
                      job->max_moduli,
                      job->decisions,
                      job->undone,
                      job->p.triangle,
                      job->native_tile_cost,
                      job->modulus_cost,
                      job->has_whole_fallback,
                      job->p.skip,
                      DIGITS<T>,
                      MIN_ROUNDED_BITS<T>,
                      USUAL_BITS<T> + 32 * BIT,
                      (std::numeric_limits<Real<T>>::max_exponent - 1) * BIT,
                      CAPACITIES};
        return launch<guard>(target, {job->p.c.count, THREADS, sizeof(SharedStorage)}, g);
    });
}
