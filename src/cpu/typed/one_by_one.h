/* The operations on a small matrix that is alone, or too large for lanes, from start to end in the cache. */
#pragma once

#include "cpu/typed/small_factored.h"

typedef struct small_member {
    const small_job *job;
    int64_t index;
    void *workspace;
    entry *unused; /* what is left of the memory after the workspace */
} small_member;

INLINE matrix operand_of(const small_member *m, const view *batch)
{
    return matrix_of(*batch, m->index);
}

INLINE matrix take_matrix(small_member *m, int64_t rows, int64_t cols)
{
    m->unused += rows * cols;
    return (matrix){m->unused - rows * cols, rows, cols, 1, rows, false};
}

/* Returns the finding, now that X is known. */
static int32_t judge_solution(matrix x, int32_t finding)
{
    if (!spoils_result(finding))
        return is_finite(x) ? FOUND_NOTHING : FOUND_BAD_RESULT;
    fill_matrix(x, make_entry(NAN, NAN));
    return finding;
}

static int32_t trsm_member(const small_member *m)
{
    const small_job *job = m->job;
    matrix l = operand_of(m, job->a), b = operand_of(m, job->b), x = operand_of(m, job->out);
    if (!scalar_equals(job->alpha, 1))
        add_matrices(x, entry_of(job->alpha), b, make_entry(0, 0), b);
    else
        copy_matrix(x, b);
    solve_lower(l, job->unit, x, m->workspace);

    /* A NaN or Inf below the diagonal always reaches X. One on the diagonal may not. */
    bool bad_input = !job->unit && !is_finite((matrix){l.data, l.rows, 1, l.down + l.across, 0, false});
    if (!bad_input && is_finite(x))
        return FOUND_NOTHING;
    for (int64_t j = 0; j + 1 < l.cols; j++)
        bad_input = bad_input || !is_finite(submatrix(l, j + 1, j, l.rows - j - 1, 1));
    bool backwards = job->sink->pivots_reversed_from != 0;
    int32_t zero = job->unit ? FOUND_NOTHING : first_zero_pivot(backwards ? reversed_matrix(l) : l);
    zero =
        backwards && zero != FOUND_NOTHING ? finding_at(FINDING_ZERO_PIVOT, l.rows - 1 - pivot_of_finding(zero)) : zero;
    return judge_solution(x, bad_input ? FOUND_NOT_FINITE : zero);
}

typedef struct member_factors {
    matrix lu;
    int32_t finding;
    int32_t pivots[MAX_EDGE_ONE_BY_ONE];
} member_factors;

/* Fills in `f`, and returns it. */
static const member_factors *factor_member(small_member *m, member_factors *f)
{
    matrix a = operand_of(m, m->job->a);
    f->lu = take_matrix(m, a.rows, a.cols);
    copy_matrix(f->lu, a);
    factor_matrix(f->lu, f->pivots, 1, 0, m->workspace);
    f->finding = is_finite(f->lu) ? first_zero_pivot(f->lu) : FOUND_NOT_FINITE;
    return f;
}

static int32_t lu_member(const small_member *m, const member_factors *f)
{
    copy_matrix(operand_of(m, m->job->out), f->lu);
    for (int64_t k = 0; k < m->job->pivots->rows; k++)
        *integer_at(*m->job->pivots, k, 0, m->index) = f->pivots[k];
    return f->finding;
}

static int32_t solve_member(const small_member *m, const member_factors *f)
{
    matrix x = operand_of(m, m->job->out);
    copy_matrix(x, operand_of(m, m->job->b));
    swap_matrix_rows(x, f->pivots, 1, x.rows, 0);
    solve_lower(f->lu, true, x, m->workspace);
    solve_lower(reversed_matrix(f->lu), false, upside_down(x), m->workspace);
    return judge_solution(x, f->finding);
}

static int32_t solve_factored_member(const small_member *m)
{
    matrix x = operand_of(m, m->job->out);
    copy_matrix(x, operand_of(m, m->job->b));
    return judge_solution(x, solve_factored_matrix(m->job->factors, m->index, x, m->workspace));
}

/* Each row of X solves x A = e, which is what keeps X A - I small. */
static int32_t invert_member(small_member *m, const member_factors *f)
{
    int64_t n = f->lu.rows, band = TILE_ROWS;
    matrix x = take_matrix(m, n, n), rows = flipped(x), turned = flipped(f->lu), out = operand_of(m, m->job->out);
    memset(x.data, 0, (size_t)(n * n) * sizeof(entry));
    for (int64_t i = 0; i < n; i++)
        *at(x, i, i) = make_entry(1, 0);
    for (int64_t first = 0; first < n; first += band)
        solve_lower(submatrix(turned, first, first, n - first, n - first), false,
                    submatrix(rows, first, first, n - first, smaller(band, n - first)), m->workspace);
    solve_lower(reversed_matrix(turned), true, upside_down(rows), m->workspace);
    for (int64_t k = n - 2; k >= 0; k--)
        exchange_rows(rows, k, f->pivots[k]);
    copy_matrix(out, x);
    return judge_solution(out, f->finding);
}

static int32_t determinant_member(const small_member *m, const member_factors *f)
{
    crout_determinant d = {{spoils_determinant(f->finding) ? NAN : 1, 0}, 0};
    for (int64_t k = 0; k < f->lu.rows; k++) {
        entry factor = f->pivots[k] == k ? *at(f->lu, k, k) : negative(*at(f->lu, k, k));
        d = extend_determinant(d, (scalar){real_part(factor), imaginary_part(factor)});
    }
    deliver_determinant(*m->job->determinants, m->index, make_determinant(d.mantissa, d.exponent));
    return f->finding;
}

static void multiply_member(const small_member *m)
{
    const small_job *job = m->job;
    multiply_matrices(operand_of(m, job->out), entry_of(job->alpha), operand_of(m, job->a), operand_of(m, job->b),
                      entry_of(job->beta), m->workspace);
}

static void run_one_by_one(const small_job *job, int64_t first, int64_t end, void *workspace)
{
    for (int64_t index = first; index < end; index++) {
        small_member m = {job, index, workspace, (entry *)((char *)workspace + WORKSPACE_BYTES)};
        member_factors f;
        int32_t finding = FOUND_NOTHING;
        switch (job->operation) {
        case SMALL_MULTIPLY: multiply_member(&m); break;
        case SMALL_TRSM: finding = trsm_member(&m); break;
        case SMALL_FACTOR: finding = lu_member(&m, factor_member(&m, &f)); break;
        case SMALL_SOLVE: finding = solve_member(&m, factor_member(&m, &f)); break;
        case SMALL_SOLVE_FACTORED: finding = solve_factored_member(&m); break;
        case SMALL_INVERT: finding = invert_member(&m, factor_member(&m, &f)); break;
        case SMALL_QR:
        case SMALL_APPLY_Q: break; /* these come only in lanes */
        case SMALL_DETERMINANT: finding = determinant_member(&m, factor_member(&m, &f)); break;
        }
        if (job->sink && (job->sink->reports || finding != FOUND_NOTHING))
            deliver_report(*job->sink, index, report_of(finding));
    }
}
