// The last kernel of the int8 product: rebuilds each exact sum from its residues, scales it back and updates C.
//
// dp2a adds up the weights in 16-bit limbs, two planes at a time, so only the last few operations are floating-point.
// A thread takes four entries, one from each byte of its words, and has all of its loads in flight together.
#include "cuda/gemm/int8/layout.cuh"

#include <utility>

namespace int8 {
namespace {

constexpr int THREADS = Sums::RUN_BYTES / 4, OWN = 4, GROUPS = Sums::COLS / Sums::GROUP_COLS;

template <bool COMPLEX, int COUNT> constexpr Basis<COMPLEX> BASIS = find_basis<COMPLEX>(COUNT, ALL_MODULI<COMPLEX>);

template <bool COMPLEX, int... COUNTS> constexpr Bases<COMPLEX> list_bases(std::integer_sequence<int, COUNTS...>)
{
    return {{BASIS<COMPLEX, COUNTS>...}};
}

__device__ const Bases<false> REAL_BASES =
    list_bases<false>(std::make_integer_sequence<int, MODULUS_COUNT<false> + 1>());
__device__ const Bases<true> COMPLEX_BASES =
    list_bases<true>(std::make_integer_sequence<int, MODULUS_COUNT<true> + 1>());

template <class T> struct RebuildProblem {
    Matrix<T> c; // the piece
    LinearCombination<T> combination;
    Sums sums;
    const int32_t *norms[2];
    int64_t norms_per_member[2];

    explicit RebuildProblem(const int8_job &job)
        : c(block(job.p.c, job.operands[0].first, job.operands[1].first, job.operands[0].count, job.operands[1].count)),
          combination(job.p.alpha, job.p.beta), sums(job)
    {
        for (int side = 0; side < 2; side++) {
            norms[side] = job.operands[side].norms + job.operands[side].first;
            norms_per_member[side] = strips_of(job.operands[side].lines.rows) * INT8_STRIP;
        }
    }
};

// The integer with these signed, overlapping limbs. Horner's rule on parts that don't overlap is exact whenever the
// integer can be held at all.
template <class R, int LIMBS> __device__ R to_floating(const int (&limbs)[LIMBS])
{
    using Part = std::conditional_t<sizeof(R) == 8, int64_t, int32_t>;
    using Unsigned = std::make_unsigned_t<Part>;
    constexpr int EACH = sizeof(R) == 8 ? 3 : 1, COUNT = LIMBS > 1 ? (LIMBS - 2) / EACH + 1 : 1;
    Part parts[COUNT], carry = 0;
#pragma unroll
    for (int p = 0; p < COUNT; p++) {
        Unsigned sum = carry;
#pragma unroll
        for (int limb = p * EACH; limb < (p + 1 < COUNT ? (p + 1) * EACH : LIMBS); limb++)
            sum += Unsigned(Part(limbs[limb])) << 16 * (limb - p * EACH);
        carry = Part(sum) >> 16 * EACH;
        parts[p] = Part(p + 1 < COUNT ? sum & ((Unsigned(1) << 16 * EACH) - 1) : sum);
    }
    R value = R(parts[COUNT - 1]);
#pragma unroll
    for (int p = COUNT - 2; p >= 0; p--)
        value = fma(value, R(Part(1) << 16 * EACH), R(parts[p]));
    return value;
}

// x 2^exponent with one rounding. x is whole, so the first factor is always exact.
__device__ float times_power(float x, int exponent)
{
    const int first = min(max(exponent, -126), 24), second = min(max(exponent - first, -126), 127);
    return x * __int_as_float((127 + first) << 23) * __int_as_float((127 + second) << 23);
}

__device__ double times_power(double x, int exponent)
{
    const int first = min(max(exponent, -1022), 800), second = min(max(exponent - first, -1022), 1023);
    return x * __hiloint2double((1023 + first) << 20, 0) * __hiloint2double((1023 + second) << 20, 0);
}

// The real or imaginary parts of two of a thread's four sums, whose bytes `selector` picks.
template <int LIMBS, class R, int PLANES, class Basis>
__device__ void rebuild_two(const unsigned (&words)[PLANES], unsigned selector, const Basis &basis, int part, R *values)
{
    unsigned totals[2][1 + LIMBS] = {};
#pragma unroll
    for (int pair = 0; pair < PLANES / 2; pair++) {
        const unsigned bytes = __byte_perm(words[2 * pair], words[2 * pair + 1], selector);
#pragma unroll
        for (int limb = 0; limb <= LIMBS; limb++) {
            totals[0][limb] = __dp2a_lo(basis.weights[part][pair][limb], bytes, totals[0][limb]);
            totals[1][limb] = __dp2a_hi(basis.weights[part][pair][limb], bytes, totals[1][limb]);
        }
    }
#pragma unroll
    for (int e = 0; e < 2; e++) {
        const unsigned wraps = (totals[e][0] + (1 << 15)) >> 16;
        int limbs[LIMBS];
#pragma unroll
        for (int limb = 0; limb < LIMBS; limb++)
            limbs[limb] = int(totals[e][1 + limb] - wraps * basis.whole[1 + limb]);
        values[e] = to_floating<R>(limbs);
    }
}

template <bool COMPLEX> struct SharedStorage {
    Basis<COMPLEX> basis;
    int col_exponents[Sums::GROUP_COLS];
};

// A bit for each of a group's entries in this row that lies within C and its triangle.
template <class T> __device__ unsigned wanted_columns(const RebuildProblem<T> &p, int row, int left)
{
    static_assert(Sums::GROUP_COLS == 32);
    const auto before = [](int64_t end) { return end <= 0 ? 0 : end >= 32 ? ~0u : (1u << end) - 1; };
    const triangle_of_c triangle = p.sums.triangle;
    const int64_t diagonal = p.sums.top + row + triangle.offset - p.sums.left - left;
    const unsigned in_triangle = triangle.sign > 0 ? before(diagonal + 1) : triangle.sign < 0 ? ~before(diagonal) : ~0u;
    return row < p.c.rows ? before(p.c.cols - left) & in_triangle : 0;
}

// MODULI is at least the number in use. The weights of the others are zero.
template <int MODULI, class T>
__device__ void rebuild_group(const RebuildProblem<T> &p, TilePlace place, int group, int planes, int row_exponent)
{
    constexpr int PLANES = MODULI * PARTS<T>, LIMBS = LIMBS_FOR<IS_COMPLEX<T>, MODULI>;
    const auto &shared = *dynamic_shared<SharedStorage<IS_COMPLEX<T>>>();
    const int row = place.down * Sums::ROWS + row_in_tile(),
              left = place.across * Sums::COLS + group * Sums::GROUP_COLS;
    const unsigned *const runs =
        reinterpret_cast<const unsigned *>(p.sums.of(place, 0)) + group * Sums::RUNS * THREADS + threadIdx.x;
    const Matrix<T> c = p.c.member(place.member);
    const unsigned wanted = wanted_columns(p, row, left) >> threadIdx.x % 2;
#pragma unroll 1
    for (int run = 0; run < Sums::RUNS; run++) {
        // If the compiler could see the steps, it would keep an address for each plane, and spill them.
        const unsigned *const from = runs + kept_in_register(run) * THREADS;
        unsigned words[PLANES];
#pragma unroll
        for (int plane = 0; plane < PLANES; plane++)
            words[plane] = plane < planes ? __ldcs(from + plane * (Sums::PLANE_BYTES / 4)) : 0;
        const int first = 2 * run + threadIdx.x % 2;
        T *const entries = &c(row, left + first), old[OWN];
        bool inside[OWN];
#pragma unroll
        for (int e = 0; e < OWN; e++) {
            inside[e] = wanted >> (2 * run + 8 * e) & 1;
            old[e] = inside[e] && p.combination.reads_c ? entries[8 * e * c.col_stride] : T{};
        }
        // The parts go through one copy of the code in turn, or the compiler would interleave them and spill.
        constexpr int TURNS = PARTS<T> * OWN / 2;
        Real<T> parts[TURNS][2] = {};
#pragma unroll 1
        for (int turn = 0; turn < TURNS; turn++) {
#pragma unroll
            for (int e = 0; e < 2 * (TURNS - 1); e++)
                parts[e / 2][e % 2] = parts[e / 2 + 1][e % 2];
            rebuild_two<LIMBS>(words, turn % 2 ? 0x7362 : 0x5140, shared.basis, turn / 2, parts[TURNS - 1]);
        }
#pragma unroll
        for (int e = 0; e < OWN; e++) {
            const int exponent = -row_exponent - shared.col_exponents[first + 8 * e];
            T sum = from_real<T>(times_power(parts[e / 2][e % 2], exponent));
            if constexpr (IS_COMPLEX<T>)
                sum.im = times_power(parts[2 + e / 2][e % 2], exponent);
            if (inside[e])
                entries[8 * e * c.col_stride] = p.combination(sum, old[e]);
        }
    }
}

template <class T>
__global__ void __launch_bounds__(THREADS, std::is_same_v<T, double> ? 3 : 2)
    rebuild(const __grid_constant__ RebuildProblem<T> p)
{
    using OwnBasis = Basis<IS_COMPLEX<T>>;
    auto &shared = *dynamic_shared<SharedStorage<IS_COMPLEX<T>>>();
    // Neighbouring blocks go down the same columns of C.
    const unsigned column = blockIdx.x / p.sums.down, group = column % GROUPS;
    const TilePlace place{column / GROUPS / p.sums.across, blockIdx.x % p.sums.down, column / GROUPS % p.sums.across};
    const int left = place.across * Sums::COLS + group * Sums::GROUP_COLS;
    await_previous_kernel();
    const int planes = p.sums.planes_for(place), moduli = planes / PARTS<T>;
    if (planes == 0 || left >= p.c.cols)
        return;

    const auto exponent_of = [&](int side, int line, int64_t lines) {
        return scale_exponent(p.sums.decisions[place.member].bits[side],
                              p.norms[side][place.member * p.norms_per_member[side] + smaller(line, lines - 1)]);
    };
    const void *basis = IS_COMPLEX<T> ? static_cast<const void *>(&COMPLEX_BASES.of[moduli]) : &REAL_BASES.of[moduli];
    static_assert(sizeof(OwnBasis) <= THREADS * sizeof(uint4));
    if (threadIdx.x < sizeof(OwnBasis) / sizeof(uint4))
        reinterpret_cast<uint4 *>(&shared.basis)[threadIdx.x] = static_cast<const uint4 *>(basis)[threadIdx.x];
    if (threadIdx.x < Sums::GROUP_COLS)
        shared.col_exponents[threadIdx.x] = exponent_of(1, left + threadIdx.x, p.c.cols);
    const int row_exponent = exponent_of(0, place.down * Sums::ROWS + row_in_tile(), p.c.rows);
    __syncthreads();

    // Dense data has a form of its own, with no more limbs and planes than it needs.
    constexpr int DENSE = sizeof(Real<T>) == 4 ? 8 : IS_COMPLEX<T> ? 15 : 14;
    if (moduli <= DENSE)
        rebuild_group<DENSE>(p, place, group, planes, row_exponent);
    else
        rebuild_group<MODULI_LIMIT<T>>(p, place, group, planes, row_exponent);
}

} // namespace
} // namespace int8

extern "C" cudaError_t launch_int8_rebuild(const launch_target *target, const int8_job *job)
{
    using namespace int8;
    return for_type(job->p.c.type, [&](auto zero) {
        using T = decltype(zero);
        const RebuildProblem<T> p(*job);
        const int64_t blocks = int64_t(p.sums.down) * p.sums.across * GROUPS * job->p.c.count;
        return launch<rebuild<T>>(target, {blocks, THREADS, sizeof(SharedStorage<IS_COMPLEX<T>>)}, p);
    });
}
