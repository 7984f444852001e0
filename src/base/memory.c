#include "base/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { VECTOR_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };

static _Atomic int64_t allocations_before_failure = -1;

int64_t fail_allocation_after(int64_t count)
{
    return atomic_exchange(&allocations_before_failure, count);
}

bool allocation_allowed(void)
{
    return atomic_load_explicit(&allocations_before_failure, memory_order_relaxed) < 0 ||
           atomic_fetch_sub(&allocations_before_failure, 1) != 0;
}

void *host_allocate(size_t bytes)
{
    bool huge = bytes >= (size_t)2 * HUGE_PAGE_BYTES;
    void *memory = NULL;
    if (!allocation_allowed() || posix_memalign(&memory, huge ? HUGE_PAGE_BYTES : VECTOR_BYTES, bytes ? bytes : 1) != 0)
        return NULL;
    /* Faulting a matrix in by small pages takes longer than copying it. */
    if (huge)
        (void)madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void *host_allocate_zeroed(size_t bytes)
{
    void *memory = host_allocate(bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void host_release(void *memory)
{
    free(memory);
}
