/* Running a job whose arguments are good. */
#include "api/job.h"

#include "algorithms/steps.h"
#include "api/placement.h"
#include "api/staging.h"
#include "base/error.h"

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
        j->function(q, j, views, sink);
    scratch_release(q, mark);
}

static void perform_where_it_lies(queue *q, const job *j, verdict_sink sink)
{
    view views[MOST_OPERANDS];
    for (int i = 0; i < j->operand_count; i++)
        views[i] = j->operands[i].view;
    perform(q, j, views, j->count, sink);
}

/* Returns the key of the first bad verdict, if it is known by the time the call returns. */
static unsigned long long dispatch(crout_context *context, queue *q, const job *j, placement where)
{
    first_verdict first = {NO_VERDICT, NO_VERDICT};
    verdict_sink sink = {.first = &first, .call = ++context->calls, .singular_is_fine = j->singular_is_fine};
    if (q->device == CROUT_CPU) {
        perform_where_it_lies(q, j, sink);
        return first.key;
    }
    if (!where.touches_host) {
        sink.first = cuda_verdict_place(q, FOR_WAIT);
        perform_where_it_lies(q, j, sink);
        return NO_VERDICT;
    }
    if (q->capturing) {
        queue_fail(q, CROUT_BAD_ARGUMENT, "a graph can't capture a call on host memory; keep all of it on the device");
        return NO_VERDICT;
    }
    sink.first = cuda_verdict_place(q, FOR_THIS_CALL);
    perform_staged(context, q, j, sink);
    return cuda_take_verdict(q, FOR_THIS_CALL);
}

crout_status run_job(crout_context *context, job *j)
{
    require_consistent(j);
    if (!job_ok(j))
        return j->status;
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;
    placement where;
    queue *q = NULL;
    crout_status status = place_job(context, j, &where);
    if (status == CROUT_OK)
        status = context_enter(context, where.device, &q);
    if (status != CROUT_OK)
        return status;

    context->statistics = (crout_statistics){.device = where.device, .operations = j->operations};
    q->settings.check = context->check == CHECK_HOST_DATA ? !where.has_device_data : context->check;
    q->waits = where.touches_host;
    if (!where.has_device_data) {
        q->progress = context->listener;
        q->progress.total = j->operations;
    }
    unsigned long long key = dispatch(context, q, j, where);
    status = context_leave(q);
    return status != CROUT_OK ? status : explain_verdict(key, j->operands[0].name, j->count > 1);
}
