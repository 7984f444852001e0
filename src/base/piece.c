#include "base/piece.h"

int64_t piece_count(piece whole, piece step)
{
    return divide_up(whole.rows, step.rows) * divide_up(whole.cols, step.cols) * divide_up(whole.count, step.count);
}

piece nth_piece(piece whole, piece step, int64_t index)
{
    int64_t down = divide_up(whole.rows, step.rows), across = divide_up(whole.cols, step.cols);
    piece p = {.row = index % down * step.rows,
               .col = index / down % across * step.cols,
               .member = index / down / across * step.count};
    p.rows = smaller(step.rows, whole.rows - p.row);
    p.cols = smaller(step.cols, whole.cols - p.col);
    p.count = smaller(step.count, whole.count - p.member);
    return p;
}
