#include "base/overlap.h"

enum { MAX_AXES = 6, MAX_TRIALS = 1000 };

/* The offsets that are a sum of step * (0 to last) over the axes, which are sorted with the longest step first. */
typedef struct lattice {
    int64_t step[MAX_AXES], last[MAX_AXES];
    int axes;
    int64_t span;
} lattice;

static void add_axis(lattice *l, int64_t step, int64_t size)
{
    if (size <= 1)
        return;
    int at = l->axes++;
    for (; at > 0 && l->step[at - 1] < step; at--) {
        l->step[at] = l->step[at - 1];
        l->last[at] = l->last[at - 1];
    }
    l->step[at] = step;
    l->last[at] = size - 1;
    l->span += step * (size - 1);
}

static void add_axes(lattice *l, view a)
{
    add_axis(l, distance(a.row_stride) * entry_bytes(a.type), a.rows);
    add_axis(l, distance(a.col_stride) * entry_bytes(a.type), a.cols);
    add_axis(l, distance(a.batch_stride) * entry_bytes(a.type), a.count);
}

/* The address of the entry that lies lowest or highest in memory. */
static int64_t extreme(view a, bool highest)
{
    return (intptr_t)entry_address(a, (a.row_stride > 0) == highest ? a.rows - 1 : 0,
                                   (a.col_stride > 0) == highest ? a.cols - 1 : 0,
                                   (a.batch_stride > 0) == highest ? a.count - 1 : 0);
}

bool overlaps_itself(view a)
{
    if (is_empty(a))
        return false;
    lattice l = {0};
    add_axes(&l, a);
    for (int axis = 0; axis < l.axes; axis++) {
        l.span -= l.step[axis] * l.last[axis];
        if (l.step[axis] <= l.span)
            return true;
    }
    return false;
}

/* Returns whether the axes from `axis` on, which together span `span`, can sum to something in [least, most]. */
static bool reaches(const lattice *l, int axis, int64_t span, int64_t least, int64_t most, int *trials)
{
    if (most < 0 || least > span)
        return false;
    if (span == 0)
        return true;
    int64_t step = l->step[axis], last = 0;
    for (; axis < l->axes && l->step[axis] == step; axis++)
        last += l->last[axis];
    span -= step * last;
    for (int64_t i = divide_up(larger(least - span, 0), step); i <= smaller(last, most / step); i++)
        if (++*trials > MAX_TRIALS || reaches(l, axis, span, least - i * step, most - i * step, trials))
            return true;
    return false;
}

/* Steps up from A's lowest entry and down from B's highest must add up to the gap between those two. */
bool overlap(view a, view b)
{
    if (is_empty(a) || is_empty(b) || a.device != b.device)
        return false;
    int64_t gap = extreme(b, true) - extreme(a, false);
    if (gap <= -entry_bytes(b.type) || extreme(a, true) - extreme(b, false) <= -entry_bytes(a.type))
        return false;
    lattice l = {0};
    add_axes(&l, a);
    add_axes(&l, b);
    int trials = 0;
    return reaches(&l, 0, l.span, gap - entry_bytes(a.type) + 1, gap + entry_bytes(b.type) - 1, &trials);
}
