/* Matrices that only a large GPU holds, made there and checked through their products with random vectors. */
#include "support/harness.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

enum {
    PAST_INT32 = 46400,       /* its square is over 2^31 */
    PATTERN_LENGTH = 4194301, /* a prime, so that no two lines of a matrix are alike */
    CHUNK_BYTES = 128 << 20,
    STRIP_ROWS = 256,
    WHOLE = 0
};

static view unset_matrix(int type, int64_t rows, int64_t cols, int64_t count, bool by_rows)
{
    view a = crout_on_device(shaped(type, rows, cols, count, by_rows), 0);
    a.data = gpu_case_memory((size_t)packed_bytes(a));
    describe_case(" %s %lldx%lldx%lld by-%s,", crout_type_name(type), (long long)rows, (long long)cols,
                  (long long)count, by_rows ? "rows" : "cols");
    return a;
}

static view repeating_matrix(int type, int64_t rows, int64_t cols, int64_t count, bool by_rows)
{
    view a = unset_matrix(type, rows, cols, count, by_rows);
    view pattern = input_of(uniform_matrix(type, smaller(PATTERN_LENGTH, rows * cols * count), 1, 1), BY_COLS);
    for (int64_t done = 0, step = packed_bytes(pattern); done < packed_bytes(a); done += step)
        EXPECT(cudaMemcpyAsync((char *)a.data + done, pattern.data, (size_t)smaller(step, packed_bytes(a) - done),
                               cudaMemcpyDeviceToDevice, NULL) == cudaSuccess);
    return a;
}

static double *random_signs(int64_t length)
{
    double *x = case_memory((size_t)length * sizeof *x);
    for (int64_t i = 0; i < length; i++)
        x[i] = draw_bits() % 2 ? 1 : -1;
    return x;
}

/* y += piece x, for a real piece in host memory whose corner is entry (top, left) of a matrix or its triangle. */
static void add_piece(view piece, int64_t top, int64_t left, unsigned part, const double *x, double *y)
{
    int64_t strip_rows = runs_along_rows(piece) ? 8 : STRIP_ROWS;
#pragma omp parallel for schedule(dynamic)
    for (int64_t strip = 0; strip < piece.rows; strip += strip_rows)
        for (int64_t j = 0; j < piece.cols; j++) {
            int64_t on_diagonal = left + j - top, step = piece.row_stride;
            int64_t first = part == CROUT_LOWER ? larger(strip, on_diagonal + 1) : strip;
            int64_t end =
                smaller(strip + strip_rows, part == CROUT_UPPER ? smaller(piece.rows, on_diagonal + 1) : piece.rows);
            const void *column = entry_address(piece, 0, j, 0);
            for (int64_t i = first; i < end; i++)
                y[top + i] += x[left + j] * (is_single(piece.type) ? ((const float *)column)[i * step]
                                                                   : ((const double *)column)[i * step]);
        }
}

/* A x for a packed real matrix. `part`: WHOLE, CROUT_UPPER, or CROUT_LOWER for the unit lower triangle. */
static double *times_vector(view a, unsigned part, const double *x)
{
    static void *pinned;
    if (!pinned && cudaMallocHost(&pinned, CHUNK_BYTES) != cudaSuccess)
        abandon_case("there is no pinned memory");
    double *y = case_memory((size_t)a.rows * sizeof *y);
    if (part == CROUT_LOWER)
        memcpy(y, x, (size_t)a.rows * sizeof *y);
    bool by_rows = runs_along_rows(a);
    int64_t lines = by_rows ? a.rows : a.cols, step = CHUNK_BYTES / (packed_bytes(a) / lines);
    for (int64_t first = 0; first < lines; first += step) {
        view piece = (by_rows ? row_range : col_range)(a, first, smaller(first + step, lines));
        gpu_read(pinned, piece.data, (size_t)packed_bytes(piece));
        piece.data = pinned;
        add_piece(piece, by_rows ? first : 0, by_rows ? 0 : first, part, x, y);
    }
    return y;
}

static double mean_distance(const double *x, const double *y, int64_t length)
{
    double sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += fabs(x[i] - (y ? y[i] : 0));
    return sum / (double)length;
}

/* A sum of k random terms is off by about sqrt(k) u of a typical sum, and one wrong entry by far more. */
static void expect_close(const double *got, const double *wanted, int64_t length, int64_t depth)
{
    double worst = 0;
    for (int64_t i = 0; i < length; i++)
        worst = worse_of(worst, fabs(got[i] - wanted[i]));
    double typical_error = mean_distance(wanted, NULL, length) * sqrt((double)depth) * unit_roundoff(CROUT_F32);
    expect_within(worst / typical_error, 10, "the probe's worst error over the typical one");
}

TEST(products, ON_CUDA | ONLY_WHEN_HUGE)
{
    /* Rows, columns, depth, whether by rows, and whether strict. */
    const int shapes[][5] = {{PAST_INT32, 512, PAST_INT32, 0, 0},
                             {256, PAST_INT32, PAST_INT32, 1, 1},
                             {PAST_INT32, 1, PAST_INT32, 1, 0},
                             {PAST_INT32, PAST_INT32, 256, 0, 0}};
    FOR_EACH (s, shapes) {
        const int *shape = shapes[s];
        if (!begin_case(PAST_INT32, "mul, strict %d", shape[4]))
            continue;
        crout_set(ctx, CROUT_SETTING_STRICT, shape[4]);
        view a = repeating_matrix(CROUT_F32, shape[0], shape[2], 1, shape[3]);
        view b = repeating_matrix(CROUT_F32, shape[2], shape[1], 1, false);
        view c = unset_matrix(CROUT_F32, shape[0], shape[1], 1, false);
        const double *x = random_signs(c.cols);
        if (expect_ok(crout_mul(ctx, a, b, c)))
            expect_close(times_vector(c, WHOLE, x), times_vector(a, WHOLE, times_vector(b, WHOLE, x)), c.rows, a.cols);
        crout_trim(ctx);
    }
}

TEST(sum, ON_CUDA | ONLY_WHEN_HUGE)
{
    if (!begin_case(PAST_INT32, "add"))
        return;
    view a = repeating_matrix(CROUT_F32, PAST_INT32, PAST_INT32, 1, false);
    view c = unset_matrix(CROUT_F32, PAST_INT32, PAST_INT32, 1, true);
    const double *x = random_signs(a.cols);
    if (expect_ok(crout_add_scaled(ctx, crout_real(2), a, crout_real(-1), a, c)))
        expect_close(times_vector(c, WHOLE, x), times_vector(a, WHOLE, x), a.rows, 1);
}

/* The int8 product may take 4 GiB more. */
static void expect_scratch_within(view a, double matrices)
{
    crout_statistics statistics = {0};
    expect_ok(crout_get_statistics(ctx, &statistics));
    if (crout_last_methods(ctx) & CROUT_METHOD_INT8_CORES)
        matrices += 0x1p32 / (double)packed_bytes(a);
    double used = (double)statistics.peak_scratch_bytes / (double)packed_bytes(a);
    printf("%s, n = %lld: the scratch is %.3f matrices\n", crout_type_name(a.type), (long long)a.rows, used);
    expect_within(used, matrices, "the scratch, in matrices,");
}

static void try_lu_in_place(int type, int64_t n, bool by_rows)
{
    view a = repeating_matrix(type, n, n, 1, by_rows), pivots = output_of(CROUT_I32, n, 1, 1, BY_COLS);
    const double *x = random_signs(n);
    double *wanted = times_vector(a, WHOLE, x);
    crout_trim(ctx);
    if (!expect_ok(crout_lu(ctx, a, a, pivots, NULL)))
        return;
    expect_scratch_within(a, 0.25);
    wide swaps = fetched(pivots);
    if (!expect_pivots_in_range(swaps, n))
        return;
    for (int64_t i = 0; i < n; i++) {
        double *other = &wanted[(int64_t)creal(swaps.entries[i])], kept = *other;
        *other = wanted[i];
        wanted[i] = kept;
    }
    /* |R x| is about sqrt(n) times the norm of a column of R, and |A| is n / 2. */
    const double *got = times_vector(a, CROUT_LOWER, times_vector(a, CROUT_UPPER, x));
    double size = (double)n, residual = mean_distance(got, wanted, n) * sqrt(size);
    double ratio = residual / (size * (size / 2) * unit_roundoff(type));
    printf("%s, n = %lld: |PA - LU| / (n |A| u) is about %.3g\n", crout_type_name(type), (long long)n, ratio);
    expect_within(ratio, 1, "the probe's |PA - LU| / (n |A| u)");
}

TEST(lu_past_int32, ON_CUDA | ONLY_WHEN_HUGE)
{
    if (begin_case(PAST_INT32, "lu"))
        try_lu_in_place(CROUT_F32, PAST_INT32, false);
}

TEST(lu_scratch, ON_CUDA | ONLY_WHEN_HUGE)
{
    for (int type = CROUT_F32; type <= CROUT_F64; type++)
        for (int by_rows = 0; by_rows < 2; by_rows++)
            if (begin_case(8192, "lu"))
                try_lu_in_place(type, 8192, by_rows);
    for (int strict = 0; strict < 2; strict++)
        if (begin_case(20000, "strict %d", strict)) {
            crout_set(ctx, CROUT_SETTING_STRICT, strict);
            try_lu_in_place(CROUT_F64, 20000, strict);
            EXPECT(((crout_last_methods(ctx) & CROUT_METHOD_INT8_CORES) == 0) == strict);
        }
}

static int64_t peak_scratch(void)
{
    crout_statistics statistics = {0};
    expect_ok(crout_get_statistics(ctx, &statistics));
    return statistics.peak_scratch_bytes;
}

static void try_cholesky_in_place(int type, int64_t n, bool by_rows)
{
    /* The other entries have a norm of about 1.2 sqrt(n). */
    view a = repeating_matrix(type, n, n, 1, by_rows), pivots = output_of(CROUT_I32, n, 1, 1, BY_COLS);
    expect_ok(crout_add_scaled(ctx, crout_real(0), diagonal(a), crout_real(4 * sqrt((double)n)),
                               input_of(wide_filled(type, n, 1, 1, 1), BY_COLS), diagonal(a)));
    const double *x = random_signs(n), *below = times_vector(transposed(a), CROUT_LOWER, x);
    double *wanted = times_vector(a, CROUT_UPPER, x);
    for (int64_t i = 0; i < n; i++)
        wanted[i] += below[i] - x[i];
    crout_trim(ctx);
    if (!expect_ok(crout_cholesky(ctx, CROUT_UPPER, a, a, NULL)))
        return;
    int64_t scratch = peak_scratch();
    expect_close(times_vector(transposed(a), WHOLE, times_vector(a, WHOLE, x)), wanted, n, 1000);
    crout_trim(ctx);
    if (expect_ok(crout_lu(ctx, a, a, pivots, NULL)))
        expect_within((double)scratch / (double)peak_scratch(), 1, "the scratch, over LU's,");
}

TEST(cholesky_past_int32, ON_CUDA | ONLY_WHEN_HUGE)
{
    if (begin_case(PAST_INT32, "cholesky"))
        try_cholesky_in_place(CROUT_F32, PAST_INT32, false);
}

TEST(cholesky_scratch, ON_CUDA | ONLY_WHEN_HUGE)
{
    const int sizes[] = {8192, 10000, 20000};
    for (int type = CROUT_F32; type <= CROUT_F64; type++)
        FOR_EACH (s, sizes)
            if (begin_case(sizes[s], "cholesky"))
                try_cholesky_in_place(type, sizes[s], s == 1);
}

TEST(inverse_scratch, ON_CUDA | ONLY_WHEN_HUGE)
{
    const int64_t n = 8192;
    for (int type = CROUT_F32; type <= CROUT_F64; type++)
        for (int by_rows = 0; by_rows < 2; by_rows++) {
            if (!begin_case(n, "inv"))
                continue;
            view a = repeating_matrix(type, n, n, 1, by_rows);
            const double *x = random_signs(n), *image = times_vector(a, WHOLE, x);
            crout_trim(ctx);
            if (!expect_ok(crout_inv(ctx, a, a, NULL)))
                continue;
            expect_scratch_within(a, 1.25);
            /* Both probes are sqrt(n) times too large, which cancels. */
            double residual = mean_distance(times_vector(a, WHOLE, image), x, n);
            double norms = (double)n / 2 * mean_distance(times_vector(a, WHOLE, x), NULL, n);
            expect_within(residual / ((double)n * norms * unit_roundoff(type)), 1,
                          "the probe's |I - XA| / (n |A| |X| u)");
        }
}

static wide last_members(view batch, int64_t count)
{
    view last = members(batch, batch.count - count, count), host = crout_on_device(last, CROUT_CPU);
    host.data = case_memory((size_t)packed_bytes(last));
    gpu_read(host.data, last.data, (size_t)packed_bytes(last));
    return fetched(host);
}

TEST(batch_past_int32, ON_CUDA | ONLY_WHEN_HUGE)
{
    if (!begin_case(PAST_INT32, "inv"))
        return;
    view a = repeating_matrix(CROUT_F32, 32, 32, (1 << 21) + 100, true);
    wide before = last_members(a, 200);
    crout_trim(ctx);
    /* Among millions of random members, one may be singular. */
    EXPECT(crout_inv(ctx, a, a, NULL) == CROUT_OK && crout_wait(ctx) < CROUT_BAD_ARGUMENT);
    expect_scratch_within(a, 0.01);
    expect_inverse(before, last_members(a, 200));
}

TEST(tall_panels, ON_CUDA | ON_CUDA_PORTABLE | ONLY_WHEN_HUGE)
{
    const int heights[] = {5000, 9000, 20000, 40000, 70000, 140000};
    FOR_EACH (h, heights)
        FOR_EACH_TYPE (type)
            if ((config->flag == ON_CUDA || (h + type) % 4 == 0) && begin_case(heights[h], "lu"))
                expect_trial_of((trial){.kind = TRY_LU, .a = uniform_matrix(type, heights[h], 70, 1)}, ANY_DENSE);
}
