#include "cpu/kernels.h"
#include "cpu/primitives.h"

void cpu_solve_leaf(queue *q, view lower, bool unit, view b)
{
    (void)q;
    for (int64_t member = 0; member < b.count; member++)
        kernels_for(b.type)->substitute(member_of(lower, member), unit, member_of(b, member));
}
