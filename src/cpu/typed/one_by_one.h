/* The operations on a small matrix that is alone, or too large for lanes, from start to end in the cache. */
#pragma once

#include "cpu/typed/factor.h"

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

INLINE matrix reversed_matrix(matrix a)
{
    return (matrix){at(a, a.rows - 1, a.cols - 1), a.rows, a.cols, -a.down, -a.across, a.conjugated};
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

    /* A NaN or Inf below the diagonal always reaches X. One on it may not. */
    bool bad_input = !job->unit && !is_finite((matrix){l.data, l.rows, 1, l.down + l.across, 0, false});
    if (!bad_input && is_finite(x))
        return FOUND_NOTHING;
    for (int64_t j = 0; j + 1 < l.cols; j++)
        bad_input = bad_input || !is_finite(submatrix(l, j + 1, j, l.rows - j - 1, 1));
    bool backwards = job->sink->pivots_reversed_from != 0;
    int32_t zero = job->unit ? FOUND_NOTHING : first_zero_pivot(backwards ? reversed_matrix(l) : l);
    zero = backwards && zero != FOUND_NOTHING ? (int32_t)l.rows - 1 - zero : zero;
    return judge_solution(x, bad_input ? FOUND_NOT_FINITE : zero);
}

static void solve_member(const small_member *m, matrix lu, const int32_t *pivots, matrix x)
{
    copy_matrix(x, operand_of(m, m->job->b));
    swap_matrix_rows(x, pivots, 1, x.rows, 0);
    solve_lower(lu, true, x, m->workspace);
    solve_lower(reversed_matrix(lu), false, upside_down(x), m->workspace);
}

/* Each row of X solves x A = e, which is what keeps X A - I small. */
static void invert_member(small_member *m, matrix lu, const int32_t *pivots, matrix out)
{
    int64_t n = lu.rows, band = TILE_ROWS;
    matrix x = take_matrix(m, n, n), rows = flipped(x), turned = flipped(lu);
    memset(x.data, 0, (size_t)(n * n) * sizeof(entry));
    for (int64_t i = 0; i < n; i++)
        *at(x, i, i) = make_entry(1, 0);
    for (int64_t first = 0; first < n; first += band)
        solve_lower(submatrix(turned, first, first, n - first, n - first), false,
                    submatrix(rows, first, first, n - first, smaller(band, n - first)), m->workspace);
    solve_lower(reversed_matrix(turned), true, upside_down(rows), m->workspace);
    for (int64_t k = n - 2; k >= 0; k--)
        exchange_rows(rows, k, pivots[k]);
    copy_matrix(out, x);
}

static void deliver_member_determinant(const small_member *m, matrix lu, const int32_t *pivots, int32_t finding)
{
    crout_determinant d = {{finding < 0 ? NAN : 1, 0}, 0};
    for (int64_t k = 0; k < lu.rows; k++) {
        entry factor = pivots[k] == k ? *at(lu, k, k) : negative(*at(lu, k, k));
        d = extend_determinant(d, (scalar){real_part(factor), imaginary_part(factor)});
    }
    deliver_determinant(*m->job->determinants, m->index, make_determinant(d.mantissa, d.exponent));
}

static int32_t run_with_factors(small_member *m)
{
    const small_job *job = m->job;
    matrix a = operand_of(m, job->a), lu = take_matrix(m, a.rows, a.cols);
    int32_t pivots[LARGEST_ONE_BY_ONE];
    copy_matrix(lu, a);
    factor_matrix(lu, pivots, 1, 0, m->workspace);
    int32_t finding = is_finite(lu) ? first_zero_pivot(lu) : FOUND_NOT_FINITE;
    if (job->operation == SMALL_DETERMINANT) {
        deliver_member_determinant(m, lu, pivots, finding);
        return finding;
    }

    matrix out = operand_of(m, job->out);
    if (job->operation == SMALL_LU) {
        copy_matrix(out, lu);
        for (int64_t k = 0; k < job->pivots->rows; k++)
            *integer_at(*job->pivots, k, 0, m->index) = pivots[k];
        return finding;
    }
    if (job->operation == SMALL_SOLVE)
        solve_member(m, lu, pivots, out);
    else
        invert_member(m, lu, pivots, out);
    return judge_solution(out, finding);
}

static void run_one_by_one(const small_job *job, int64_t first, int64_t end, void *workspace)
{
    for (int64_t index = first; index < end; index++) {
        small_member m = {job, index, workspace, (entry *)((char *)workspace + WORKSPACE_BYTES)};
        if (job->operation == SMALL_MULTIPLY) {
            multiply_matrices(operand_of(&m, job->out), entry_of(job->alpha), operand_of(&m, job->a),
                              operand_of(&m, job->b), entry_of(job->beta), workspace);
            continue;
        }
        int32_t finding = job->operation == SMALL_TRSM ? trsm_member(&m) : run_with_factors(&m);
        if (job->sink->reports || finding != FOUND_NOTHING)
            deliver_report(*job->sink, index, report_of(finding));
    }
}
