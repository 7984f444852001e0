/* Turning pivots into moves and orders (backend/lu.h), and rearranging rows by those. */
#include "cpu/kernels.h"
#include "cpu/primitives.h"
#include "cpu/threads.h"

static void compose_member(view pivots, int64_t offset, view moves)
{
    int64_t count = moves.rows;
    /* Follows each row forwards through the swaps to where it ends, and each place backwards to where it began. */
    for (int64_t i = 0; i < count; i++) {
        int64_t source = i, destination = i;
        for (int64_t step = 0; step < count; step++) {
            int64_t back = count - 1 - step;
            int64_t undone = *integer_at(pivots, back, 0, 0) - offset, done = *integer_at(pivots, step, 0, 0) - offset;
            source = source == back ? undone : source == undone ? back : source;
            destination = destination == step ? done : destination == done ? step : destination;
        }
        *integer_at(moves, i, 0, 0) = (int32_t)source;
        *integer_at(moves, i, 1, 0) = (int32_t)destination;
    }
}

typedef struct composing {
    view pivots, moves;
    int64_t offset;
} composing;

static void compose_members(const void *data, piece p)
{
    const composing *job = data;
    for (int64_t member = p.member; member < p.member + p.count; member++)
        compose_member(member_of(job->pivots, member), job->offset, member_of(job->moves, member));
}

void cpu_compose_moves(queue *q, view pivots, int64_t offset, view moves)
{
    piece_work work = {compose_members, CUT_NOWHERE, (double)moves.rows, 0};
    run_pieces(q, moves, work, &(composing){pivots, moves, offset});
}

typedef struct moving {
    view a, moves;
} moving;

static void move_piece(const void *data, piece p)
{
    const moving *job = data;
    view a = col_range(job->a, p.col, p.col + p.cols);
    for (int64_t member = p.member; member < p.member + p.count; member++)
        kernels_for(a.type)->move_rows(member_of(a, member), member_of(job->moves, member), p.workspace);
}

void cpu_move_rows(queue *q, view a, view moves)
{
    piece_work work = {move_piece, CUT_COLUMNS, 4, (size_t)(moves.rows * entry_bytes(a.type))};
    run_pieces(q, row_range(a, 0, moves.rows), work, &(moving){a, moves});
}

void cpu_move_and_solve(queue *q, view unit_lower, view moves, view left, view right)
{
    if (!is_empty(left))
        cpu_move_rows(q, left, moves);
    if (is_empty(right))
        return;
    cpu_move_rows(q, right, moves);
    cpu_solve_leaf(q, unit_lower, true, row_range(right, 0, unit_lower.rows));
}

typedef struct ordering {
    view pivots, order, findings;
} ordering;

static void order_members(const void *data, piece p)
{
    const ordering *job = data;
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        for (int64_t i = 0; i < job->order.rows; i++)
            *integer_at(job->order, i, 0, member) = (int32_t)i;
        for (int64_t i = 0; i < job->pivots.rows; i++) {
            int32_t pivot = *integer_at(job->pivots, i, 0, member);
            if (pivot < 0 || pivot >= job->order.rows) {
                *integer_at(job->findings, 0, 0, member) = FOUND_BAD_PIVOTS;
                continue;
            }
            int32_t *here = integer_at(job->order, i, 0, member), *there = integer_at(job->order, pivot, 0, member);
            int32_t kept = *here;
            *here = *there;
            *there = kept;
        }
    }
}

void cpu_order_rows(queue *q, view pivots, view order, view findings)
{
    run_pieces(q, order, (piece_work){order_members, CUT_NOWHERE, 2, 0}, &(ordering){pivots, order, findings});
}

typedef struct permuting {
    view out, in, order;
    bool backwards;
} permuting;

static void permute_piece(const void *data, piece p)
{
    const permuting *job = data;
    view out = piece_of(job->out, p), in = piece_of(job->in, p), order = members_of(job->order, p);
    for (int64_t member = 0; member < p.count; member++)
        kernels_for(out.type)->permute_rows(member_of(out, member), member_of(in, member), member_of(order, member),
                                            job->backwards);
}

void cpu_permute_rows(queue *q, view out, view in, view order, bool backwards)
{
    run_pieces(q, out, (piece_work){permute_piece, CUT_COLUMNS, 1, 0}, &(permuting){out, in, order, backwards});
}
