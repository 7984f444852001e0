// The chain: solves with large triangles and few columns (trsv, or a thin trsm) in one launch. Each block owns a band
// of rows. It subtracts the bands above as their blocks publish them, with the next tile of the matrix already in its
// registers, then substitutes and publishes in turn. Bands are handed out by an atomic ticket, so a block only ever
// waits for blocks that are running. Where there are clusters, each takes one ticket for a run of bands.
#include "cuda/ptx/prefetch.cuh"
#include "cuda/skip.cuh"
#include "cuda/trsm/chain_links.cuh"
#include "cuda/trsm/mailbox.cuh"
#include "cuda/trsm/relay.cuh"
#include "cuda/trsm/triangle.cuh"

namespace {

// Clusters of more blocks are no faster, and fewer of them fit.
constexpr int MAX_RELAY = 8;
// A row's dot product is shared between PARTS threads.
constexpr int THREADS = 256, PARTS = 8, ROWS_AT_ONCE = THREADS / PARTS;

template <class T, int PER_LANE, int COLS> struct SharedStorage {
    using Diagonal = Triangle<T, PER_LANE>;
    Diagonal diagonal;
    alignas(16) T known[2][COLS][Diagonal::SIZE];
    T partial[COLS][PARTS][PER_LANE][WARP + 1];
    Relay<T, Diagonal::SIZE, COLS> relay;
};

// A thread's share of the dot products of a band's rows.
template <class T, int PER_LANE, int COLS> struct BandSums {
    static constexpr int SIZE = PER_LANE * WARP, ROWS = SIZE / ROWS_AT_ONCE, TERMS = SIZE / PARTS;
    using Known = T[COLS][SIZE];
    SharedStorage<T, PER_LANE, COLS> &shared;
    const int row, part, depth, width;
    const T *const mailbox;
    const int64_t height; // of a column of the mailbox
    // Whatever follows the last wait is on the chain, so addresses are worked out before it.
    T *const own_partial =
        kept_in_register(&shared.partial[0][part][unsigned(row) % PER_LANE][unsigned(row) / PER_LANE]);
    T sums[ROWS][COLS], tile[ROWS][TERMS];
    Letter<T> letters[(COLS * SIZE + THREADS - 1) / THREADS];

    __device__ void start(const Matrix<T> &b)
    {
#pragma unroll
        for (int e = 0; e < ROWS * COLS; e++) {
            const int i = row + e / COLS * ROWS_AT_ONCE, c = e % COLS;
            sums[e / COLS][c] = part == 0 && i < depth && c < width ? b(i, c) : T{};
        }
    }

    // Starts to read some terms of a tile. `rows` are the band's own rows of the triangle.
    __device__ void load(const Matrix<T> &rows, int above, int first = 0, int end = TERMS)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const T *entry =
                &rows(min(row + r * ROWS_AT_ONCE, depth - 1), int64_t(above) * SIZE + part + first * PARTS);
#pragma unroll
            for (int k = first; k < end; k++, entry += PARTS * rows.col_stride)
                tile[r][k] = *entry;
        }
    }

    // Visits the thread's letters of a band. Columns past the last have no box.
    template <class Visit> __device__ void each_letter(int above, Visit visit)
    {
#pragma unroll
        for (int first = 0; first < COLS * SIZE; first += THREADS)
            if (const int e = first + threadIdx.x; e < COLS * SIZE)
                visit(letters[first / THREADS],
                      e / SIZE < width ? mailbox + above * SIZE + e / SIZE * height + e % SIZE : nullptr, e);
    }

    // A look that follows a tile's loads would have to wait for them all, so the first one goes before.
    __device__ void look(int above)
    {
        each_letter(above, [](Letter<T> &letter, const T *box, int) {
            if (box)
                letter.look(box);
        });
    }

    __device__ Known &collect(int above)
    {
        Known &known = shared.known[above % 2];
        each_letter(above, [&](Letter<T> &letter, const T *box, int e) {
            known[e / SIZE][e % SIZE] = box ? letter.collect(box) : T{};
        });
        __syncthreads();
        return known;
    }

    __device__ void subtract(const Known &known, bool conjugated, int first = 0, int end = TERMS)
    {
#pragma unroll
        for (int k = first; k < end; k++)
#pragma unroll
            for (int e = 0; e < ROWS * COLS; e++)
                sums[e / COLS][e % COLS] = multiply_add(-conjugate_if(conjugated, tile[e / COLS][k]),
                                                        known[e % COLS][part + k * PARTS], sums[e / COLS][e % COLS]);
    }

    // Subtracts so many bands, of which the last may come by the relay. Each half of a tile is replaced as soon as it
    // has been used, so that loads are always in flight.
    __device__ void subtract_bands(const Matrix<T> &rows, int bands, bool is_relayed, int urgent)
    {
        look(0);
        load(rows, 0);
#pragma unroll 1
        for (int above = 0; above < bands - 1; above++) {
            // Memory can't keep up with a long chain. Two tiles in flight give the bands that are due soon more of it.
            if (bands - above <= urgent)
                prefetch(rows, above + 1);
            const Known &known = collect(above);
            look(above + 1);
#pragma unroll
            for (int first = 0; first < TERMS; first += TERMS / 2) {
                subtract(known, rows.conjugated, first, first + TERMS / 2);
                load(rows, above + 1, first, first + TERMS / 2);
                __syncwarp();
            }
        }
        if (is_relayed)
            shared.relay.await(width);
        subtract(is_relayed ? shared.relay.from_above : collect(bands - 1), rows.conjugated);
    }

    // Brings a later tile into L2, a line for each of the last threads, which don't poll.
    __device__ void prefetch(const Matrix<T> &rows, int above) const
    {
        const int line = THREADS - 1 - threadIdx.x, length = rows.along_rows ? SIZE : depth;
        const int64_t step = rows.along_rows ? rows.col_stride : rows.row_stride, left = int64_t(above) * SIZE;
        const T *const first = rows.along_rows ? &rows(line, left) : &rows(0, left + line);
        if (line < (rows.along_rows ? depth : SIZE) && (step == 1 || step == -1))
            prefetch_to_l2(step > 0 ? first : first - (length - 1), length * int(sizeof(T)));
    }

    // Gives each of the first warps the totals of its column, as Triangle::substitute takes them.
    __device__ void gather(T (&x)[PER_LANE]) const
    {
#pragma unroll
        for (int e = 0; e < ROWS * COLS; e++)
            own_partial[e % COLS * (sizeof shared.partial[0] / sizeof(T)) + e / COLS * ROWS_AT_ONCE / PER_LANE] =
                sums[e / COLS][e % COLS];
        __syncthreads();
#pragma unroll
        for (int r = 0; r < PER_LANE && int(threadIdx.x / WARP) < width; r++) {
            const auto of = [&](int p) { return shared.partial[threadIdx.x / WARP][p][r][threadIdx.x % WARP]; };
            static_assert(PARTS == 8);
            x[r] = ((of(0) + of(1)) + (of(2) + of(3))) + ((of(4) + of(5)) + (of(6) + of(7)));
        }
    }
};

// Several blocks with shallow bands share a multiprocessor, and hide each other's waits.
template <class T, int PER_LANE, int COLS>
__global__ void __launch_bounds__(THREADS, PER_LANE == MAX_ROWS_PER_LANE<T> ? 1
                                           : sizeof(T) == 4                 ? 4
                                                                            : 2)
    solve_band(Matrix<T> lower, bool unit, Matrix<T> b, const ChainLinks links, int cluster, int urgent)
{
    constexpr int SIZE = PER_LANE * WARP;
    auto &shared = *dynamic_shared<SharedStorage<T, PER_LANE, COLS>>();
    const int thread = threadIdx.x, lane = thread % WARP, warp = from_lane(thread / WARP, 0);
    T *mailbox = static_cast<T *>(links.mailbox);
    // Code for older GPUs is a tenth faster without the branches that it never takes.
#if !COMPILED_WITH(GPU_CLUSTERS)
    cluster = 1, urgent = 0;
#endif
    shared.relay.initialise(cluster);
    await_previous_kernel();
    if (is_skipped(links.skip))
        return;
    const int ticket = shared.relay.take_ticket(reinterpret_cast<int *>(mailbox + b.rows * b.cols * b.count), cluster);
    const int across = int(divide_up(b.cols, COLS)), groups = across * int(b.count);
    const int rank = blockIdx.x % cluster, band = ticket / groups * cluster + rank;
    const int member = ticket % groups / across, left = ticket % groups % across * COLS;
    const int64_t top = int64_t(band) * SIZE;
    const int depth = int(smaller(SIZE, b.rows - top)), width = int(smaller(COLS, b.cols - left));
    if (depth <= 0 || !links.wants(member, left, width))
        return;
    mailbox += (member * b.cols + left) * b.rows;
    b.data = &b.member(member)(top, left);
    lower.data = &lower.member(member)(top, 0);

    Matrix<T> square = lower;
    square.data += top * lower.col_stride;
    shared.diagonal.template fetch<THREADS>(square, depth, unit);
    BandSums<T, PER_LANE, COLS> sums{shared,
                                     lower.along_rows ? thread / PARTS : thread % ROWS_AT_ONCE,
                                     lower.along_rows ? thread % PARTS : thread / ROWS_AT_ONCE,
                                     depth,
                                     width,
                                     mailbox,
                                     b.rows};
    sums.start(b);
    await_all_copies();
    __syncthreads();
    T *const box =
        static_cast<T *>(links.mailbox) + from_lane((member * b.cols + left + warp) * b.rows + top + lane, lane);
    const auto corner = shared.diagonal.corner(depth, unit, lower.conjugated);

    if (band > 0)
        sums.subtract_bands(lower, band, rank > 0, urgent);
    T x[PER_LANE] = {};
    sums.gather(x);
    if (warp >= width)
        return;
    T *const solution = shared.known[0][warp];
    shared.diagonal.substitute(x, corner, depth, lower.conjugated, solution);
    // The next band waits for the relay or the posts, so they all go first.
    if (rank + 1 < cluster && top + SIZE < b.rows)
        shared.relay.send(rank + 1, warp, solution);
#pragma unroll
    for (int r = 0; r < PER_LANE; r++)
        x[r] = solution[lane + r * WARP];
#pragma unroll
    for (int r = 0; r < PER_LANE; r++)
        if (lane + r * WARP < depth)
            post(box + r * WARP, x[r]);
#pragma unroll
    for (int r = 0; r < PER_LANE; r++)
        if (lane + r * WARP < depth)
            b(lane + r * WARP, warp) = x[r];
}

template <class T, int COLS, int PER_LANE>
cudaError_t solve_in_bands(const launch_target *target, view lower, bool unit, view b, const chain_links *links)
{
    const int64_t bands = divide_up(b.rows, PER_LANE * WARP), groups = divide_up(b.cols, COLS) * b.count;
    // Clusters would only keep a crowd of blocks from filling the device.
    const int cluster =
        groups * bands > 2 * target->multiprocessors ? 1 : int(smaller(smaller(bands, target->max_cluster), MAX_RELAY));
    // Memory keeps up with fewer urgent bands where their tiles are larger. Without TMA a prefetch would take an
    // instruction for each cache line.
    const int64_t fed = target->multiprocessors * (sizeof(T) == 4 ? 4 : 3) / 8;
    const int urgent = target_has(target, GPU_TMA) ? int(fed / groups) : 0;
    const Grid grid{round_up(bands, cluster) * groups, THREADS, sizeof(SharedStorage<T, PER_LANE, COLS>), cluster};
    return launch<solve_band<T, PER_LANE, COLS>>(target, grid, Matrix<T>(lower), unit, Matrix<T>(b),
                                                 ChainLinks(*links, b), cluster, urgent);
}

// Bands are as deep as a leaf, or half of that where shared memory is short or a batch fills the device.
template <class T, int COLS>
cudaError_t solve(const launch_target *target, view lower, bool unit, view b, const chain_links *links)
{
    constexpr int DEEP = MAX_ROWS_PER_LANE<T>;
    static_assert(sizeof(SharedStorage<T, DEEP / 2, COLS>) <= MIN_SHARED_BYTES);
    const bool is_shallow = sizeof(SharedStorage<T, DEEP, COLS>) > size_t(target->limits.block_shared) ||
                            (b.count > 1 && divide_up(b.rows, DEEP * WARP) * b.count > target->multiprocessors);
    return (is_shallow ? solve_in_bands<T, COLS, DEEP / 2> : solve_in_bands<T, COLS, DEEP>)(target, lower, unit, b,
                                                                                            links);
}

} // namespace

extern "C" cudaError_t launch_solve_chain(const launch_target *target, view lower, bool unit, view b,
                                          const chain_links *links)
{
    return for_type(b.type, [&](auto zero) {
        using T = decltype(zero);
        return (b.cols == 1 ? solve<T, 1> : solve<T, CHAIN_GROUP_COLS>)(target, lower, unit, b, links);
    });
}
