/* How a job is cut into pieces, and the GPU memory that those take. */
#include "dispatch/staging.h"

#include "dispatch/working_space.h"

enum {
    /* The first upload and the last download overlap with nothing, so more pieces are better, until launches count. */
    WANTED_PIECES = 16,
    MIN_PIECE_BYTES = 8 << 20,
    MAX_PIECE_BYTES = 256 << 20,
    MIN_FACTORED_AT_ONCE = 64, /* with fewer matrices, the GPU waits on the latency of each column */
    MIN_PIECE_ENTRIES = 256
};

piece extent_of(const job *j)
{
    view out = j->operands[j->operand_count - 1].view;
    return (piece){.rows = is_entrywise(j) ? larger(1, out.rows) : 1,
                   .cols = is_entrywise(j) ? larger(1, out.cols) : 1,
                   .count = j->count};
}

view part_in_piece(const job *j, int index, piece p)
{
    view a = distinct_members(j->operands[index].view);
    a = a.count > 1 ? members_of(a, p) : a;
    return is_entrywise(j) && !is_empty(a) ? block(a, p.row, p.col, p.rows, p.cols) : a;
}

bool is_shared(const job *j, int index, piece step)
{
    piece whole = extent_of(j);
    return distinct_members(j->operands[index].view).count == 1 && step.rows == whole.rows && step.cols == whole.cols;
}

bool is_staged(const job *j, int index, piece step)
{
    return j->operands[index].view.device == CROUT_CPU ||
           (!is_entrywise(j) && step.count < j->count && !is_shared(j, index, step));
}

int first_alias(const job *j, int index)
{
    int first = 0;
    while (!same_entries(j->operands[first].view, j->operands[index].view))
        first++;
    return first;
}

/* Reports are counted whether or not they are asked for, so that asking changes neither the plan nor any bit. */
static int64_t absent_report_bytes(const job *j, int64_t count)
{
    bool may_have_reports = j->operation->cutting == CUT_INTO_GROUPS || j->operation->cutting == NEVER_CUT;
    return may_have_reports && j->reports < 0 ? count * (int64_t)sizeof(crout_report) : 0;
}

int64_t host_bytes(const job *j)
{
    int64_t bytes = absent_report_bytes(j, j->count);
    for (int i = 0; i < j->operand_count; i++)
        if (j->operands[i].view.device == CROUT_CPU && first_alias(j, i) == i)
            bytes += packed_bytes(distinct_members(j->operands[i].view));
    return bytes;
}

static piece_plan plan_with(const job *j, settings s, piece step, int sets)
{
    piece_plan plan = {step, sets, SLOT_STEP + j->operation->working_bytes(j, s, step.count)};
    if (j->count > 0)
        plan.sets = (int)smaller(sets, piece_count(extent_of(j), step));
    plan.bytes += (size_t)(plan.sets * round_up(absent_report_bytes(j, step.count), SLOT_STEP));
    for (int i = 0; i < j->operand_count; i++)
        if (is_staged(j, i, step) && first_alias(j, i) == i)
            plan.bytes += (size_t)((is_shared(j, i, step) ? 1 : plan.sets) *
                                   round_up(padded_bytes(part_in_piece(j, i, step)), SLOT_STEP));
    return plan;
}

piece_plan plan_one_piece(const job *j, settings s)
{
    return plan_with(j, s, extent_of(j), 1);
}

/* A job's size in the units that it can be cut into, which are entries or members. */
static int64_t unit_count(const job *j)
{
    piece whole = extent_of(j);
    return whole.rows * whole.cols * whole.count;
}

static piece step_of(const job *j, int64_t units)
{
    if (!is_entrywise(j))
        return (piece){.rows = 1, .cols = 1, .count = divide_up(j->count, divide_up(j->count, units))};
    /* The cuts follow the layout of a host operand, so that its contiguous rows or columns stay whole. */
    int followed = j->operand_count - 1;
    while (followed > 0 && j->operands[followed].view.device != CROUT_CPU)
        followed--;
    return step_within(broadcast(j->operands[followed].view, j->count), units);
}

static int64_t units_for_overlap(const job *j)
{
    int64_t bytes = host_bytes(j), units = unit_count(j);
    view a = j->operands[0].view;
    bool needs_groups = j->operation->cutting == CUT_INTO_GROUPS;
    /* The job stays whole if each piece would factor a shared matrix again, or if A is on the GPU and has no copy to
     * hide. */
    if (needs_groups && (distinct_members(a).count == 1 || a.device != CROUT_CPU))
        return units;
    int64_t each = smaller(larger(bytes / WANTED_PIECES, MIN_PIECE_BYTES), MAX_PIECE_BYTES);
    int64_t wanted = divide_up(units, larger(1, bytes / each));
    return needs_groups ? larger(wanted, MIN_FACTORED_AT_ONCE) : wanted;
}

piece_plan plan_pieces(const job *j, settings s, size_t budget)
{
    if (j->operation->cutting == NEVER_CUT)
        return plan_one_piece(j, s);
    int64_t least = !is_entrywise(j) ? 1 : s.shrunk_block ? s.shrunk_block : MIN_PIECE_ENTRIES;
    int64_t units = larger(units_for_overlap(j), least);
    piece_plan plan = plan_with(j, s, step_of(j, units), MAX_SETS);
    while (plan.bytes > budget && units > least) {
        units = larger(least, units * 3 / 4);
        plan = plan_with(j, s, step_of(j, units), MAX_SETS);
    }
    while (plan.bytes > budget && plan.sets > 1)
        plan = plan_with(j, s, plan.step, plan.sets - 1);
    return plan;
}
