#include "cpu/kernels.h"
#include "cpu/primitives.h"

void cpu_factor_panel(queue *q, view panel, view pivots, int64_t offset, view moves)
{
    for (int64_t member = 0; member < panel.count; member++)
        kernels_for(panel.type)->factor(member_of(panel, member), member_of(pivots, member), offset);
    if (!is_empty(moves))
        cpu_compose_moves(q, pivots, offset, moves);
}
