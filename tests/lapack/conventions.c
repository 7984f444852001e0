/* What Debian's test programs leave out: bad matrices, crout's failures, slabs, threads and forks.
 * Run it with CROUT_LAPACK_THRESHOLD=0. */
#include "crout_lapack.h"
#include "routines.h"

#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { N = 6, LEADING = 7 };

/* ---- crout's operations, which ruin their output and fail when told to ---- */

static atomic_int crout_calls, call_to_fail;
static crout_status failure = CROUT_NO_MEMORY;

#define FUNCTION_IN(library, name) (__extension__(__typeof__(name) *) dlsym(library, #name))

static bool fails(crout_view output)
{
    if (++crout_calls != call_to_fail)
        return false;
    for (int64_t j = 0; j < output.cols; j++)
        for (int64_t i = 0; i < output.rows; i++)
            ((double *)output.data)[i * output.row_stride + j * output.col_stride] = 999;
    return true;
}

crout_status crout_mul_scaled(crout_context *context, crout_scalar alpha, crout_view a, crout_view b, crout_scalar beta,
                              crout_view c)
{
    return fails(c) ? failure : FUNCTION_IN(RTLD_NEXT, crout_mul_scaled)(context, alpha, a, b, beta, c);
}

crout_status crout_trsm(crout_context *context, unsigned flags, crout_scalar alpha, crout_view t, crout_view b,
                        crout_view x, crout_report *reports)
{
    return fails(x) ? failure : FUNCTION_IN(RTLD_NEXT, crout_trsm)(context, flags, alpha, t, b, x, reports);
}

crout_status crout_lu(crout_context *context, crout_view a, crout_view lu, crout_view pivots, crout_report *reports)
{
    return fails(lu) ? failure : FUNCTION_IN(RTLD_NEXT, crout_lu)(context, a, lu, pivots, reports);
}

crout_status crout_lu_solve(crout_context *context, unsigned flags, crout_view lu, crout_view pivots, crout_view b,
                            crout_view x, crout_report *reports)
{
    return fails(x) ? failure : FUNCTION_IN(RTLD_NEXT, crout_lu_solve)(context, flags, lu, pivots, b, x, reports);
}

crout_status crout_mul_triangle(crout_context *context, unsigned flags, crout_scalar alpha, crout_view a, crout_view b,
                                crout_scalar beta, crout_view c)
{
    return fails(c) ? failure : FUNCTION_IN(RTLD_NEXT, crout_mul_triangle)(context, flags, alpha, a, b, beta, c);
}

crout_status crout_cholesky(crout_context *context, unsigned flags, crout_view a, crout_view factor,
                            crout_report *reports)
{
    return fails(factor) ? failure : FUNCTION_IN(RTLD_NEXT, crout_cholesky)(context, flags, a, factor, reports);
}

crout_status crout_cholesky_solve(crout_context *context, unsigned flags, crout_view factor, crout_view b, crout_view x,
                                  crout_report *reports)
{
    return fails(x) ? failure : FUNCTION_IN(RTLD_NEXT, crout_cholesky_solve)(context, flags, factor, b, x, reports);
}

crout_status crout_cholesky_inv(crout_context *context, unsigned flags, crout_view factor, crout_view x,
                                crout_report *reports)
{
    return fails(x) ? failure : FUNCTION_IN(RTLD_NEXT, crout_cholesky_inv)(context, flags, factor, x, reports);
}

crout_status crout_qr(crout_context *context, crout_view a, crout_view qr, crout_view tau, crout_report *reports)
{
    return fails(qr) ? failure : FUNCTION_IN(RTLD_NEXT, crout_qr)(context, a, qr, tau, reports);
}

crout_status crout_qr_apply(crout_context *context, unsigned flags, crout_view qr, crout_view tau, crout_view b,
                            crout_view x)
{
    return fails(x) ? failure : FUNCTION_IN(RTLD_NEXT, crout_qr_apply)(context, flags, qr, tau, b, x);
}

/* ---- Each routine on the same operands, from either library ---- */

typedef struct operands {
    double a[LEADING * N], b[LEADING * N], c[LEADING * N];
    int ipiv[N], info;
} operands;

typedef void routine_call(void *library, operands *o);

static void *system_lapack;

static operands usual_operands(void)
{
    operands o = {.ipiv = {3, 2, 6, 4, 6, 6}};
    for (int i = 0; i < LEADING * N; i++) {
        o.a[i] = sin(i * i + 1);
        o.b[i] = cos(i * i);
        o.c[i] = i;
    }
    for (int i = 0; i < N; i++) /* either triangle of C then stands for a positive definite matrix */
        o.c[i + i * LEADING] += 300;
    return o;
}

static void call_gemm(void *library, operands *o)
{
    FUNCTION_IN(library, dgemm_)
    ("t", "n", INT(N), INT(N), INT(N), DOUBLE(2), o->a, INT(LEADING), o->b, INT(LEADING), DOUBLE(3), o->c,
     INT(LEADING));
}

static void call_trsm(void *library, operands *o)
{
    FUNCTION_IN(library, dtrsm_)("l", "u", "n", "n", INT(N), INT(N), DOUBLE(2), o->a, INT(LEADING), o->b, INT(LEADING));
}

static void call_getrf(void *library, operands *o)
{
    FUNCTION_IN(library, dgetrf_)(INT(N), INT(N), o->a, INT(LEADING), o->ipiv, &o->info);
}

static void call_getrs(void *library, operands *o)
{
    FUNCTION_IN(library, dgetrs_)("t", INT(N), INT(N), o->a, INT(LEADING), o->ipiv, o->b, INT(LEADING), &o->info);
}

static void call_getri(void *library, operands *o)
{
    double work[N];
    FUNCTION_IN(library, dgetri_)(INT(N), o->a, INT(LEADING), o->ipiv, work, INT(N), &o->info);
}

static void call_gesv(void *library, operands *o)
{
    FUNCTION_IN(library, dgesv_)(INT(N), INT(N), o->a, INT(LEADING), o->ipiv, o->b, INT(LEADING), &o->info);
}

static void call_syrk(void *library, operands *o)
{
    FUNCTION_IN(library, dsyrk_)
    ("l", "t", INT(N), INT(N), DOUBLE(2), o->a, INT(LEADING), DOUBLE(3), o->c, INT(LEADING));
}

static void call_potrf(void *library, operands *o)
{
    FUNCTION_IN(library, dpotrf_)("u", INT(N), o->c, INT(LEADING), &o->info);
}

static void call_potrs(void *library, operands *o)
{
    FUNCTION_IN(library, dpotrs_)("l", INT(N), INT(N), o->a, INT(LEADING), o->b, INT(LEADING), &o->info);
}

static void call_potri(void *library, operands *o)
{
    FUNCTION_IN(library, dpotri_)("u", INT(N), o->c, INT(LEADING), &o->info);
}

static void call_posv(void *library, operands *o)
{
    FUNCTION_IN(library, dposv_)("l", INT(N), INT(N), o->c, INT(LEADING), o->b, INT(LEADING), &o->info);
}

static void call_geqrf(void *library, operands *o)
{
    double work[N];
    FUNCTION_IN(library, dgeqrf_)(INT(N), INT(N - 1), o->a, INT(LEADING), o->c, work, INT(N), &o->info);
}

static void call_tall_gels(void *library, operands *o)
{
    double work[2 * N];
    FUNCTION_IN(library, dgels_)
    ("n", INT(N), INT(N - 2), INT(N), o->a, INT(LEADING), o->b, INT(LEADING), work, INT(2 * N), &o->info);
}

static void call_wide_gels(void *library, operands *o)
{
    double work[2 * N];
    FUNCTION_IN(library, dgels_)
    ("n", INT(N - 2), INT(N), INT(N), o->a, INT(LEADING), o->b, INT(LEADING), work, INT(2 * N), &o->info);
}

static routine_call *const routines[] = {call_gemm, call_trsm,  call_getrf,     call_getrs,    call_getri,
                                         call_gesv, call_syrk,  call_potrf,     call_potrs,    call_potri,
                                         call_posv, call_geqrf, call_tall_gels, call_wide_gels};
enum { ROUTINE_COUNT = sizeof routines / sizeof *routines };

static bool entries_agree(const double *ours, const double *theirs)
{
    for (int i = 0; i < LEADING * N; i++) {
        bool same = ours[i] == theirs[i] || (isnan(ours[i]) && isnan(theirs[i]));
        if (!same && !(isfinite(theirs[i]) && fabs(ours[i] - theirs[i]) <= 1e-9 * (1 + fabs(theirs[i]))))
            return false;
    }
    return true;
}

static bool agrees_with_system(routine_call *call, operands ours)
{
    operands theirs = ours;
    call(RTLD_DEFAULT, &ours);
    call(system_lapack, &theirs);
    return entries_agree(ours.a, theirs.a) && entries_agree(ours.b, theirs.b) && entries_agree(ours.c, theirs.c) &&
           ours.info == theirs.info && memcmp(ours.ipiv, theirs.ipiv, sizeof ours.ipiv) == 0;
}

static void expect_all_to_agree(operands o, int failing_call)
{
    for (int i = 0; i < ROUTINE_COUNT; i++) {
        call_to_fail = failing_call ? crout_calls + failing_call : 0;
        if (!agrees_with_system(routines[i], o))
            fail_msg("routine %d differs from the system's", i);
    }
    call_to_fail = 0;
}

/* ---- Tests ---- */

static void good_matrices_reach_crout(void **state)
{
    (void)state;
    for (int i = 0; i < ROUTINE_COUNT; i++) {
        operands o = usual_operands();
        int before = crout_calls;
        routines[i](RTLD_DEFAULT, &o);
        bool fits = routines[i] == call_tall_gels || routines[i] == call_wide_gels;
        assert_int_equal(crout_calls - before, fits ? 3 : routines[i] == call_gesv || routines[i] == call_posv ? 2 : 1);
    }
    expect_all_to_agree(usual_operands(), 0);
}

static void nan_and_inf_spread_as_in_lapack(void **state)
{
    (void)state;
    for (int place = 0; place < 4; place++) {
        operands o = usual_operands();
        (place % 2 ? o.a : o.b)[1 + 3 * LEADING] = place / 2 ? INFINITY : NAN;
        expect_all_to_agree(o, 0);
    }
}

static void zero_pivots_give_info_or_inf(void **state)
{
    (void)state;
    operands o = usual_operands();
    memset(&o.a[2 * LEADING], 0, N * sizeof *o.a);
    memset(&o.a[4 * LEADING], 0, N * sizeof *o.a);
    expect_all_to_agree(o, 0);
    call_gesv(RTLD_DEFAULT, &o);
    assert_int_equal(o.info, 3);
}

static void an_indefinite_matrix_gets_the_systems_unfinished_factor(void **state)
{
    (void)state;
    operands o = usual_operands();
    o.c[3 + 3 * LEADING] = -1;
    assert_true(agrees_with_system(call_potrf, o) && agrees_with_system(call_posv, o));
    call_potrf(RTLD_DEFAULT, &o);
    assert_int_equal(o.info, 4);
}

static void herk_ignores_the_imaginary_parts_of_the_diagonal(void **state)
{
    (void)state;
    double c[] = {1, NAN};
    zherk_("L", "N", INT(1), INT(1), DOUBLE(2), (const double[]){3, 4}, INT(1), DOUBLE(3), c, INT(1));
    assert_true(c[0] == 53 && c[1] == 0);
}

static void pivots_may_point_backwards(void **state)
{
    (void)state;
    operands o = usual_operands();
    o.ipiv[4] = 1;
    assert_true(agrees_with_system(call_getrs, o));
}

static void failures_are_undone(void **state)
{
    (void)state;
    expect_all_to_agree(usual_operands(), 1);
    expect_all_to_agree(usual_operands(), 2);
    expect_all_to_agree(usual_operands(), 3);
    good_matrices_reach_crout(state);
}

static void zero_factors_hide_their_operands(void **state)
{
    (void)state;
    double c[] = {NAN, NAN}, b[] = {NAN, INFINITY};
    dgemm_("N", "N", INT(2), INT(1), INT(2), DOUBLE(0), NULL, INT(2), NULL, INT(2), DOUBLE(0), c, INT(2));
    dtrsm_("L", "L", "N", "N", INT(2), INT(1), DOUBLE(0), NULL, INT(2), b, INT(2));
    assert_true(c[0] == 0 && c[1] == 0 && b[0] == 0 && b[1] == 0);
}

static void a_workspace_query_changes_nothing_else(void **state)
{
    (void)state;
    double size = 0;
    int info = 1;
    dgetri_(INT(1000), NULL, INT(1000), NULL, &size, INT(-1), &info);
    assert_true(info == 0 && size >= 1000);
}

/* C is past the size of a slab, and the second slab fails. */
static void slabs_join_up(void **state)
{
    (void)state;
    enum { ROWS = 3000, COLS = 3001 };
    static double a[ROWS], b[2 * COLS];
    double *c = calloc((size_t)ROWS * COLS, sizeof *c);
    for (int i = 0; i < 2 * COLS; i++)
        b[i] = a[i % ROWS] = i;
    for (int round = 0; round < 4; round++) {
        int before = crout_calls;
        call_to_fail = round / 2 ? before + 2 : 0;
        dgemm_("N", round % 2 ? "T" : "N", INT(ROWS), INT(COLS), INT(1), DOUBLE(1), a, INT(ROWS), b,
               INT(round % 2 ? COLS : 2), DOUBLE(1), c, INT(ROWS));
        assert_int_equal(crout_calls - before, 2);
    }
    int wrong = 0;
    for (int j = 0; j < COLS; j++)
        for (int i = 0; i < ROWS; i++)
            wrong += c[i + j * ROWS] != 2 * a[i] * (b[j] + b[2 * j]);
    free(c);
    assert_int_equal(wrong, 0);
}

static void floating_point_flags_stay_as_they_were(void **state)
{
    (void)state;
    double c = 0;
    (void)feclearexcept(FE_ALL_EXCEPT);
    dgemm_("N", "N", INT(1), INT(1), INT(1), DOUBLE(1), DOUBLE(1e300), INT(1), DOUBLE(1e300), INT(1), DOUBLE(0), &c,
           INT(1));
    assert_true(!fetestexcept(FE_OVERFLOW | FE_INVALID) && isinf(c));
}

static void *compare_all(void *agreed)
{
    *(bool *)agreed = true;
    for (int i = 0; i < 20 * ROUTINE_COUNT; i++)
        *(bool *)agreed &= agrees_with_system(routines[i % ROUTINE_COUNT], usual_operands());
    return NULL;
}

static void threads_call_at_once(void **state)
{
    (void)state;
    pthread_t threads[4];
    bool agreed[4];
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, compare_all, &agreed[i]), 0);
    for (int i = 0; i < 4; i++)
        assert_true(pthread_join(threads[i], NULL) == 0 && agreed[i]);
}

static void a_child_goes_on_after_a_fork(void **state)
{
    (void)state;
    bool agreed = false;
    pid_t child = fork();
    if (child == 0) {
        compare_all(&agreed);
        _exit(!agreed);
    }
    int status = -1;
    assert_true(waitpid(child, &status, 0) == child && status == 0);
}

static void a_missing_device_is_refused(void **state)
{
    assert_int_equal(crout_lapack_set_device(1000), CROUT_NO_DEVICE);
    good_matrices_reach_crout(state);
}

/* This test comes last, since the library never returns to a GPU that has failed. */
static void a_failed_gpu_is_left_alone(void **state)
{
    (void)state;
    failure = CROUT_DEVICE_FAILED;
    expect_all_to_agree(usual_operands(), 1);
    int before = crout_calls;
    assert_int_equal(crout_lapack_set_device(CROUT_AUTO), CROUT_OK);
    expect_all_to_agree(usual_operands(), 1);
    assert_int_equal(crout_calls, before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(good_matrices_reach_crout),
        cmocka_unit_test(nan_and_inf_spread_as_in_lapack),
        cmocka_unit_test(zero_pivots_give_info_or_inf),
        cmocka_unit_test(an_indefinite_matrix_gets_the_systems_unfinished_factor),
        cmocka_unit_test(herk_ignores_the_imaginary_parts_of_the_diagonal),
        cmocka_unit_test(pivots_may_point_backwards),
        cmocka_unit_test(failures_are_undone),
        cmocka_unit_test(zero_factors_hide_their_operands),
        cmocka_unit_test(a_workspace_query_changes_nothing_else),
        cmocka_unit_test(slabs_join_up),
        cmocka_unit_test(floating_point_flags_stay_as_they_were),
        cmocka_unit_test(threads_call_at_once),
        cmocka_unit_test(a_child_goes_on_after_a_fork),
        cmocka_unit_test(a_missing_device_is_refused),
        cmocka_unit_test(a_failed_gpu_is_left_alone),
    };
    system_lapack = dlopen("liblapack.so.3", RTLD_LAZY | RTLD_LOCAL);
    if (!system_lapack || crout_lapack_set_device(crout_gpu_count() > 0 ? 0 : CROUT_CPU) != CROUT_OK) {
        print_error("%s\n", system_lapack ? crout_last_error() : dlerror());
        return 1;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
