// Scales and rounds the lines of a piece to integers, and writes their residues as the slabs that the products load.
//
// A thread makes 16 bytes of each plane. It takes every fourth entry of 64, which uses whole sectors in either layout;
// the order along the depth is the same in both operands. All arithmetic is on integers: dp4a weighs an entry's bytes.
#include "cuda/gemm/int8/layout.cuh"

namespace int8 {
namespace {

constexpr int THREADS = 256, LINES = 32, OWN = 16;
static_assert(THREADS * OWN == LINES * INT8_STEP);

template <class T> struct Operand {
    Matrix<T> lines; // of the piece
    const int32_t *norms;
    Planes planes;
    int64_t norms_per_member;
    unsigned down, steps, blocks; // of one member

    Operand(const int8_job &job, int side, bool wanted)
        : lines(row_range(job.operands[side].lines, job.operands[side].first,
                          job.operands[side].first + job.operands[side].count)),
          norms(job.operands[side].norms + job.operands[side].first), planes(job, side),
          norms_per_member(strips_of(job.operands[side].lines.rows) * INT8_STRIP),
          down(unsigned(divide_up(lines.rows, LINES))), steps(unsigned(divide_up(lines.cols, INT8_STEP))),
          blocks(wanted ? down * steps : 0)
    {
    }
};

// An integer with its top bit flipped, which makes it unsigned.
template <int WORDS> struct Biased {
    using Integer = std::conditional_t<WORDS == 1, uint32_t, std::conditional_t<WORDS == 2, uint64_t, __uint128_t>>;
    unsigned words[WORDS];

    // x 2^exponent, rounded to nearest. The shifts are clamped, since rejected lines come here too.
    template <class R> __device__ static Biased of(R x, int exponent)
    {
        constexpr int POINT = DIGITS<R> - 1, BIAS = std::numeric_limits<R>::max_exponent - 1;
        using Bits = decltype(magnitude_bits(x));
        const Bits bits = magnitude_bits(x);
        const int biased = max(int(bits >> POINT), 1), places = biased - BIAS - POINT + exponent;
        const Bits mantissa = bits - (Bits(biased - 1) << POINT);
        Integer value = Integer(((2 * mantissa >> min(max(-places, 0), POINT + 2)) + 1) >> 1)
                        << min(max(places, 0), 32 * WORDS - 1);
        value = (signbit_of(x) ? -value : value) ^ Integer(1) << (32 * WORDS - 1);
        Biased made;
#pragma unroll
        for (int w = 0; w < WORDS; w++)
            made.words[w] = unsigned(value >> 32 * w);
        return made;
    }

    // A number that has this one's residue or, for an imaginary part, s times that.
    __device__ unsigned weighed(const Modulus &modulus, int part) const
    {
        unsigned sum = modulus.offsets[part][WORDS - 1];
#pragma unroll
        for (int w = 0; w < WORDS; w++)
            sum = __dp4a(words[w], modulus.weights[part][w], sum);
        return sum;
    }

  private:
    __device__ static bool signbit_of(float x)
    {
        return __float_as_int(x) < 0;
    }
    __device__ static bool signbit_of(double x)
    {
        return __double2hiint(x) < 0;
    }
};

template <int WORDS, class T>
__device__ void write_planes(const T (&entries)[OWN], int exponent, bool conjugated, int moduli, unsigned char *to,
                             int64_t plane_bytes)
{
    // This many times a modulus is more than any weighed number.
    constexpr unsigned HEADROOM = 4096;
    Biased<WORDS> integers[OWN][PARTS<T>];
#pragma unroll
    for (int e = 0; e < OWN * PARTS<T>; e++)
        integers[e / PARTS<T>][e % PARTS<T>] =
            Biased<WORDS>::of(part_of(entries[e / PARTS<T>], e % PARTS<T>), exponent);
    // Conjugating exchanges the two planes of a modulus.
    const int64_t first = conjugated ? plane_bytes : 0;
#pragma unroll 1
    for (int index = 0; index < moduli; index++, to += PARTS<T> * plane_bytes) {
        const Modulus &modulus = MODULI_OF[IS_COMPLEX<T>].each[index];
        Pack<uint32_t> packed[PARTS<T>];
#pragma unroll
        for (int w = 0; w < OWN / 4; w++) {
            unsigned bytes[PARTS<T>][4];
#pragma unroll
            for (int e = 0; e < 4; e++) {
                const unsigned re = integers[4 * w + e][0].weighed(modulus, 0);
                if constexpr (IS_COMPLEX<T>) {
                    const unsigned im = integers[4 * w + e][1].weighed(modulus, 1);
                    bytes[0][e] = modulus.reduce(re + im);
                    bytes[1][e] = modulus.reduce(re - im + HEADROOM * modulus.value);
                } else {
                    bytes[0][e] = modulus.reduce(re);
                }
            }
#pragma unroll
            for (int part = 0; part < PARTS<T>; part++)
                packed[part].entries[w] = low_bytes(bytes[part][0], bytes[part][1], bytes[part][2], bytes[part][3]);
        }
        *reinterpret_cast<Pack<uint32_t> *>(to + (IS_COMPLEX<T> ? first : 0)) = packed[0];
        if constexpr (IS_COMPLEX<T>)
            *reinterpret_cast<Pack<uint32_t> *>(to + plane_bytes - first) = packed[1];
    }
}

// The most blocks on a multiprocessor with which nothing spills.
template <class T> constexpr int RESIDENT = !IS_COMPLEX<T> ? 3 : sizeof(T) == 8 && COMPILED_WITH(GPU_WGMMA) ? 2 : 1;

template <class T>
__global__ void __launch_bounds__(THREADS, RESIDENT<T>)
    write_residues(const Operand<T> a, const Operand<T> b, const int8_decision *decisions, int line_bytes)
{
    const unsigned member = blockIdx.x / (a.blocks + b.blocks), in_member = blockIdx.x % (a.blocks + b.blocks);
    const bool is_b = in_member >= a.blocks;
    const Operand<T> x = is_b ? b : a;
    // Neighbouring blocks follow whichever direction is closer in memory.
    const unsigned index = in_member - (is_b ? a.blocks : 0);
    const int step = x.lines.along_rows ? index % x.steps : index / x.down;
    const int warp = threadIdx.x / WARP, half = warp % 2, piece = threadIdx.x % 4;
    const int line =
        (x.lines.along_rows ? index / x.steps : index % x.down) * LINES + warp / 2 * 8 + threadIdx.x % WARP / 4;
    const int depth = step * INT8_STEP + half * INT8_STEP / 2 + piece, left = int(x.lines.cols) - depth;
    await_previous_kernel();
    const int moduli = decisions[member].moduli, bits = decisions[member].bits[is_b];
    if (moduli == 0 || line >= x.lines.rows)
        return;

    const int exponent = scale_exponent(bits, x.norms[member * x.norms_per_member + line]);
    const T *from = &x.lines.member(member)(line, depth);
    T entries[OWN];
#pragma unroll
    for (int e = 0; e < OWN; e++, from += 4 * x.lines.col_stride)
        entries[e] = 4 * e < left ? *from : T{};

    // A slab's 16-byte pieces have the swizzle of their line's length, so that ldmatrix and wgmma meet no conflicts.
    const int in_slab = line % INT8_LINES;
    const int place = line_bytes == INT8_STEP
                          ? in_slab * INT8_STEP + ((4 * half + piece) ^ in_slab % 8) * 16
                          : (half * INT8_LINES + in_slab) * line_bytes + (piece ^ in_slab / 2 % 4) * 16;
    unsigned char *const to =
        x.planes.of(member, line / INT8_LINES, 0) + int64_t(step) * INT8_LINES * INT8_STEP + place;
    if (bits <= USUAL_BITS<T>)
        write_planes<USUAL_WORDS<T>>(entries, exponent, x.lines.conjugated, moduli, to, x.planes.plane_bytes);
    else
        write_planes<USUAL_WORDS<T> + 1>(entries, exponent, x.lines.conjugated, moduli, to, x.planes.plane_bytes);
}

} // namespace
} // namespace int8

extern "C" cudaError_t launch_int8_residues(const launch_target *target, const int8_job *job, unsigned operands)
{
    using namespace int8;
    return for_type(job->p.c.type, [&](auto zero) {
        using T = decltype(zero);
        const Operand<T> a(*job, 0, operands & 1), b(*job, 1, operands & 2);
        return launch<write_residues<T>>(target, {(a.blocks + b.blocks) * job->p.c.count, THREADS}, a, b,
                                         static_cast<const int8_decision *>(job->decisions), job->line_bytes);
    });
}
