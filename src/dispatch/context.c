#include "dispatch/context.h"

cuda_handle *context_gpu(crout_context *context, int device)
{
    while (context->gpu_end <= device)
        context->gpus[context->gpu_end++].stream = context->shared_stream;
    return &context->gpus[device];
}

crout_status context_enter(crout_context *context, int device, queue **q)
{
    if (device == CROUT_CPU) {
        *q = &context->cpu;
        (*q)->status = CROUT_OK;
        (*q)->settings = context->settings;
    } else {
        crout_status status = cuda_enter(context_gpu(context, device), device, context->settings, q);
        if (status != CROUT_OK)
            return status;
        (*q)->scratch.limit = context->gpu_memory;
        (*q)->scratch.lender = context->allocator.allocate && !(*q)->capturing ? &context->allocator : NULL;
        if (context->gpu_memory && (*q)->scratch.held > context->gpu_memory)
            scratch_trim(*q);
    }
    (*q)->progress = (progress){0};
    (*q)->methods = 0;
    (*q)->scratch.refused = 0;
    return CROUT_OK;
}

crout_status context_leave(queue *q)
{
    scratch_end_call(q);
    if (q->device != CROUT_CPU)
        cuda_leave(q);
    return q->status;
}
