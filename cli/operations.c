/* The commands that turn matrices into a matrix. */
#include "session.h"

#include <math.h>

void begin_work(session *s)
{
    s->work_seconds = -seconds_now();
}

crout_status end_work(session *s, crout_status status)
{
    s->work_seconds += seconds_now();
    s->methods = crout_last_methods(s->context);
    s->computed = status < CROUT_BAD_ARGUMENT && crout_get_statistics(s->context, &s->statistics) == CROUT_OK;
    return status;
}

bool make_result(session *s, int type, int64_t rows, int64_t cols, int dimensions)
{
    s->result.dimensions = is_batch(s) ? 3 : dimensions;
    return check_destinations(s) &&
           succeeded(s, crout_allocate(CROUT_CPU, type, rows, cols, s->count, &s->result.view));
}

static bool make_result_like(session *s, const operand *model)
{
    return make_result(s, model->view.type, model->view.rows, model->view.cols, model->dimensions);
}

static bool take_a_as_result(session *s)
{
    s->result = s->operands[0];
    s->operands[0].view.data = NULL;
    return check_destinations(s);
}

bool run_convert(session *s)
{
    return read_operands(s) && take_a_as_result(s) && write_result(s);
}

bool run_transpose(session *s)
{
    if (!read_operands(s))
        return false;
    crout_view a = s->operands[0].view;
    a = asks(&s->request, OPTION_CONJUGATE) ? crout_adjoint(a) : crout_transposed(a);
    return make_result(s, a.type, a.rows, a.cols, 2) && succeeded(s, crout_copy(s->host, a, s->result.view)) &&
           write_result(s);
}

bool run_add(session *s)
{
    const operand *a = &s->operands[0], *b = &s->operands[1];
    if (!read_operands(s) || !require_same_shape(s) || !make_result_like(s, a->dimensions > b->dimensions ? a : b))
        return false;
    begin_work(s);
    return succeeded(s, end_work(s, crout_add(s->context, a->view, b->view, s->result.view))) && write_result(s);
}

bool run_mul(session *s)
{
    const operand *a = &s->operands[0], *b = &s->operands[1];
    if (!read_operands(s) || !require_rows_of_b(s, a->view.cols) ||
        !make_result(s, a->view.type, a->view.rows, b->view.cols, b->dimensions))
        return false;
    begin_work(s);
    return succeeded(s, end_work(s, crout_mul(s->context, a->view, b->view, s->result.view))) && write_result(s);
}

static bool is_zero_above_diagonal(crout_view a)
{
    for (int64_t member = 0; member < a.count && a.rows > 1; member++) {
        for (int64_t row = 0; row < a.rows; row++) {
            for (int64_t col = row + 1; col < a.cols; col++) {
                crout_scalar entry = entry_of(a, row, col, member);
                if (entry.re != 0 || entry.im != 0)
                    return false;
            }
        }
    }
    return true;
}

static void warn_of_other_triangle(session *s, const char *instead)
{
    unsigned triangle = s->request.triangle;
    crout_view a = s->operands[0].view;
    bool upper = triangle & CROUT_UPPER;
    if (triangle && !(triangle & CROUT_UNIT) && !is_zero_above_diagonal(upper ? crout_transposed(a) : a))
        note(s, "warning: A isn't zero %s its diagonal, but only its %s triangle is used; for all of A, use %s",
             upper ? "below" : "above", upper ? "upper" : "lower", instead);
}

static bool prepare_system(session *s)
{
    return read_operands(s) && require_square(s) && require_rows_of_b(s, s->operands[0].view.rows) &&
           make_result_like(s, &s->operands[1]) && make_reports(s);
}

bool run_trsm(session *s)
{
    if (!prepare_system(s))
        return false;
    warn_of_other_triangle(s, "crout solve");
    begin_work(s);
    crout_status status = crout_solve_triangular(s->context, s->request.triangle, s->operands[0].view,
                                                 s->operands[1].view, s->result.view, s->reports);
    return judge(s, end_work(s, status)) && write_result(s);
}

static double one_norm(const session *s, crout_view a)
{
    double storage = 0;
    crout_view norm = crout_view_by_rows(&storage, is_single(a.type) ? CROUT_F32 : CROUT_F64, 0, 1, 1);
    return crout_norm(s->host, CROUT_NORM_ONE, a, norm) == CROUT_OK ? entry_of(norm, 0, 0, 0).re : NAN;
}

/* Measures |B - A X| / (|A| |X|), independently of the solver's own report. B is overwritten. */
static void measure_residual(session *s)
{
    crout_view a = s->operands[0].view, b = s->operands[1].view, x = s->result.view;
    if (is_batch(s))
        return;
    fill_other_triangle(s);
    if (crout_mul_scaled(s->context, crout_real(-1), a, x, crout_real(1), b) != CROUT_OK)
        return;
    double residual = one_norm(s, b);
    s->residual = residual == 0 ? 0 : residual / one_norm(s, a) / one_norm(s, x);
}

bool run_solve(session *s)
{
    const request *r = &s->request;
    bool factored = asks(r, OPTION_PIVOTS), spd = asks(r, OPTION_SPD);
    if (!prepare_system(s) || (factored && !read_pivots(s)) || (spd && !require_symmetric(s)))
        return false;
    crout_view a = s->operands[0].view, b = s->operands[1].view, x = s->result.view;
    begin_work(s);
    crout_status status = factored ? crout_lu_solve(s->context, 0, a, s->pivots.view, b, x, s->reports)
                          : spd    ? crout_solve_spd(s->context, given_triangle(s), a, b, x, s->reports)
                                   : crout_solve(s->context, a, b, x, s->reports);
    if (!judge(s, end_work(s, status)))
        return false;
    if (!factored && (asks(r, OPTION_VERBOSE) || asks(r, OPTION_JSON)))
        measure_residual(s);
    return write_result(s);
}

bool run_inv(session *s)
{
    bool spd = asks(&s->request, OPTION_SPD);
    if (!read_operands(s) || !require_square(s) || (spd && !require_symmetric(s)) ||
        !make_result_like(s, &s->operands[0]) || !make_reports(s))
        return false;
    if (!spd)
        warn_of_other_triangle(s, "crout inv without --upper or --lower");
    crout_view a = s->operands[0].view, x = s->result.view;
    unsigned triangle = s->request.triangle;
    begin_work(s);
    crout_status status = spd        ? crout_inv_spd(s->context, given_triangle(s), a, x, s->reports)
                          : triangle ? crout_inv_triangular(s->context, triangle, a, x, s->reports)
                                     : crout_inv(s->context, a, x, s->reports);
    return judge(s, end_work(s, status)) && write_result(s);
}

static bool deliver_pivots(session *s)
{
    crout_view p = s->pivots.view;
    const char *path = s->request.given[OPTION_PIVOTS];
    if (path) {
        operand saved = {.view = p, .dimensions = is_batch(s) ? 2 : 1};
        if (is_batch(s))
            saved.view = crout_view_by_rows(p.data, CROUT_I32, 0, p.count, p.rows);
        return write_matrix(s, path, crout_format_of_name(path), &saved);
    }
    bool swapped = false;
    for (int64_t i = 0; i < p.count * p.rows; i++)
        swapped |= ((const int32_t *)p.data)[i] != i % p.rows;
    note(s, "note: %s",
         swapped ? "rows were swapped, so L U is A with its rows in another order; --pivots FILE saves the swaps"
                 : "no rows were swapped, so L U is A");
    return true;
}

bool run_lu(session *s)
{
    if (!read_operands(s) || !take_a_as_result(s) || !make_reports(s))
        return false;
    crout_view a = s->result.view;
    if (!succeeded(
            s, crout_allocate(CROUT_CPU, CROUT_I32, a.rows < a.cols ? a.rows : a.cols, 1, a.count, &s->pivots.view)))
        return false;
    begin_work(s);
    crout_status status = crout_lu(s->context, a, a, s->pivots.view, s->reports);
    return judge(s, end_work(s, status)) && deliver_pivots(s) && write_result(s);
}

bool run_cholesky(session *s)
{
    if (!read_operands(s) || !require_square(s) || !require_symmetric(s) || !take_a_as_result(s) || !make_reports(s))
        return false;
    crout_view a = s->result.view;
    begin_work(s);
    return judge(s, end_work(s, crout_cholesky(s->context, given_triangle(s), a, a, s->reports))) && write_result(s);
}
