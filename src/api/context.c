#include "api/context.h"

#include "base/error.h"
#include "base/memory.h"
#include "cpu/cpu.h"

#include <pthread.h>

static _Thread_local crout_context *thread_context;
static pthread_key_t thread_exit;
static bool watches_thread_exit;

static void free_thread_context(void *context)
{
    crout_context_free(context);
    thread_context = NULL;
}

static void watch_thread_exit(void)
{
    watches_thread_exit = pthread_key_create(&thread_exit, free_thread_context) == 0;
}

crout_context *context_or_default(crout_context *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (context)
        return context;
    if (!thread_context && crout_context_create(CROUT_AUTO, &thread_context) == CROUT_OK) {
        (void)pthread_once(&once, watch_thread_exit);
        if (watches_thread_exit)
            (void)pthread_setspecific(thread_exit, thread_context);
    }
    return thread_context;
}

crout_status crout_context_create(int device, crout_context **context)
{
    if (!context)
        return fail(CROUT_BAD_ARGUMENT, "context is NULL; pass the address of a crout_context pointer");
    *context = NULL;
    crout_status status = device == CROUT_AUTO ? CROUT_OK : require_device(device);
    if (status != CROUT_OK)
        return status;
    crout_context *made = host_allocate_zeroed(sizeof *made);
    if (!made)
        return fail(CROUT_NO_MEMORY, "not enough host memory for a context");
    made->device = device;
    made->check = CHECK_HOST_DATA;
    made->cpu.backend = &cpu_backend;
    made->cpu.device = made->statistics.device = CROUT_CPU;
    *context = made;
    return CROUT_OK;
}

void crout_context_free(crout_context *context)
{
    if (!context)
        return;
    scratch_free_all(&context->cpu);
    for (int device = 0; device < context->gpu_end; device++)
        cuda_close(&context->gpus[device]);
    cuda_free_ended_graphs();
    host_release(context);
}

crout_status crout_trim(crout_context *context)
{
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;
    scratch_trim(&context->cpu);
    context->cpu.scratch.peak = context->cpu.scratch.held;
    cuda_free_ended_graphs();
    crout_status status = CROUT_OK;
    for (int device = 0; device < context->gpu_end && status == CROUT_OK; device++)
        status = cuda_trim(&context->gpus[device]);
    return status;
}

crout_status crout_get_statistics(crout_context *context, crout_statistics *statistics)
{
    if (!statistics)
        return fail(CROUT_BAD_ARGUMENT, "statistics is NULL");
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;
    *statistics = context->statistics;
    if (statistics->device == CROUT_CPU) {
        statistics->scratch_bytes = (int64_t)context->cpu.scratch.held;
        statistics->peak_scratch_bytes = (int64_t)context->cpu.scratch.peak;
    } else {
        cuda_count_scratch(&context->gpus[statistics->device], statistics);
    }
    return CROUT_OK;
}

unsigned crout_last_methods(crout_context *context)
{
    context = context_or_default(context);
    return context ? context->methods : 0;
}

const char *crout_method_name(unsigned method)
{
    switch (method) {
    case CROUT_METHOD_PLAIN: return "plain multiply-adds";
    case CROUT_METHOD_FP64_CORES: return "FP64 tensor cores";
    case CROUT_METHOD_F16_CORES: return "f16 tensor cores";
    case CROUT_METHOD_INT8_CORES: return "int8 tensor cores";
    default: return "unknown";
    }
}
