#include "api/staging.h"

#include "algorithms/steps.h"

#include <omp.h>

/* Between a host view and a packed one on the device, through a packed copy on the host if their layouts differ. */
static void transfer(crout_context *context, queue *q, view host, view packed, bool to_device)
{
    queue *cpu = NULL;
    if (!has_work(q, packed) || context_enter(context, CROUT_CPU, &cpu) != CROUT_OK)
        return;
    host.flags = packed.flags = 0;
    view near = same_layout(host, packed) ? host : scratch_view(cpu, packed);
    if (to_device)
        copy(cpu, near, host);
    if (queue_ok(cpu))
        cuda_transfer(q, to_device ? packed.data : near.data, to_device ? near.data : packed.data,
                      (size_t)packed_bytes(packed));
    q->backend->finish(q);
    if (!to_device && queue_ok(q))
        copy(cpu, host, near);
    if (context_leave(cpu) != CROUT_OK)
        queue_fail(q, cpu->status, "%s", crout_last_error());
}

/* An output that is also an input shares that one's place on the device. */
static view place_on_device(queue *q, const job *j, const view *placed, int index)
{
    view host = j->operands[index].view;
    view room = nothing();
    for (int i = 0; i < index; i++)
        if (same_entries(j->operands[i].view, host))
            room = placed[i];
    if (is_empty(room))
        room = scratch_view(q, shaped_like(distinct_members(host)));
    room.flags = host.flags;
    return room;
}

void perform_staged(crout_context *context, queue *q, const job *j, verdict_sink sink)
{
    view placed[MOST_OPERANDS], views[MOST_OPERANDS];
    double start = omp_get_wtime();
    for (int i = 0; i < j->operand_count; i++) {
        const operand *each = &j->operands[i];
        bool on_host = each->view.device == CROUT_CPU;
        views[i] = placed[i] = on_host ? place_on_device(q, j, placed, i) : each->view;
        if (on_host && (each->role & READ))
            transfer(context, q, distinct_members(each->view), placed[i], true);
    }
    double uploaded = omp_get_wtime();
    perform(q, j, views, j->count, sink);
    q->backend->finish(q);
    double computed = omp_get_wtime();
    for (int i = 0; i < j->operand_count; i++) {
        const operand *each = &j->operands[i];
        if (each->view.device == CROUT_CPU && (each->role & WRITTEN))
            transfer(context, q, each->view, placed[i], false);
    }
    context->statistics.compute_seconds = computed - uploaded;
    context->statistics.copy_seconds = omp_get_wtime() - computed + uploaded - start;
}
