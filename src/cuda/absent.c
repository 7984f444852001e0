/* The CUDA back end of a build without CUDA. It has no GPUs, so no handle ever gets a queue. */
#include "backend/transfer.h"
#include "base/error.h"
#include "cuda/cuda.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static crout_status no_device(void)
{
    return fail(CROUT_NO_DEVICE, "this crout was built without CUDA; build it again where nvcc 12 or later is found");
}

int cuda_device_count(void)
{
    (void)no_device();
    return 0;
}

crout_status cuda_require_device(int device)
{
    (void)no_device();
    return fail(CROUT_NO_DEVICE, "there is no GPU %d: %s", device, crout_last_error());
}

int cuda_default_device(void)
{
    return CROUT_CPU;
}

bool cuda_started(void)
{
    return false;
}

crout_status cuda_describe(int device, crout_device_info *info)
{
    return no_device();
}

crout_status cuda_describe_kernels(int device, settings s, crout_kernel_info *info)
{
    return no_device();
}

device_speeds cuda_speeds(int device, settings s)
{
    return (device_speeds){0};
}

bool cuda_has_looked(void)
{
    return true;
}

const char *cuda_notice(void)
{
    return NULL;
}

crout_status cuda_allocate(int device, size_t bytes, void **memory)
{
    return no_device();
}

void cuda_free(int device, void *memory)
{
}

uint64_t cuda_allocation_id(const void *pointer)
{
    return 0;
}

bool cuda_is_still_allocated(const void *pointer, uint64_t id)
{
    return false;
}

int cuda_device_holding(const void *pointer, int if_managed)
{
    return CROUT_CPU;
}

bool cuda_can_reach(int device, const void *pointer)
{
    return false;
}

void cuda_free_ended_graphs(void)
{
}

int cuda_device_of_stream(void *stream)
{
    return CROUT_AUTO;
}

crout_status cuda_set_stream(cuda_handle *h, void *stream)
{
    return CROUT_OK;
}

crout_status cuda_enter(cuda_handle *h, int device, settings s, queue **q)
{
    return no_device();
}

void cuda_leave(queue *q)
{
}

first_verdict *cuda_verdict_place(queue *q)
{
    return NULL;
}

crout_status cuda_wait(cuda_handle *h, bool trusts_stream, unsigned long long *key)
{
    *key = NO_VERDICT;
    return CROUT_OK;
}

void cuda_count_scratch(cuda_handle *h, crout_statistics *statistics)
{
}

crout_status cuda_trim(cuda_handle *h)
{
    return CROUT_OK;
}

void cuda_close(cuda_handle *h)
{
}

/* NOLINTEND(misc-unused-parameters) */

const transfer_primitives cuda_transfers = {0};
