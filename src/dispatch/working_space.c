/* tests/suite/streaming.c holds these bounds against the algorithms, by running them under many limits. */
#include "dispatch/working_space.h"

#include "checking/square.h"

enum {
    ROUNDING_BYTES = 8 << 10,     /* a few dozen slots, each rounded up */
    RECORD_BYTES = 256,           /* findings, assessments, qualities and reports of a member */
    BYTES_PER_ROW = 80,           /* pivots, moves, shifts, measures and the condition estimate's vectors */
    MAX_COPIED_SOLVE_COLUMNS = 32 /* a triangular solve in one launch takes a copy of its columns */
};

/* The members of an operand that `count` of the job's use, whichever way the copy runs. */
static int64_t copy_bytes(view a, int64_t count)
{
    int64_t distinct = smaller(distinct_members(a).count, count);
    return larger(padded_bytes(shaped(a.type, a.rows, a.cols, distinct, false)),
                  padded_bytes(shaped(a.type, a.rows, a.cols, distinct, true)));
}

static int64_t overwritten_input_bytes(const job *j, int64_t count)
{
    int64_t bytes = 0;
    for (int in = 0; in < j->operand_count; in++)
        for (int out = 0; out < j->operand_count && j->operands[in].role == READ; out++)
            if ((j->operands[out].role & WRITTEN) && same_entries(j->operands[in].view, j->operands[out].view))
                bytes += copy_bytes(j->operands[in].view, count);
    return bytes;
}

static int64_t solving_bytes(const job *j, settings s, int64_t count)
{
    view x = result_of_job(j);
    int64_t bytes = (s.mixed ? 2 : 1) * copy_bytes(x, count);
    if (count == 1 || distinct_members(j->operands[0].view).count == 1)
        bytes +=
            larger(x.rows, x.cols) * smaller(smaller(x.rows, x.cols), MAX_COPIED_SOLVE_COLUMNS) * entry_bytes(x.type);
    if (j->operation != OPERATION_TRSM && (s.check || s.mixed || j->operation == OPERATION_FACTORS))
        bytes += count * refinement_bytes(x, s);
    return bytes;
}

size_t working_bytes(const job *j, settings s, int64_t count)
{
    if (j->operation == OPERATION_COPY || j->operation == OPERATION_ADD || j->operation == OPERATION_MUL)
        return 0;
    view a = j->operands[0].view;
    int64_t bytes = ROUNDING_BYTES + overwritten_input_bytes(j, count) +
                    count * (RECORD_BYTES + larger(a.rows, a.cols) * BYTES_PER_ROW);
    /* Factors are made for each member of a broadcast matrix too, except in a solve. */
    int64_t factors = count * copy_bytes(a, 1);
    switch (j->operation) {
    case OPERATION_TRSM: return (size_t)(bytes + solving_bytes(j, s, count));
    case OPERATION_SOLVE: return (size_t)(bytes + copy_bytes(a, count) + solving_bytes(j, s, count));
    case OPERATION_INV:
    case OPERATION_DET: return (size_t)(bytes + factors);
    case OPERATION_FACTORS:
        return (size_t)(bytes + (j->operands[0].role & KEPT ? solving_bytes(j, s, count) : (1 + s.check) * factors));
    default: return (size_t)bytes;
    }
}
