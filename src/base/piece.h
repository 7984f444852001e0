/* A piece of a batch: some rows and columns of some of its members. */
#ifndef CROUT_BASE_PIECE_H
#define CROUT_BASE_PIECE_H

#include "base/view.h"

typedef struct piece {
    int64_t row, col, member, rows, cols, count;
    void *workspace;
} piece;

static inline view piece_of(view a, piece p)
{
    return members(block(a, p.row, p.col, p.rows, p.cols), p.member, p.count);
}

static inline view members_of(view a, piece p)
{
    return members(a, p.member, p.count);
}

static inline piece whole_of(view a)
{
    return (piece){.rows = a.rows, .cols = a.cols, .count = a.count};
}

/* Pieces no larger than `step` cover `whole`. They are numbered down first, then across, then through the members. */
int64_t piece_count(piece whole, piece step);
piece nth_piece(piece whole, piece step, int64_t index);

#endif
