/* tests/suite/streaming.c holds these bounds against the algorithms, by running them under many limits. */
#include "dispatch/working_space.h"

#include "algorithms/qr/qr.h"
#include "backend/scratch_limits.h"
#include "checking/square.h"

enum {
    ROUNDING_BYTES = 8 << 10, /* a few dozen slots, each rounded up */
    RECORD_BYTES = 512,       /* a member's findings, condition states, qualities and reports */
    BYTES_PER_ROW = 160 /* pivots, moves, scale exponents, row reductions, and the vectors of an estimate or a probe */
};

size_t copy_bytes(view a, int64_t count)
{
    int64_t distinct = smaller(distinct_members(a).count, count);
    return (size_t)larger(padded_bytes(shaped(a.type, a.rows, a.cols, distinct, false)),
                          padded_bytes(shaped(a.type, a.rows, a.cols, distinct, true)));
}

size_t refining_bytes(const job *j, settings s, int64_t count)
{
    bool shares_a = count > 1 && distinct_members(j->operands[0].view).count == 1;
    view x = result_of_job(j);
    return (size_t)(count * refinement_bytes(x, s) + (shares_a ? residual_panel_bytes(x) : 0));
}

static size_t overwritten_input_bytes(const job *j, int64_t count)
{
    size_t bytes = 0;
    for (int in = 0; in < j->operand_count; in++)
        for (int out = 0; out < j->operand_count && j->operands[in].role == READ; out++)
            if ((j->operands[out].role & WRITTEN) && same_entries(j->operands[in].view, j->operands[out].view))
                bytes += copy_bytes(j->operands[in].view, count);
    return bytes;
}

size_t no_working_space(const job *j, settings s, int64_t count)
{
    (void)j, (void)s, (void)count;
    return 0;
}

/* A copy of what the result overwrites, and what QR takes for one member beyond LU. */
static size_t mending_bytes(const job *j, settings s, int64_t count)
{
    view a = j->operands[0].view;
    if (!j->mends_growth || !s.check)
        return 0;
    return (works_in_place(j) ? copy_bytes(result_of_job(j), count) + copy_bytes(members(a, 0, 1), 1) : 0) +
           qr_scratch_bytes(members(a, 0, 1), larger(a.cols, result_of_job(j).cols));
}

size_t basic_working_space(const job *j, settings s, int64_t count)
{
    view a = j->operands[0].view;
    return ROUNDING_BYTES + mending_bytes(j, s, count) + overwritten_input_bytes(j, count) +
           (size_t)(count * (RECORD_BYTES + larger(a.rows, a.cols) * BYTES_PER_ROW));
}

size_t factoring_working_space(const job *j, settings s, int64_t count)
{
    return basic_working_space(j, s, count) + (size_t)count * copy_bytes(j->operands[0].view, 1);
}

size_t hermitian_working_space(const job *j, settings s, int64_t count)
{
    return factoring_working_space(j, s, count) + (s.check ? copy_bytes(j->operands[0].view, count) : 0);
}

size_t substitution_working_space(const job *j, settings s, int64_t count)
{
    view x = result_of_job(j);
    size_t bytes = basic_working_space(j, s, count) + (s.mixed ? 2 : 1) * copy_bytes(x, count);
    int64_t copied_columns = smaller(smaller(x.rows, x.cols), MAX_COPIED_SOLVE_COLUMNS);
    return bytes + (size_t)(count * larger(x.rows, x.cols) * copied_columns * entry_bytes(x.type));
}
