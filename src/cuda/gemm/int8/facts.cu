// The first kernel of the int8 product: reads both operands, and notes each line's norm and each strip's facts.
// It works on the entries' bits and in single precision, so slow FP64 doesn't hold it up, and nothing overflows.
#include "cuda/gemm/int8/layout.cuh"

namespace int8 {
namespace {

constexpr int THREADS = INT8_STRIP * WARP, FRACTION_BITS = 20, ZERO = INT32_MIN;

// A magnitude's exponent and fraction, as one number with FRACTION_BITS bits after the point. Since log2(1 + f) is
// from f to f + 0.087, this is a close lower bound on its logarithm. `lowest` is the exponent of its lowest set bit.
struct Magnitude {
    int log, lowest;

    template <class R> __device__ static Magnitude of(R x)
    {
        constexpr int POINT = DIGITS<R> - 1, BIAS = std::numeric_limits<R>::max_exponent - 1;
        using Bits = decltype(magnitude_bits(x));
        Bits bits = magnitude_bits(x);
        if (bits == 0)
            return {ZERO, INT32_MAX};
        int bias = BIAS;
        if (__builtin_expect(bits >> POINT == 0, false)) {
            const int places = __clzll(bits) - (63 - POINT);
            bits <<= places, bias += places;
        }
        const int log = int(bits >> (POINT - FRACTION_BITS)) - (bias << FRACTION_BITS);
        const Bits mantissa = bits | Bits(1) << POINT;
        const int trailing = (sizeof(R) == 8 ? __ffsll(mantissa) : __ffs(int(mantissa))) - 1;
        return {log, (log >> FRACTION_BITS) - POINT + trailing};
    }
};

struct Tally {
    static constexpr int MIN_EXPONENT = -1075, NEGLIGIBLE = 60;
    int largest = MIN_EXPONENT * (1 << FRACTION_BITS), lowest = INT32_MAX, nonzeros = 0;
    float squares = 0; // over the square of the power of two in `largest`
    long long logs = 0;

    __device__ int exponent() const { return largest >> FRACTION_BITS; }

    __device__ float relative(int log) const
    {
        const int least = (exponent() - NEGLIGIBLE) * (1 << FRACTION_BITS);
        return __int_as_float((max(log, least) - least + ((127 - NEGLIGIBLE) << FRACTION_BITS))
                              << (23 - FRACTION_BITS));
    }

    __device__ void raise_to(int log)
    {
        const int before = exponent();
        largest = max(largest, log);
        const float shrink = relative(before * (1 << FRACTION_BITS));
        squares *= shrink * shrink;
    }

    // The larger part of a complex number stands for its magnitude.
    template <class T, int COUNT> __device__ void add(const T (&entries)[COUNT])
    {
        int parts[COUNT][PARTS<T>], top = ZERO;
#pragma unroll
        for (int e = 0; e < COUNT; e++) {
            int log = ZERO;
#pragma unroll
            for (int part = 0; part < PARTS<T>; part++) {
                const Magnitude size = Magnitude::of(part_of(entries[e], part));
                parts[e][part] = size.log, log = max(log, size.log), lowest = min(lowest, size.lowest);
            }
            top = max(top, log), nonzeros += log != ZERO, logs += log != ZERO ? log : 0;
        }
        raise_to(top);
#pragma unroll
        for (int e = 0; e < COUNT * PARTS<T>; e++) {
            const float size = relative(parts[e / PARTS<T>][e % PARTS<T>]);
            squares = fmaf(size, size, squares);
        }
    }

    __device__ void gather_warp()
    {
        raise_to(-warp_signed_min(-largest));
        lowest = warp_signed_min(lowest);
        nonzeros = int(warp_sum(nonzeros));
        for (int step = 1; step < WARP; step *= 2) {
            squares += __shfl_xor_sync(ALL_LANES, squares, step);
            logs += __shfl_xor_sync(ALL_LANES, logs, step);
        }
    }

    // Every rounding here makes a fact larger, which is the safe side.
    template <class T> __device__ void find_facts(int depth, int (&facts)[INT8_FACTS]) const
    {
        constexpr int TO_BITS = (1 << FRACTION_BITS) / BIT, CURVATURE = BIT / 11 + 1;
        facts[NORM] = NORM_OF_ZEROS;
        if (exponent() >= std::numeric_limits<Real<T>>::max_exponent)
            facts[NORM] = NORM_OF_NOT_FINITE;
        if (nonzeros == 0 || facts[NORM] == NORM_OF_NOT_FINITE)
            return;
        const int norm = exponent() * BIT + int(BIT / 2 * log2f(squares)) + 2, top = largest >> 12;
        static_assert(TO_BITS == 1 << 12);
        const int deficit = int(float((long long)nonzeros * largest - logs) / float(depth) / TO_BITS) + 2;
        const int root_mean_square = norm - int(BIT / 2 * log2f(float(depth)));
        facts[NORM] = norm;
        facts[WIDTH] = norm - lowest * BIT;
        facts[SPREAD] = norm - top + deficit;
        facts[PEAK] = max(root_mean_square - top, CURVATURE - BIT) + deficit;
        facts[DEFICIT] = deficit;
        facts[ZEROS] = depth - nonzeros;
    }
};

template <class T> struct Operand {
    Matrix<T> lines;
    int32_t *norms, *facts;
    unsigned strips;

    explicit Operand(const int8_operand &x)
        : lines(x.lines), norms(x.norms), facts(x.facts), strips(unsigned(strips_of(x.lines.rows)))
    {
    }
};

struct SharedStorage {
    Tally tallies[INT8_STRIP][WARP];
    int facts[INT8_STRIP][INT8_FACTS];
};

template <class T>
__global__ void __launch_bounds__(THREADS, 2) find_facts(const Operand<T> a, const Operand<T> b, const int32_t *skip)
{
    if (is_skipped(skip))
        return;
    constexpr int AT_ONCE = 64 / sizeof(T) > 8 ? 8 : 64 / sizeof(T);
    SharedStorage &shared = *dynamic_shared<SharedStorage>();
    const unsigned member = blockIdx.x / (a.strips + b.strips), index = blockIdx.x % (a.strips + b.strips);
    const Operand<T> x = index < a.strips ? a : b;
    const unsigned strip = index < a.strips ? index : index - a.strips;
    const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP, depth = int(x.lines.cols);
    // Neighbouring threads follow whichever direction is closer in memory.
    const int line = x.lines.along_rows ? warp : threadIdx.x % INT8_STRIP;
    const int sharer = x.lines.along_rows ? lane : threadIdx.x / INT8_STRIP;
    const int64_t row = int64_t(strip) * INT8_STRIP + line, step = WARP * x.lines.col_stride;
    const T *from = &x.lines.member(member)(row, sharer);
    await_previous_kernel();

    Tally tally;
#pragma unroll 1
    for (int left = row < x.lines.rows ? depth - sharer : 0; left > 0; left -= AT_ONCE * WARP) {
        T entries[AT_ONCE];
#pragma unroll
        for (int e = 0; e < AT_ONCE; e++, from += step)
            entries[e] = e * WARP < left ? *from : T{};
        tally.add(entries);
    }
    shared.tallies[line][sharer] = tally;
    __syncthreads();

    tally = shared.tallies[warp][lane];
    tally.gather_warp();
    const int64_t record = int64_t(member) * x.strips + strip;
    if (lane == 0) {
        int facts[INT8_FACTS] = {};
        tally.find_facts<T>(depth, facts);
        x.norms[record * INT8_STRIP + warp] = facts[NORM];
#pragma unroll
        for (int fact = 0; fact < INT8_FACTS; fact++)
            shared.facts[warp][fact] = facts[fact];
    }
    __syncthreads();
    if (threadIdx.x < INT8_FACTS) {
        int most = NORM_OF_ZEROS;
        for (const auto &facts : shared.facts)
            most = max(most, facts[threadIdx.x]);
        x.facts[record * INT8_FACTS + threadIdx.x] = most;
    }
}

} // namespace
} // namespace int8

extern "C" cudaError_t launch_int8_facts(const launch_target *target, const int8_job *job)
{
    using namespace int8;
    return for_type(job->p.c.type, [&](auto zero) {
        using T = decltype(zero);
        const Operand<T> a(job->operands[0]), b(job->operands[1]);
        return launch<find_facts<T>>(target, {(a.strips + b.strips) * job->p.c.count, THREADS, sizeof(SharedStorage)},
                                     a, b, job->p.skip);
    });
}
