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
    static constexpr size_t SHARED_BYTES = sizeof(T) * STAGES * STAGE_SIZE + LINES * sizeof(unsigned);
};

template <class S, class T = typename S::Entry> struct Operand {
    CopyPattern<T, S::LINES, S::DEPTH, THREADS> pattern;
    Planes<T> planes;
    int64_t depth, shortfall, last_member;
    unsigned strips; // of one member
    bool conjugated;
    float tiny_entry;

    Operand(view lines, int64_t shortfall, const split_space &space, int side)
        : pattern(lines, shortfall,
                  runs_along_rows(lines) ? SlabLayout{S::DEEP_PITCH, 1, SlabLayout::GROUP * S::DEEP_PITCH}
                                         : SlabLayout{1, S::FLAT_PITCH, SlabLayout::GROUP}),
          planes(lines, space, side), depth(lines.cols), shortfall(shortfall), last_member(lines.count - 1),
          strips(unsigned(planes.tiles * (TILE_LINES<T> / S::LINES))), conjugated(is_conjugated(lines)),
          tiny_entry(tiny_entry_for(lines.cols))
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
    unsigned largest = 0, large = 0, tiny = 0, occupied = 0, first = INT32_MAX, end = 0;
    unsigned with_large = 0; // the stretches that have large entries

    template <int SHARERS> __device__ void gather()
    {
        largest = over_line<SHARERS>(largest, [](unsigned x, unsigned y) { return max(x, y); });
        large = over_line<SHARERS>(large, [](unsigned x, unsigned y) { return x + y; });
        tiny = over_line<SHARERS>(tiny, [](unsigned x, unsigned y) { return x + y; });
        occupied = over_line<SHARERS>(occupied, [](unsigned x, unsigned y) { return x | y; });
        with_large = over_line<SHARERS>(with_large, [](unsigned x, unsigned y) { return x | y; });
        first = over_line<SHARERS>(first, [](unsigned x, unsigned y) { return min(x, y); });
        end = over_line<SHARERS>(end, [](unsigned x, unsigned y) { return max(x, y); });
    }

    __device__ LineFacts facts(int exponent, int depth) const
    {
        const auto rounded_up = [](float x) { return uint16_t((__float_as_uint(x) + 0xffff) >> 16); };
        if (largest >= INFINITY_BITS)
            return {{-2 * SPLIT_MAX_DEPTH, 0, 0x7fc0}, 0, depth};
        if (largest == 0)
            return {{depth + 1, 0, rounded_up(-INFINITY)}, 0, 0};
        return {{int(large), int16_t(exponent), rounded_up(float(tiny) / float(depth) * (2 << TOP_EXPONENT))},
                int(first),
                int(end)};
    }

    // Large entries are unlikely to meet if they are few, or all in one part of the depth.
    __device__ unsigned summary(int depth) const
    {
        constexpr float MIN_MEETINGS = 3; // on average; with fewer, too many sums have none
        const bool are_few = float(large) * float(large) < MIN_MEETINGS * float(depth) && tiny > large;
        const bool are_close =
            2 * (32 - __clz(with_large) - __ffs(with_large)) < STRETCHES && 4 * tiny > unsigned(depth);
        return occupied | (largest >= INFINITY_BITS ? HAS_BAD_LINES : are_few || are_close ? HAS_PEAKED_LINES : 0);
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
    Tally tally;
#pragma unroll 1
    for (int slab = 0; slab < slabs; slab++) {
        await_copies<S::STAGES - 2>();
        __syncthreads();
        load(slab + S::STAGES - 1);
        const int step = slab * (S::DEPTH / SPLIT_STEP) + sharer / PIECE;
        T piece[PIECE];
        const unsigned large_before = tally.large;
        unsigned largest = 0, nonzero = 0;
#pragma unroll
        for (int e = 0; e < PIECE; e++) {
            const T given = entry(slab, e);
            piece[e] = times_power_of_two(conjugate_if(x.conjugated, given), -exponent);
            const float size = __uint_as_float(size_bits(piece[e]));
            largest = max(largest, size_bits(given));
            tally.large += size >= LARGE_ENTRY;
            tally.tiny += size < x.tiny_entry && size_bits(given) != 0;
            nonzero |= unsigned(size_bits(given) != 0) << e;
        }
        if (step >= planes.steps)
            continue;
        tally.largest = max(tally.largest, largest);
        if (const unsigned own_first = step * SPLIT_STEP + sharer % PIECE; nonzero) {
            tally.occupied |= 1u << planes.stretch_of(step);
            tally.with_large |= unsigned(tally.large > large_before) << planes.stretch_of(step);
            tally.first = min(tally.first, own_first + (__ffs(nonzero) - 1) * PIECE);
            tally.end = own_first + (31 - __clz(nonzero)) * PIECE + 1;
        }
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

// The whole block calls it, and the first thread gets the result.
template <class S> __device__ unsigned summarise_strip(const Tally &tally, int depth)
{
    unsigned *const of_lines =
        reinterpret_cast<unsigned *>(dynamic_shared<typename S::Entry>() + S::STAGES * S::STAGE_SIZE);
    if (threadIdx.x % S::SHARERS == 0)
        of_lines[threadIdx.x / S::SHARERS] = tally.summary(depth);
    __syncthreads();
    unsigned all = 0;
    for (int line = 0; line < S::LINES && threadIdx.x == 0; line++)
        all |= of_lines[line];
    return all;
}

template <class S>
__global__ void __launch_bounds__(THREADS, 3) split_planes(const Operand<S> a, const Operand<S> b, const int32_t *skip)
{
    if (is_skipped(skip))
        return;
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
    if (const unsigned summary = summarise_strip<S>(tally, int(x.depth)); threadIdx.x == 0)
        x.planes.summaries_of(x.planes.index(member, 0))[first_line / STRIP_LINES] = summary;
}

template <class S> cudaError_t launch_strips(const launch_target *target, const product &p, const split_space &space)
{
    const Operand<S> a(p.a, p.shortfall, space, 0);
    const Operand<S> b(transposed(p.b), p.shortfall, space, 1);
    const Operand<S> &first = p.shares_lines && p.c.cols > p.c.rows ? b : a;
    const int64_t blocks = first.blocks() + (p.shares_lines ? 0 : b.blocks());
    return launch<split_planes<S>>(target, {blocks, THREADS, S::SHARED_BYTES}, first, b, p.skip);
}

} // namespace

extern "C" split_space split_space_in(void *memory, const product *p)
{
    split_space space{};
    const auto take = [&](size_t bytes) {
        char *const part = memory ? static_cast<char *>(memory) + space.bytes : nullptr;
        space.bytes += round_up(bytes, 256);
        return part;
    };
    return for_single_type(p->c.type, [&](auto zero) {
        using T = decltype(zero);
        const Planes<T> sides[] = {{p->a, space, 0}, {transposed(p->b), space, 1}};
        for (int side = 0; side < 2; side++) {
            if (side == 1 && p->shares_lines) {
                space.planes[1] = space.planes[0], space.facts[1] = space.facts[0],
                space.summaries[1] = space.summaries[0];
                break;
            }
            const size_t tiles =
                (p->shares_lines ? larger(sides[0].tiles, sides[1].tiles) : sides[side].tiles) * sides[side].count;
            space.planes[side] = take(tiles * sides[side].steps * SLAB_BYTES);
            space.facts[side] = take(tiles * TILE_LINES<T> * sizeof(LineFacts));
            space.summaries[side] = take(tiles * TILE_LINES<T> / STRIP_LINES * sizeof(unsigned));
        }
        const size_t tiles = sides[0].tiles * sides[1].tiles * p->c.count;
        space.undone = {reinterpret_cast<uint32_t *>(take(tiles * TILE_LINES<T> / 8)), TILE_LINES<T>, sides[0].tiles,
                        sides[1].tiles};
        return space;
    });
}

extern "C" cudaError_t launch_split_planes(const launch_target *target, const product *p, const split_space *space)
{
    return for_single_type(
        p->c.type, [&](auto zero) { return launch_strips<Strip<decltype(zero), STRIP_LINES>>(target, *p, *space); });
}
