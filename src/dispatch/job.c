/* Running a job whose arguments are good. */
#include "dispatch/job.h"

#include "algorithms/steps.h"
#include "dispatch/host_steps.h"
#include "dispatch/placement.h"
#include "dispatch/staging.h"

#include <omp.h>

static bool is_overwritten(const job *j, const view *views, int input)
{
    for (int i = 0; i < j->operand_count; i++)
        if ((j->operands[i].role & WRITTEN) && same_entries(views[i], views[input]))
            return true;
    return false;
}

void perform(queue *q, const job *j, view *views, int64_t count, verdict_sink sink)
{
    int mark = scratch_mark(q);
    for (int i = 0; i < j->operand_count; i++) {
        if (j->operands[i].role == READ && is_overwritten(j, views, i))
            views[i] = scratch_copy(q, views[i]);
        views[i] = broadcast(views[i], count);
    }
    sink.reports = j->reports < 0 ? NULL : views[j->reports].data;
    if (queue_ok(q))
        j->operation->run(q, j, views, sink);
    scratch_release(q, mark);
}

static void perform_where_it_lies(queue *q, const job *j, verdict_sink sink)
{
    view views[MAX_OPERANDS];
    for (int i = 0; i < j->operand_count; i++)
        views[i] = j->operands[i].view;
    perform(q, j, views, j->count, sink);
}

view result_of_job(const job *j)
{
    for (int i = 0; i < j->operand_count; i++)
        if ((j->operands[i].role & (WRITTEN | RECORDS)) == WRITTEN)
            return j->operands[i].view;
    return nothing();
}

bool works_in_place(const job *j)
{
    for (int in = 0; in < j->operand_count; in++)
        for (int out = 0; out < j->operand_count && (j->operands[in].role & READ); out++)
            if ((j->operands[out].role & WRITTEN) && same_entries(j->operands[in].view, j->operands[out].view))
                return true;
    return false;
}

/* Returns whether the caller's outputs may have changed. */
static bool stage(crout_context *context, queue *gpu, const transfer_primitives *table, const job *j, verdict_sink sink,
                  bool may_decline)
{
    double start = omp_get_wtime();
    queue *cpu = NULL;
    transfer_pipeline transfers;
    (void)context_enter(context, CROUT_CPU, &cpu);
    init_transfers(&transfers, gpu, cpu, table, &cpu_host_steps, host_bytes(j));
    perform_staged(&transfers, j, sink, may_decline);
    (void)context_leave(cpu);
    context->statistics.copy_seconds = fmax(transfers.copy_seconds, 0);
    context->statistics.compute_seconds = omp_get_wtime() - start - context->statistics.copy_seconds;
    return transfers.wrote_host;
}

static void stage_to_stand_in(crout_context *context, queue *q, const job *j, verdict_sink sink)
{
    queue *stand_in = context->stand_in;
    stand_in->status = CROUT_OK;
    stand_in->settings = q->settings;
    stand_in->progress = q->progress;
    stand_in->scratch.limit = context->gpu_memory;
    (void)stage(context, stand_in, context->stand_in_transfers, j, sink, false);
    q->status = context_leave(stand_in);
}

typedef struct outcome {
    crout_status failure;
    first_verdict verdict; /* the first bad one, if the call waits for its result */
    bool changed_outputs;
    double fraction; /* the last that the progress callback was given */
} outcome;

static void dispatch(crout_context *context, queue *q, const job *j, placement where, outcome *result)
{
    verdict_sink sink = {.first = &result->verdict, .call = ++context->calls, .singular_is_fine = j->singular_is_fine};
    if (context->stand_in) {
        stage_to_stand_in(context, q, j, sink);
    } else if (q->device == CROUT_CPU) {
        perform_where_it_lies(q, j, sink);
    } else if (!where.touches_host) {
        sink.first = cuda_verdict_place(q);
        perform_where_it_lies(q, j, sink);
    } else if (q->capturing) {
        queue_fail(q, CROUT_BAD_ARGUMENT, "a graph can't capture a call on host memory; keep all of it on the device");
    } else {
        result->changed_outputs = stage(context, q, &cuda_transfers, j, sink, where.is_a_guess);
    }
}

static outcome run_as_placed(crout_context *context, const job *j, placement where, double fraction)
{
    queue *q = NULL;
    outcome result = {context_enter(context, where.device, &q), {NO_VERDICT, NO_VERDICT, NO_VERDICT}, false, fraction};
    if (result.failure != CROUT_OK)
        return result;
    context->statistics = (crout_statistics){.device = where.device, .operations = j->operations};
    q->settings.check = context->check == CHECK_HOST_DATA ? !where.has_device_data : context->check;
    q->waits = where.touches_host;
    q->has_device_data = where.has_device_data && where.device != CROUT_CPU;
    if (where.touches_host) {
        q->progress = context->listener;
        q->progress.total = fmax(j->operations, 1);
        q->progress.fraction = fraction;
    }
    dispatch(context, q, j, where, &result);
    result.fraction = q->progress.fraction;
    context->methods = q->methods;
    result.failure = context_leave(q);
    return result;
}

/* A GPU that was only a guess gives way to the CPU if it fails. */
static outcome run_somewhere(crout_context *context, const job *j, placement where, double fraction)
{
    outcome result = run_as_placed(context, j, where, fraction);
    bool gpu_cannot = result.failure != CROUT_OK && result.failure != CROUT_CANCELLED;
    if (!where.is_a_guess || !gpu_cannot || (result.changed_outputs && works_in_place(j)))
        return result;
    where.device = CROUT_CPU;
    return run_as_placed(context, j, where, result.fraction);
}

crout_status dispatch_job(crout_context *context, job *j, unsigned long long *verdict)
{
    placement where;
    crout_status status = place_job(context, j, &where);
    if (status != CROUT_OK)
        return status;

    /* Mending waits between pieces, and growth is rare. So a job that can be run again is first run without. */
    bool may_mend = j->can_mend_growth && !where.has_device_data;
    j->mends_growth = may_mend && works_in_place(j);
    outcome result = run_somewhere(context, j, where, 0);
    if (may_mend && !j->mends_growth && result.failure == CROUT_OK && !result.verdict.without_growth) {
        j->mends_growth = true;
        result = run_somewhere(context, j, where, result.fraction);
    }
    *verdict = result.verdict.key;
    return result.failure;
}
