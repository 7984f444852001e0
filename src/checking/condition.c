#include "checking/condition.h"

#include "algorithms/check_steps.h"

#include <stddef.h>

/* The row swaps only reorder the columns of the inverse, so its 1-norm can do without them. */
void estimate_condition(queue *q, factored f, view conditions)
{
    int mark = scratch_mark(q);
    view both = scratch_view(q, shaped(f.packed.type, f.packed.rows, 2, f.packed.count, false));
    view v = col_range(both, 0, 1);
    task t = {.extent = v, .conditions = conditions, .findings = f.findings, .estimate = {both}};
    t.settled = scratch_flags(q, 2 * MAX_SEARCH_ROUNDS + 1);

    run_task(q, &t, TASK_START_SEARCH);
    f.method->substitute(q, f, 0, both);
    q->wanted = record_field(conditions, offsetof(condition_state, searching));
    while (run_deciding_task(q, &t, TASK_TAKE_SIGNS) && t.round < MAX_SEARCH_ROUNDS) {
        f.method->substitute(q, f, CROUT_TRANSPOSE | CROUT_CONJUGATE, v);
        if (!run_deciding_task(q, &t, TASK_PICK_COLUMN))
            break;
        f.method->substitute(q, f, 0, v);
        t.round++;
    }
    q->skip = NULL;
    q->wanted = nothing();
    scratch_release(q, mark);
}
