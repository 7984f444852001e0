/* L X = B, with members and columns of B spread over the cores. */
#include "cpu/kernels.h"
#include "cpu/primitives.h"
#include "cpu/threads.h"

enum { COLUMNS_A_THREAD = 48 };

typedef struct system_of_equations {
    view lower, b;
    bool unit;
} system_of_equations;

static void substitute_piece(const void *data, piece p)
{
    const system_of_equations *job = data;
    view b = col_range(job->b, p.col, p.col + p.cols);
    for (int64_t member = p.member; member < p.member + p.count; member++)
        kernels_for(b.type)->substitute(member_of(job->lower, member), job->unit, member_of(b, member), p.workspace);
}

void cpu_solve_leaf(queue *q, view lower, bool unit, view b)
{
    double an_entry = 1 + (double)(lower.rows * larger(1, 8 / b.cols)) * nanoseconds_a_multiply_add(b.type) / 2;
    piece_work work = {substitute_piece, CUT_WIDE_COLUMNS, an_entry, WORKSPACE_BYTES};
    run_pieces(q, b, work, &(system_of_equations){lower, b, unit});
}

/* With too few columns to go round, or no wide vectors, a large triangle is better halved into shared products. */
bool cpu_substitute(queue *q, view lower, bool unit, view b)
{
    if (lower.rows > CPU_BLOCK && (b.count * divide_up(b.cols, COLUMNS_A_THREAD) < available_threads() ||
                                   chosen_instruction_set() == SET_PORTABLE))
        return false;
    cpu_solve_leaf(q, lower, unit, b);
    return true;
}
