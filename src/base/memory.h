/* Every allocation of the library passes through here, so that tests can make any one of them fail. */
#ifndef CROUT_BASE_MEMORY_H
#define CROUT_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The memory is aligned for any vector. Both return NULL when there is no memory, and set no sentence. */
void *host_allocate(size_t bytes);
void *host_allocate_zeroed(size_t bytes);
/* This also frees what malloc and realloc made. */
void host_release(void *memory);

/* Code that allocates by other means asks this first, so that tests can fail its allocation too. */
bool allocation_allowed(void);

/* For tests: lets `count` allocations pass and fails the next one. A negative count fails none.
 * Returns what was left of the count before, which is negative once the failure has happened. */
int64_t fail_allocation_after(int64_t count);

#endif
