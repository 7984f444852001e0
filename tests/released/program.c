/* A program that knows only the released header. It calls every function there, in today's shared library. */
#include "include/crout.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OK(call) assert_int_equal(call, CROUT_OK)
#define NEAR(found, expected) assert_true(fabs((found) - (expected)) < 1e-12)
/* Asserts the entries of a view of doubles, member by member and row by row. */
#define HOLDS(view, ...)                                                                                               \
    assert_entries(view, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

static const double a_entries[] = {1, 2, 4, 1}, b_entries[] = {5, 6}, singular_entries[] = {1, 2, 2, 4};
static double square_entries[4], column_entries[2];
static crout_view a, b, square, column;

static void assert_entries(crout_view found, const double *expected, size_t count)
{
    assert_int_equal(found.type, CROUT_F64);
    assert_int_equal(found.rows * found.cols * found.count, count);
    for (size_t i = 0; i < count; i++) {
        int64_t row = (int64_t)i / found.cols % found.rows, member = (int64_t)i / found.cols / found.rows;
        int64_t at = member * found.batch_stride + row * found.row_stride + (int64_t)i % found.cols * found.col_stride;
        NEAR(((const double *)found.data)[at], expected[i]);
    }
}

static void names(void **state)
{
    (void)state;
    assert_non_null(strchr(crout_version(), '.'));
    assert_string_not_equal(crout_status_name(CROUT_SINGULAR), crout_status_name(CROUT_OK));
    assert_string_equal(crout_type_name(CROUT_C128), "c128");
    assert_int_equal(crout_type_size(CROUT_C64), 8);
    assert_int_equal(crout_format_of_name("a.MTX.gz"), CROUT_FORMAT_MATRIX_MARKET);
}

static void views(void **state)
{
    (void)state;
    HOLDS(crout_by_cols(a_entries, 2, 2), 1, 4, 2, 1);
    HOLDS(crout_transposed(a), 1, 4, 2, 1);
    HOLDS(crout_block(a, 1, 0, 1, 2), 4, 1);
    HOLDS(crout_with_strides(a, 0, 2, 0), 1, 4, 1, 4);
    HOLDS(crout_members(crout_batch(crout_by_rows(a_entries, 1, 2), 2), 1, 1), 4, 1);
    assert_int_equal(crout_on_device(a, 3).device, 3);
    assert_int_equal(crout_copy(NULL, a, crout_read_only(square)), CROUT_BAD_ARGUMENT);

    double complex z[] = {1 + 2 * I, 3 * I}, found[2];
    OK(crout_copy(NULL, crout_adjoint(crout_by_rows(z, 1, 2)), crout_by_rows(found, 2, 1)));
    assert_true(found[0] == 1 - 2 * I && found[1] == -3 * I);
    assert_int_equal(crout_conjugated(crout_by_rows(z, 1, 2)).flags, CROUT_VIEW_CONJUGATED);
}

static int cancel(const char *doing, double fraction_done, void *calls)
{
    (void)doing, (void)fraction_done;
    return ++*(int *)calls;
}

static void contexts(void **state)
{
    (void)state;
    crout_context *context = NULL;
    crout_device_info info;
    crout_statistics statistics;
    int64_t value = 0;
    OK(crout_describe_device(CROUT_CPU, &info));
    assert_true(info.processors > 0 && info.memory_bytes > 0);
    assert_int_equal(crout_describe_device(crout_gpu_count(), &info), CROUT_NO_DEVICE);

    OK(crout_context_create(CROUT_CPU, &context));
    OK(crout_set(context, CROUT_SETTING_GPU_MEMORY, 1 << 30));
    OK(crout_get(context, CROUT_SETTING_GPU_MEMORY, &value));
    assert_int_equal(value, 1 << 30);
    OK(crout_set_stream(context, NULL));
    OK(crout_mul(context, a, a, square));
    OK(crout_wait(context));
    OK(crout_trim(context));
    OK(crout_get_statistics(context, &statistics));
    assert_true(statistics.device == CROUT_CPU && statistics.operations == 16 && statistics.scratch_bytes == 0);

    /* This product is long enough to report progress. */
    enum { ORDER = 1024, COUNT = 64 };
    const float one = 1;
    crout_view ones = crout_with_strides(crout_by_rows(&one, ORDER, ORDER), 0, 0, 0), products;
    int calls = 0;
    OK(crout_allocate(CROUT_CPU, CROUT_F32, ORDER, ORDER, COUNT, &products));
    OK(crout_set_progress(context, cancel, &calls));
    assert_int_equal(crout_mul(context, crout_batch(ones, COUNT), ones, products), CROUT_CANCELLED);
    assert_true(calls > 0);
    crout_free(products);
    crout_context_free(context);
}

static void uploads(void **state)
{
    (void)state;
    crout_view uploaded;
    crout_status status = crout_upload(NULL, a, &uploaded);
    assert_int_equal(status, crout_gpu_count() > 0 ? CROUT_OK : CROUT_NO_DEVICE);
    if (status == CROUT_OK) {
        OK(crout_copy(NULL, uploaded, square));
        HOLDS(square, 1, 2, 4, 1);
        crout_free(uploaded);
    }
}

static void sums_and_products(void **state)
{
    (void)state;
    OK(crout_add(NULL, a, a, square));
    HOLDS(square, 2, 4, 8, 2);
    OK(crout_add_scaled(NULL, crout_real(3), a, crout_real(-2), square, square));
    HOLDS(square, -1, -2, -4, -1);
    OK(crout_mul(NULL, a, b, column));
    HOLDS(column, 17, 26);
    OK(crout_mul_scaled(NULL, crout_real(2), a, b, crout_real(1), column));
    HOLDS(column, 51, 78);
}

static void triangles(void **state)
{
    (void)state;
    OK(crout_solve_triangular(NULL, CROUT_UPPER, a, b, column, NULL));
    HOLDS(column, -7, 6);
    OK(crout_trsm(NULL, CROUT_LOWER | CROUT_UNIT, crout_real(2), a, b, column, NULL));
    HOLDS(column, 10, -28);
    OK(crout_inv_triangular(NULL, CROUT_LOWER, a, square, NULL));
    HOLDS(square, 1, 0, -4, 1);
}

static void systems(void **state)
{
    (void)state;
    crout_report report;
    OK(crout_solve(NULL, a, b, column, &report));
    HOLDS(column, 1, 2);
    assert_true(report.verdict == CROUT_OK && report.pivot == -1 && report.rcond > 0.1);
    assert_true(report.backward_error < 1e-15 && report.forward_error < 1e-14);
    OK(crout_inv(NULL, a, square, NULL));
    HOLDS(square, -1.0 / 7, 2.0 / 7, 4.0 / 7, -1.0 / 7);
    assert_int_equal(crout_inv(NULL, crout_by_rows(singular_entries, 2, 2), square, &report), CROUT_SINGULAR);
    assert_true(report.pivot == 1 && isnan(square_entries[0]) && strstr(crout_last_error(), "singular"));
}

static void factors(void **state)
{
    (void)state;
    int32_t swaps[2];
    crout_view pivots = crout_by_rows(swaps, 2, 1);
    OK(crout_lu(NULL, a, square, pivots, NULL));
    HOLDS(square, 4, 1, 0.25, 1.75);
    assert_true(swaps[0] == 1 && swaps[1] == 1);
    OK(crout_lu_solve(NULL, 0, square, pivots, b, column, NULL));
    HOLDS(column, 1, 2);

    crout_factors *kept[2];
    OK(crout_factor(NULL, a, &kept[0], NULL));
    OK(crout_factors_from_lu(NULL, square, pivots, &kept[1], NULL));
    for (int i = 0; i < 2; i++) {
        crout_determinant determinant;
        OK(crout_factors_solve(NULL, CROUT_TRANSPOSE, kept[i], b, column, NULL));
        HOLDS(column, 19.0 / 7, 4.0 / 7);
        OK(crout_factors_inv(NULL, kept[i], square, NULL));
        HOLDS(square, -1.0 / 7, 2.0 / 7, 4.0 / 7, -1.0 / 7);
        OK(crout_factors_det(NULL, kept[i], &determinant, NULL));
        NEAR(crout_determinant_value(determinant).re, -7);
        crout_factors_free(kept[i]);
    }
}

static void measures(void **state)
{
    (void)state;
    crout_determinant determinant;
    crout_view first = crout_block(column, 0, 0, 1, 1), second = crout_block(column, 1, 0, 1, 1);
    OK(crout_det(NULL, a, &determinant, NULL));
    assert_true(determinant.mantissa.re == -0.875 && determinant.exponent == 3);
    NEAR(crout_determinant_sign(determinant).re, -1);
    NEAR(crout_determinant_log(determinant), log(7));
    OK(crout_det_log(NULL, a, first, second, NULL));
    HOLDS(column, -1, log(7));
    OK(crout_det_plain(NULL, crout_by_rows(singular_entries, 2, 2), first, NULL));
    OK(crout_norm(NULL, CROUT_NORM_FROBENIUS, a, second));
    HOLDS(column, 0, sqrt(22));
    OK(crout_rcond(NULL, a, first, NULL));
    assert_true(column_entries[0] > 0.27 && column_entries[0] <= 1);
}

static void assert_is_a(crout_view made)
{
    HOLDS(made, 1, 2, 4, 1);
    crout_free(made);
}

static void files(void **state)
{
    (void)state;
    crout_view made;
    crout_file_info info;
    OK(crout_parse(NULL, "1 2; 4 1", NULL, &made, NULL));
    assert_is_a(made);

    char path[] = "released-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    OK(crout_write(NULL, path, a, &(crout_write_options){.format = CROUT_FORMAT_NPY}));
    OK(crout_read(NULL, path, NULL, &made, &info));
    assert_true(info.format == CROUT_FORMAT_NPY && info.dimensions == 2);
    assert_is_a(made);
    const char table[] = "heading\n1,0;2\n4;1\n";
    OK(crout_write_bytes(NULL, path, table, strlen(table)));
    OK(crout_read(NULL, path, &(crout_read_options){.separator = ';', .decimal_mark = ',', .skip_rows = 1}, &made,
                  NULL));
    assert_is_a(made);
    assert_int_equal(unlink(path), 0);

    int ends[2];
    assert_int_equal(pipe(ends), 0);
    OK(crout_write_descriptor(NULL, ends[1], "a pipe", a, NULL));
    assert_int_equal(close(ends[1]), 0);
    OK(crout_read_descriptor(NULL, ends[0], "a pipe", NULL, &made, NULL));
    assert_is_a(made);
    assert_int_equal(close(ends[0]), 0);
}

int main(void)
{
    a = crout_by_rows(a_entries, 2, 2);
    b = crout_by_rows(b_entries, 2, 1);
    square = crout_by_rows(square_entries, 2, 2);
    column = crout_by_rows(column_entries, 2, 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(names),
                                       cmocka_unit_test(views),
                                       cmocka_unit_test(contexts),
                                       cmocka_unit_test(uploads),
                                       cmocka_unit_test(sums_and_products),
                                       cmocka_unit_test(triangles),
                                       cmocka_unit_test(systems),
                                       cmocka_unit_test(factors),
                                       cmocka_unit_test(measures),
                                       cmocka_unit_test(files)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
