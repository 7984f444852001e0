#include "api/host_copies.h"

#include "api/memory.h"

/* Records are looked up only once a GPU is in use, so that work on the CPU alone never starts the driver. */
static bool find_device_data(job *j)
{
    int gpu = CROUT_CPU;
    for (int i = 0; i < j->operand_count; i++) {
        view *each = &j->operands[i].view;
        if ((j->operands[i].role & RECORDS) && (gpu != CROUT_CPU || cuda_started()))
            each->device = cuda_device_holding(each->data, gpu);
        gpu = each->device == CROUT_CPU ? gpu : each->device;
    }
    return gpu != CROUT_CPU;
}

static crout_status replace_with_host_copy(crout_context *context, operand *each)
{
    view given = distinct_members(each->view), copy = shaped_like(given);
    crout_status status = allocate_view(CROUT_CPU, &copy);
    if (status != CROUT_OK)
        return status;
    each->view = copy;
    return each->role & READ ? crout_copy(context, given, copy) : CROUT_OK;
}

/* Returns the job's verdict, unless a copy fails. */
static crout_status run_and_copy_back(crout_context *context, job *on_host, const job *given)
{
    crout_status status = run_job(context, on_host);
    crout_statistics of_job = context->statistics;
    for (int i = 0; i < given->operand_count && status < CROUT_BAD_ARGUMENT; i++) {
        const operand *each = &given->operands[i];
        if (each->view.device == CROUT_CPU || !(each->role & WRITTEN))
            continue;
        crout_status copied = crout_copy(context, on_host->operands[i].view, each->view);
        status = copied == CROUT_OK ? status : copied;
    }
    context->statistics = of_job;
    return status;
}

crout_status run_on_host_copies(crout_context *context, job *j)
{
    if (!find_device_data(j))
        return run_job(context, j);
    require_consistent(j);
    if (!job_ok(j))
        return j->status;
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;

    job on_host = *j;
    on_host.had_device_data = true;
    crout_status status = CROUT_OK;
    for (int i = 0; i < j->operand_count && status == CROUT_OK; i++)
        if (j->operands[i].view.device != CROUT_CPU)
            status = replace_with_host_copy(context, &on_host.operands[i]);
    if (status == CROUT_OK)
        status = run_and_copy_back(context, &on_host, j);
    for (int i = 0; i < j->operand_count; i++)
        if (on_host.operands[i].view.device != j->operands[i].view.device)
            crout_free(on_host.operands[i].view);
    return status;
}
