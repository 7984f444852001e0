/* Looking for NaN, Inf and zero pivots, and delivering verdicts and determinants. */
#include "cpu/checks/checks.h"
#include "cpu/kernels.h"
#include "cpu/primitives.h"
#include "cpu/threads.h"

typedef struct inspecting {
    view a, findings;
    inspection kind;
    bool upper; /* whether the triangle is the upper one, once the matrix has been turned to run down its columns */
} inspecting;

/* The update is atomic, since several threads may share a member. */
static void lower_finding(int32_t *finding, int32_t found)
{
    int32_t seen = __atomic_load_n(finding, __ATOMIC_RELAXED);
    while (found < seen &&
           !__atomic_compare_exchange_n(finding, &seen, found, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
}

static bool columns_are_finite(const inspecting *job, view a, int64_t first, int64_t end)
{
    const kernels *k = kernels_for(a.type);
    if (job->kind == INSPECT_FACTORS || job->kind == INSPECT_RESULT)
        return k->all_finite(col_range(a, first, end));
    int64_t skipped = job->kind == INSPECT_UNIT_LOWER;
    for (int64_t j = first; j < end; j++) {
        int64_t top = job->upper ? 0 : j + skipped, bottom = job->upper ? smaller(j + 1 - skipped, a.rows) : a.rows;
        if (top < bottom && !k->all_finite(block(a, top, j, bottom - top, 1)))
            return false;
    }
    return true;
}

static void inspect_piece(const void *data, piece p)
{
    const inspecting *job = data;
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        view a = member_of(job->a, member);
        int32_t *finding = integer_at(job->findings, 0, 0, member);
        if (!columns_are_finite(job, a, p.col, p.col + p.cols))
            lower_finding(finding, job->kind == INSPECT_RESULT ? FOUND_BAD_RESULT : FOUND_NOT_FINITE);
        if (p.col == 0 && (job->kind == INSPECT_FACTORS || job->kind == INSPECT_LOWER))
            lower_finding(finding, kernels_for(a.type)->first_zero(a));
    }
}

static void inspect_roots(const void *data, piece p)
{
    const inspecting *job = data;
    for (int64_t member = p.member; member < p.member + p.count; member++)
        for (int64_t i = 0; i < job->a.rows; i++)
            lower_finding(integer_at(job->findings, 0, 0, member),
                          finding_of_root(scalar_at(job->a, i, 0, member).re, i));
}

void cpu_inspect(queue *q, view a, inspection kind, view findings)
{
    if (kind == INSPECT_NEW_CHOLESKY) {
        inspecting roots = {diagonal(a), findings, kind, false};
        run_pieces(q, roots.a, (piece_work){inspect_roots, CUT_NOWHERE, 4, 0}, &roots);
        return;
    }
    bool turn = runs_along_rows(a);
    inspecting job = {turn ? transposed(a) : a, findings, kind == INSPECT_NEW_FACTORS ? INSPECT_FACTORS : kind, turn};
    run_pieces(q, job.a, (piece_work){inspect_piece, CUT_COLUMNS, 0.04 * (double)entry_bytes(a.type), 0}, &job);
}

typedef struct concluding {
    view findings;
    verdict_sink sink;
} concluding;

static void deliver_reports(const void *data, piece p)
{
    const concluding *job = data;
    for (int64_t member = p.member; member < p.member + p.count; member++)
        deliver_report(job->sink, member, report_of(*integer_at(job->findings, 0, 0, member)));
}

void cpu_conclude(queue *q, view findings, view result, verdict_sink sink)
{
    run_pieces(q, findings, (piece_work){deliver_reports, CUT_NOWHERE, 10, 0}, &(concluding){findings, sink});
    for (int64_t member = 0; member < result.count && !is_empty(result) && queue_ok(q); member++)
        if (spoils_result(*integer_at(findings, 0, 0, member)))
            cpu_fill(q, member_of(result, member), (scalar){NAN, NAN});
}

typedef struct determining {
    view diagonal, pivots, exponents, findings;
    determinant_sink sink;
} determining;

static void determine_members(const void *data, piece p)
{
    const determining *job = data;
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        double start = spoils_determinant(*integer_at(job->findings, 0, 0, member)) ? NAN : 1;
        for (int64_t i = 0; i < job->pivots.rows; i++)
            start = *integer_at(job->pivots, i, 0, member) == i ? start : -start;
        int64_t exponent = is_empty(job->exponents) ? 0 : *integer_at(job->exponents, 0, 0, member);
        crout_determinant product = {real_scalar(start), exponent};
        for (int64_t i = 0; i < job->diagonal.rows; i++)
            product = extend_determinant(product, scalar_at(job->diagonal, i, 0, member));
        deliver_determinant(job->sink, member, make_determinant(product.mantissa, product.exponent));
    }
}

void cpu_determinant(queue *q, view diagonal, view pivots, view exponents, view findings, determinant_sink sink)
{
    determining job = {diagonal, pivots, exponents, findings, sink};
    run_pieces(q, findings, (piece_work){determine_members, CUT_NOWHERE, 40 + 4 * (double)diagonal.rows, 0}, &job);
}
