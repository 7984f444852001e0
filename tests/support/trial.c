#include "support/harness.h"

const char *const trial_names[] = {
    "add",      "mul",   "gram", "qr",      "lstsq",    "pinv",      "trsm",    "inv_triangular", "lu",
    "lu_solve", "solve", "inv",  "det_log", "cholesky", "solve_spd", "inv_spd", "det_log_spd"};
_Static_assert(sizeof trial_names / sizeof *trial_names == TRIAL_KINDS, "each kind of trial needs a name");

static const char no_such_kind[] = "there is no such kind of trial";

wide shuffled_matrix(int type, int64_t n, int64_t count)
{
    wide a = tame_triangles(type, n, count);
    FOR_EACH_ENTRY (a, i, j, m)
        *at(a, i, j, m) *= i == j ? 1 : 0.25;
    for (int64_t m = 0; m < count; m++)
        for (int64_t i = 0; i < n; i++) {
            int64_t other = draw_between(i, n - 1);
            for (int64_t j = 0; j < n; j++) {
                wide_number kept = *at(a, i, j, m);
                *at(a, i, j, m) = *at(a, other, j, m);
                *at(a, other, j, m) = kept;
            }
        }
    return a;
}

typedef struct trial_traits {
    wide (*make_a)(int type, int64_t n, int64_t count);
    enum { NO_B, B_LIKE_A, B_OF_COLUMNS } b;
    enum { MATRIX, MATRIX_AND_PIVOTS, MATRIX_BY_FACTORS, TWO_MATRICES, SIGN_AND_LOG } outputs;
} trial_traits;

static wide uniform_square(int type, int64_t n, int64_t count)
{
    return uniform_matrix(type, n, n, count);
}

/* The switches in this file have no default, so that the compiler names a kind that one of them lacks. */
static trial_traits traits_of(trial_kind kind)
{
    switch (kind) {
    case TRY_ADD: return (trial_traits){uniform_square, B_LIKE_A, MATRIX};
    case TRY_MUL:
    case TRY_SOLVE: return (trial_traits){uniform_square, B_OF_COLUMNS, MATRIX};
    case TRY_TRSM: return (trial_traits){tame_triangles, B_OF_COLUMNS, MATRIX};
    case TRY_INV_TRIANGULAR: return (trial_traits){tame_triangles, NO_B, MATRIX};
    case TRY_LU: return (trial_traits){uniform_square, NO_B, MATRIX_AND_PIVOTS};
    case TRY_LU_SOLVE: return (trial_traits){uniform_square, B_OF_COLUMNS, MATRIX_BY_FACTORS};
    case TRY_GRAM:
    case TRY_INV: return (trial_traits){uniform_square, NO_B, MATRIX};
    case TRY_QR: return (trial_traits){uniform_square, NO_B, TWO_MATRICES};
    case TRY_LSTSQ: return (trial_traits){shuffled_matrix, B_OF_COLUMNS, MATRIX};
    case TRY_PINV: return (trial_traits){shuffled_matrix, NO_B, MATRIX};
    case TRY_DET: return (trial_traits){shuffled_matrix, NO_B, SIGN_AND_LOG};
    case TRY_CHOLESKY:
    case TRY_INV_SPD: return (trial_traits){definite_matrix, NO_B, MATRIX};
    case TRY_SOLVE_SPD: return (trial_traits){definite_matrix, B_OF_COLUMNS, MATRIX};
    case TRY_DET_SPD: return (trial_traits){definite_matrix, NO_B, SIGN_AND_LOG};
    case TRIAL_KINDS: break;
    }
    abandon_case(no_such_kind);
}

static bool takes_triangle(trial_kind kind)
{
    return traits_of(kind).make_a == tame_triangles || traits_of(kind).make_a == definite_matrix;
}

trial trial_data(trial_kind kind, int type, int64_t n, int64_t columns, int64_t count)
{
    trial t = {.kind = kind, .flags = draw_bits() % 2 ? CROUT_LOWER : CROUT_UPPER};
    trial_traits traits = traits_of(kind);
    t.a = traits.make_a(type, n, count);
    if (traits.b != NO_B)
        t.b = uniform_matrix(type, n, traits.b == B_LIKE_A ? n : columns, count);
    return t;
}

wide stored_a(const trial *t)
{
    return takes_triangle(t->kind) ? wide_triangle_in_nan(t->a, t->flags) : t->a;
}

void place_trial(trial *t, test_layout layout)
{
    int type = t->a.type;
    int64_t count = t->b.entries && t->a.count == 1 ? t->b.count : t->a.count;
    if (takes_triangle(t->kind))
        describe_case(" flags %u,", t->flags);
    t->in_a = input_of(stored_a(t), layout);
    if (t->b.entries)
        t->in_b = input_of(t->b, layout);
    trial_traits traits = traits_of(t->kind);
    if (traits.outputs == SIGN_AND_LOG) {
        t->result = output_of(type, 1, 1, count, layout);
        t->log_magnitude = output_of(real_type(type), 1, 1, count, layout);
        return;
    }
    t->result = output_of(type, t->a.rows,
                          t->b.entries          ? t->b.cols
                          : t->kind == TRY_GRAM ? t->a.rows
                                                : t->a.cols,
                          count, layout);
    if (traits.outputs == MATRIX_AND_PIVOTS || traits.outputs == MATRIX_BY_FACTORS)
        t->pivots = pivots_for(t->a);
    if (traits.outputs == MATRIX_BY_FACTORS || traits.outputs == TWO_MATRICES)
        t->factors = output_like(t->a, layout);
}

void place_trial_apart(trial *t, int on_host)
{
    put_operands_on(on_host & 1 ? CROUT_CPU : 0);
    t->in_a = input_of(t->a, ANY_LAYOUT);
    put_operands_on(on_host & 2 ? CROUT_CPU : 0);
    t->in_b = input_of(t->b, ANY_LAYOUT);
    put_operands_on(on_host & 4 ? CROUT_CPU : 0);
    t->result = output_like(t->b, ANY_LAYOUT);
}

trial placed_trial(trial_kind kind, int type, int64_t n, int64_t columns, int64_t count, test_layout layout)
{
    trial t = trial_data(kind, type, n, columns, count);
    place_trial(&t, layout);
    return t;
}

void refill_trial(trial *t, trial data)
{
    t->a = data.a;
    t->b = data.b;
    refill(t->in_a, stored_a(t));
    if (t->b.entries)
        refill(t->in_b, t->b);
}

static crout_status factor_then_solve(crout_context *context, const trial *t, crout_report *reports)
{
    crout_status factored = crout_lu(context, t->in_a, t->factors, t->pivots, NULL);
    if (factored >= CROUT_BAD_ARGUMENT)
        return factored;
    return crout_lu_solve(context, 0, t->factors, t->pivots, t->in_b, t->result, reports);
}

crout_status run_trial(crout_context *context, const trial *t, crout_report *reports)
{
    switch (t->kind) {
    case TRY_ADD: return crout_add(context, t->in_a, t->in_b, t->result);
    case TRY_MUL: return crout_mul(context, t->in_a, t->in_b, t->result);
    case TRY_TRSM: return crout_solve_triangular(context, t->flags, t->in_a, t->in_b, t->result, reports);
    case TRY_INV_TRIANGULAR: return crout_inv_triangular(context, t->flags, t->in_a, t->result, reports);
    case TRY_LU: return crout_lu(context, t->in_a, t->result, t->pivots, reports);
    case TRY_LU_SOLVE: return factor_then_solve(context, t, reports);
    case TRY_SOLVE: return crout_solve(context, t->in_a, t->in_b, t->result, reports);
    case TRY_INV: return crout_inv(context, t->in_a, t->result, reports);
    case TRY_DET: return crout_det_log(context, t->in_a, t->result, t->log_magnitude, reports);
    case TRY_GRAM: return crout_gram(context, t->in_a, t->result);
    case TRY_QR: return crout_qr_explicit(context, t->in_a, t->result, t->factors, reports);
    case TRY_LSTSQ: return crout_lstsq(context, CROUT_DEFAULT_RCOND, t->in_a, t->in_b, t->result, reports);
    case TRY_PINV: return crout_pinv(context, CROUT_DEFAULT_RCOND, t->in_a, t->result, reports);
    case TRY_CHOLESKY: return crout_cholesky(context, t->flags, t->in_a, t->result, reports);
    case TRY_SOLVE_SPD: return crout_solve_spd(context, t->flags, t->in_a, t->in_b, t->result, reports);
    case TRY_INV_SPD: return crout_inv_spd(context, t->flags, t->in_a, t->result, reports);
    case TRY_DET_SPD: return crout_det_log_spd(context, t->flags, t->in_a, t->result, t->log_magnitude, reports);
    case TRIAL_KINDS: break;
    }
    abandon_case(no_such_kind);
}

static bool expect_sum(wide a, wide b, wide result)
{
    wide sum = wide_zeros(a.type, result.rows, result.cols, result.count);
    FOR_EACH_ENTRY (sum, i, j, m)
        *at(sum, i, j, m) = rounded_to(a.type, *at(a, i, j, m) + *at(b, i, j, m));
    return expect_equal(result, sum, "the sum");
}

bool expect_trial_result(const trial *t)
{
    wide result = fetched(t->result);
    switch (t->kind) {
    case TRY_ADD: return expect_sum(t->a, t->b, result);
    case TRY_MUL: return expect_product(1, t->a, t->b, 0, result, result);
    case TRY_TRSM: return expect_triangular_solution(t->flags, 1, t->a, t->b, result);
    case TRY_INV_TRIANGULAR:
        return expect_equal(result, wide_triangle(result, t->flags), "the triangle") &&
               expect_inverse(wide_triangle(t->a, t->flags), result);
    case TRY_LU: return expect_factors(t->a, result, fetched(t->pivots));
    case TRY_LU_SOLVE:
    case TRY_SOLVE_SPD:
    case TRY_LSTSQ:
    case TRY_SOLVE: return expect_solution(t->a, t->b, result);
    case TRY_QR: return expect_qr(t->a, result, fetched(t->factors));
    case TRY_PINV:
    case TRY_INV: return expect_inverse(t->a, result);
    case TRY_GRAM: return expect_hermitian(result) && expect_product(1, t->a, wide_adjoint(t->a), 0, result, result);
    case TRY_CHOLESKY: return expect_cholesky(t->a, t->flags & CROUT_UPPER ? wide_adjoint(result) : result);
    case TRY_INV_SPD: return expect_hermitian(result) && expect_inverse(t->a, result);
    case TRY_DET_SPD:
    case TRY_DET: return expect_determinants(t->a, result, fetched(t->log_magnitude));
    case TRIAL_KINDS: break;
    }
    abandon_case(no_such_kind);
}

bool expect_trial(const trial *t)
{
    crout_report *reports = t->kind >= TRY_TRSM && draw_bits() % 2 ? blank_reports(t->result.count) : NULL;
    bool good = expect_ok(run_trial(ctx, t, reports));
    for (int64_t m = 0; good && reports && m < t->result.count; m++)
        good = expect_verdict(reports[m], CROUT_OK, -1);
    return good && expect_trial_result(t);
}

bool expect_trial_of(trial data, test_layout layout)
{
    place_trial(&data, layout);
    return expect_trial(&data);
}

/* Destroys `a`. Returns the log of the determinant's magnitude. */
static double eliminate(wide a, wide_number *sign)
{
    long double log_magnitude = 0;
    *sign = 1;
    for (int64_t k = 0; k < a.rows; k++) {
        int64_t best = k;
        for (int64_t i = k; i < a.rows; i++)
            best = modulus_of(*at(a, i, k, 0)) > modulus_of(*at(a, best, k, 0)) ? i : best;
        wide_number pivot = *at(a, best, k, 0), *column = at(a, 0, k, 0);
        column[best] = column[k];
        *sign *= (best == k ? 1 : -1) * (pivot / modulus_of(pivot));
        log_magnitude += log(modulus_of(pivot));
        for (int64_t j = k + 1; j < a.cols; j++) {
            wide_number *target = at(a, 0, j, 0), factor = target[best] / pivot;
            target[best] = target[k];
            for (int64_t i = k + 1; i < a.rows; i++)
                target[i] -= factor * column[i];
        }
    }
    return (double)log_magnitude;
}

bool expect_determinants(wide a, wide signs, wide logs)
{
    wide work = wide_copy(a);
    bool good = true;
    for (int64_t m = 0; good && m < a.count; m++) {
        wide_number sign;
        double log_magnitude = eliminate(wide_member(work, m), &sign);
        double limit = (RATIO_LIMIT * (double)a.rows + 4 * fabs(log_magnitude)) * unit_roundoff(a.type);
        good = expect_within(modulus_of(*at(signs, 0, 0, m) - sign), limit, "the error of the determinant's sign") &&
               expect_within(fabs(creal(*at(logs, 0, 0, m)) - log_magnitude), limit, "the error of its log");
    }
    return good;
}
