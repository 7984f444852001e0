// The first kernel of the split product: both operands, with any strides, become planes of halves and facts about
// their lines. A block streams a strip of lines through shared memory.
//
// A line's scale depends on its largest entry, which would take a pass of its own to find. Instead the scale is guessed
// from the line's start, with room to spare, and only a strip in which a line outgrows it is read a second time.
#include "cuda/gemm/loader.cuh"
#include "cuda/gemm/split_format.cuh"

#include <algorithm>
#include <cuda_fp16.h>

namespace {

constexpr int THREADS = 256, PIECE = 8;

template <class T, int LINES_> struct Strip {
    using Entry = T;
    static constexpr int LINES = LINES_, SHARERS = THREADS / LINES, DEPTH = SHARERS * PIECE;
    static constexpr int DEEP_PITCH = DEPTH + SHARERS, FLAT_PITCH = LINES + Pack<T>::SIZE;
    static constexpr int STAGE_SIZE = std::max(LINES * DEEP_PITCH, DEPTH *FLAT_PITCH), STAGES = 16 / sizeof(T) + 1;
    static constexpr size_t SHARED_BYTES = sizeof(T) * STAGES * STAGE_SIZE;
};

template <class S, class T = typename S::Entry> struct Operand {
    CopyPattern<T, S::LINES, S::DEPTH, THREADS> pattern;
    Planes<T> planes;
    int64_t depth, shortfall, last_member;
    unsigned strips; // of one member
    bool conjugated;

    Operand(view lines, int64_t shortfall, void *slabs, void *facts)
        : pattern(lines, shortfall,
                  runs_along_rows(lines) ? SlabLayout{S::DEEP_PITCH, 1, SlabLayout::GROUP * S::DEEP_PITCH}
                                         : SlabLayout{1, S::FLAT_PITCH, SlabLayout::GROUP}),
          planes(lines, slabs, facts), depth(lines.cols), shortfall(shortfall), last_member(lines.count - 1),
          strips(unsigned(planes.tiles * (TILE_LINES<T> / S::LINES))), conjugated(is_conjugated(lines))
    {
    }

    int64_t blocks() const { return strips * planes.count; }
};

constexpr int SPARE_BITS = 2;
constexpr uint32_t INFINITY_BITS = 0x7f800000;

template <int SHARERS, class Operation> __device__ unsigned over_line(unsigned value, Operation operation)
{
#pragma unroll
    for (int step = 1; step < SHARERS; step *= 2)
        value = operation(value, __shfl_xor_sync(ALL_LANES, value, step));
    return value;
}

// The smallest e for which the magnitude with these bits lies below 2^e.
__device__ int exponent_above(uint32_t bits)
{
    return bits >> 23 ? int(bits >> 23) - 126 : -117 - __clz(bits);
}

// What a thread has seen of its line.
struct Tally {
    unsigned largest = 0, large = 0, tiny = 0, occupied = 0;

    template <int SHARERS> __device__ void gather()
    {
        largest = over_line<SHARERS>(largest, [](unsigned x, unsigned y) { return max(x, y); });
        large = over_line<SHARERS>(large, [](unsigned x, unsigned y) { return x + y; });
        tiny = over_line<SHARERS>(tiny, [](unsigned x, unsigned y) { return x + y; });
        occupied = over_line<SHARERS>(occupied, [](unsigned x, unsigned y) { return x | y; });
    }

    __device__ LineFacts facts(int exponent, int depth) const
    {
        if (largest >= INFINITY_BITS)
            return {{0, -2 * SPLIT_MAX_DEPTH}, INFINITY, ~0u};
        if (largest == 0)
            return {{0, depth + 1}, 0, 0};
        return {{exponent, int(large)}, float(tiny) / float(depth) * (1 << TOP_EXPONENT), occupied};
    }
};

template <class Part> __device__ void store_halves(char *slab, int high_piece, Part part)
{
    Pack<__half2> high, low;
#pragma unroll
    for (int pair = 0; pair < PIECE / 2; pair++) {
        const float first = part(2 * pair), second = part(2 * pair + 1);
        high.entries[pair] = __floats2half2_rn(first, second);
        const float2 held = __half22float2(high.entries[pair]);
        low.entries[pair] = __floats2half2_rn(first - held.x, second - held.y);
    }
    *reinterpret_cast<Pack<uint32_t> *>(slab + high_piece) = reinterpret_cast<Pack<uint32_t> &>(high);
    *reinterpret_cast<Pack<uint32_t> *>(slab + (high_piece ^ LOW_PLANE)) = reinterpret_cast<Pack<uint32_t> &>(low);
}

// Splits a strip, and returns what was seen of this thread's line. With `guess`, first sets the line's `exponent`.
template <class S, class T>
__device__ Tally split_strip(const Operand<S, T> &x, unsigned member, int64_t first_line, bool guess, int &exponent)
{
    const int line = threadIdx.x / S::SHARERS, sharer = threadIdx.x % S::SHARERS;
    const Planes<T> &planes = x.planes;
    const SlabLayout layout = x.pattern.layout;
    const int depth = int(x.depth - (member == x.last_member ? x.shortfall : 0));
    const int slabs = int(divide_up(x.depth, S::DEPTH)), whole_slabs = depth / S::DEPTH;
    T *const stages = dynamic_shared<T>();
    Loader<T, S::LINES, S::DEPTH, THREADS> loader(x.pattern, member, first_line, depth);
    const auto load = [&](int slab) {
        if (slab < slabs)
            loader.load_next(stages + slab % S::STAGES * S::STAGE_SIZE, whole_slabs - slab);
        else
            loader.land();
        commit_copies();
    };
    // A piece takes every eighth entry of a step, which avoids bank conflicts. The order is the same in both operands.
    const T *const own = stages + layout(line, sharer / PIECE * SPLIT_STEP + sharer % PIECE);
    const auto entry = [&](int slab, int e) { return own[slab % S::STAGES * S::STAGE_SIZE + layout(0, e * PIECE)]; };

#pragma unroll 1
    for (int slab = 0; slab < S::STAGES - 1; slab++)
        load(slab);
    if (guess) {
        loader.land();
        await_copies<0>();
        __syncthreads();
        unsigned largest = 0;
        for (int slab = 0; slab < min(slabs, S::STAGES - 1); slab++)
#pragma unroll
            for (int e = 0; e < PIECE; e++)
                largest = max(largest, size_bits(entry(slab, e)));
        largest = over_line<S::SHARERS>(largest, [](unsigned x, unsigned y) { return max(x, y); });
        exponent = exponent_above(largest) - TOP_EXPONENT + (slabs < S::STAGES ? 0 : SPARE_BITS);
    }

    const int in_tile = int(first_line % TILE_LINES<T>) + line,
              row = IS_COMPLEX<T> ? in_tile / 8 * 16 + in_tile % 8 : in_tile;
    char *const first_slab = planes.slabs_of(planes.index(member, unsigned(first_line / TILE_LINES<T>)));
    const int place = sharer % PIECE / 4 * HALF_SLAB_BYTES + row * LINE_BYTES + (sharer % 4 ^ row % 8) * 16;
    const unsigned bits_per_step = (32u << 24) / planes.steps; // with 24 bits of fraction
    Tally tally;
#pragma unroll 1
    for (int slab = 0; slab < slabs; slab++) {
        await_copies<S::STAGES - 2>();
        __syncthreads();
        load(slab + S::STAGES - 1);
        const int step = slab * (S::DEPTH / SPLIT_STEP) + sharer / PIECE;
        T piece[PIECE];
        unsigned largest = 0;
#pragma unroll
        for (int e = 0; e < PIECE; e++) {
            const T given = entry(slab, e);
            piece[e] = times_power_of_two(conjugate_if(x.conjugated, given), -exponent);
            const float size = __uint_as_float(size_bits(piece[e]));
            largest = max(largest, size_bits(given));
            tally.large += size >= LARGE_ENTRY;
            tally.tiny += size < TINY_ENTRY && size_bits(given) != 0;
        }
        if (step >= planes.steps)
            continue;
        tally.largest = max(tally.largest, largest);
        tally.occupied |= unsigned(largest != 0) << (step * bits_per_step >> 24);
        char *const to = first_slab + int64_t(step) * SLAB_BYTES;
        if constexpr (IS_COMPLEX<T>) {
            store_halves(to, place, [&](int e) { return piece[e].re; });
            store_halves(to + 8 * LINE_BYTES, place, [&](int e) { return piece[e].im; });
        } else {
            store_halves(to, place, [&](int e) { return piece[e]; });
        }
    }
    tally.gather<S::SHARERS>();
    return tally;
}

template <class S> __global__ void __launch_bounds__(THREADS, 3) split_planes(const Operand<S> a, const Operand<S> b)
{
    const unsigned blocks_of_a = a.strips * unsigned(a.planes.count);
    const Operand<S> x = blockIdx.x < blocks_of_a ? a : b;
    const unsigned strip = blockIdx.x - (blockIdx.x < blocks_of_a ? 0 : blocks_of_a), member = strip / x.strips;
    const int64_t first_line = int64_t(strip % x.strips) * S::LINES;
    await_previous_kernel();

    int exponent = 0;
    Tally tally;
#pragma unroll 1
    for (bool guess = true;; guess = false) {
        tally = split_strip(x, member, first_line, guess, exponent);
        const int needed = exponent_above(tally.largest) - TOP_EXPONENT;
        const bool outgrown = needed > exponent && tally.largest < INFINITY_BITS;
        if (!__syncthreads_or(outgrown))
            break;
        exponent = max(exponent, needed);
    }
    if (threadIdx.x % S::SHARERS == 0)
        x.planes.facts_of(x.planes.index(member, 0))[first_line + threadIdx.x / S::SHARERS] =
            tally.facts(exponent, int(x.depth));
}

template <class S> cudaError_t launch_strips(const launch_target *target, const product &p, const split_space &space)
{
    const Operand<S> a(p.a, p.shortfall, space.planes[0], space.facts[0]);
    const Operand<S> b(transposed(p.b), p.shortfall, space.planes[1], space.facts[1]);
    const Operand<S> &first = p.shares_lines && p.c.cols > p.c.rows ? b : a;
    const int64_t blocks = first.blocks() + (p.shares_lines ? 0 : b.blocks());
    return launch<split_planes<S>>(target, {blocks, THREADS, S::SHARED_BYTES}, first, b);
}

} // namespace

extern "C" split_space split_space_in(void *memory, const product *p)
{
    split_space space{};
    const auto take = [&](size_t bytes) {
        char *const part = memory ? static_cast<char *>(memory) + space.bytes : nullptr;
        space.bytes += bytes;
        return part;
    };
    return for_single_type(p->c.type, [&](auto zero) {
        using T = decltype(zero);
        const Planes<T> sides[] = {{p->a, nullptr, nullptr}, {transposed(p->b), nullptr, nullptr}};
        for (int side = 0; side < 2; side++) {
            if (side == 1 && p->shares_lines) {
                space.planes[1] = space.planes[0], space.facts[1] = space.facts[0];
                break;
            }
            const size_t tiles =
                (p->shares_lines ? larger(sides[0].tiles, sides[1].tiles) : sides[side].tiles) * sides[side].count;
            space.planes[side] = take(tiles * sides[side].steps * SLAB_BYTES);
            space.facts[side] = take(tiles * TILE_LINES<T> * sizeof(LineFacts));
        }
        const size_t words = sides[0].tiles * sides[1].tiles * p->c.count;
        space.undone = {reinterpret_cast<uint64_t *>(take(words * sizeof(uint64_t))), TILE_LINES<T>, sides[0].tiles,
                        sides[1].tiles};
        return space;
    });
}

extern "C" cudaError_t launch_split_planes(const launch_target *target, const product *p, const split_space *space)
{
    return for_single_type(p->c.type,
                           [&](auto zero) { return launch_strips<Strip<decltype(zero), 16>>(target, *p, *space); });
}
