/* Device memory that outlives a call, and what the driver knows about a pointer. */
#include "base/memory.h"
#include "base/error.h"
#include "cuda/runtime/queue.h"

cudaError_t allocate_on_current_device(void **memory, size_t bytes)
{
    cuda_free_ended_graphs();
    cudaError_t error = allocation_allowed() ? cudaMalloc(memory, bytes ? bytes : 1) : cudaErrorMemoryAllocation;
    if (error != cudaSuccess) {
        (void)cudaGetLastError();
        *memory = NULL;
    }
    return error;
}

crout_status cuda_allocate(int device, size_t bytes, void **memory)
{
    visit v;
    *memory = NULL;
    cudaError_t error = visit_device(device, &v);
    if (error == cudaSuccess) {
        error = allocate_on_current_device(memory, bytes);
        end_visit(&v);
    }
    if (error == cudaSuccess)
        return CROUT_OK;
    crout_status status = cuda_failure(error, "allocating");
    return status == CROUT_NO_MEMORY ? fail(status, "not enough memory on GPU %d for %zu bytes", device, bytes)
                                     : status;
}

/* The type is 0 for memory that CUDA doesn't know. */
typedef struct pointer_facts {
    unsigned type; /* a CUmemorytype; managed memory has that of device memory */
    unsigned is_managed;
    int device;
    unsigned long long id;
    CUresult error;
} pointer_facts;

static pointer_facts facts_about(const void *pointer, bool with_id)
{
    pointer_facts facts = {0};
    CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_BUFFER_ID};
    void *values[] = {&facts.type, &facts.is_managed, &facts.device, &facts.id};
    CUresult error = CUDA_ERROR_NOT_INITIALIZED;
    if (has_driver())
        error = driver.get_pointer_attributes(with_id ? 4 : 3, names, values, (uintptr_t)pointer);
    return error == CUDA_SUCCESS ? facts : (pointer_facts){.error = error};
}

void cuda_free(int device, void *memory)
{
    visit v;
    if (facts_about(memory, false).type != 0 && visit_device(device, &v) == cudaSuccess) {
        (void)cudaFree(memory);
        end_visit(&v);
    }
}

uint64_t cuda_allocation_id(const void *pointer)
{
    return facts_about(pointer, true).id;
}

bool cuda_is_still_allocated(const void *pointer, uint64_t id)
{
    pointer_facts facts = facts_about(pointer, true);
    switch (facts.error) {
    case CUDA_SUCCESS: return facts.type != 0 && facts.id == id;
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_NOT_INITIALIZED:
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_INVALID_CONTEXT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED: return false;
    default: return true; /* a kernel has faulted, which the caller's next step has to report */
    }
}

int cuda_device_holding(const void *pointer, int if_managed)
{
    pointer_facts facts = facts_about(pointer, false);
    return facts.is_managed ? if_managed : facts.type == CU_MEMORYTYPE_DEVICE ? facts.device : CROUT_CPU;
}

bool cuda_is_pinned(const void *pointer)
{
    pointer_facts facts = facts_about(pointer, false);
    return facts.type == CU_MEMORYTYPE_HOST && !facts.is_managed;
}

bool cuda_can_reach(int device, const void *pointer)
{
    pointer_facts facts = facts_about(pointer, false);
    if (facts.type == CU_MEMORYTYPE_DEVICE && !facts.is_managed)
        return facts.device == device;
    int reads_any_memory = 0;
    if (!facts.type)
        (void)cudaDeviceGetAttribute(&reads_any_memory, cudaDevAttrPageableMemoryAccess, device);
    return facts.type || reads_any_memory;
}
