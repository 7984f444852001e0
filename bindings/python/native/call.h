/* One call of the library on a batch, in the default context of its thread. */
#ifndef CROUT_PYTHON_CALL_H
#define CROUT_PYTHON_CALL_H

#include "operations.h"

#include <stdexcept>

/* The value of each crout_setting, from the first. */
using settings = std::array<int64_t, CROUT_SETTING_GPU_MEMORY>;

struct conditions {
    settings values;
    void *stream;
    const crout_allocator *allocator; /* or null */
    bool waits;
};

/* Runs without the GIL. It returns a failure, or else any bad verdict that it has come to know of. */
crout_status run_batch(const request &asked, const batch &work, const conditions &under);

/* A framework's pool of GPU memory. Both functions are compiled ones, so no signal handler runs within them. */
struct memory_pool {
    /* With `release`, allocate(bytes, stream) gives an address. If that is None, allocate(bytes) gives an object that
     * converts to one, and owns the memory. */
    nanobind::object allocate, release;
};

/* run_batch from Python, with scratch memory from `pool` unless that is null. It raises on a failure, and returns
 * whether a verdict was bad. */
bool run_from_python(const request &asked, const batch &work, conditions under, const memory_pool *pool);

struct device_error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

void raise_failure(crout_status status);

#endif
