#include "call.h"

#include "interpreter.h"
#include "running_calls.h"

#include <map>

namespace nb = nanobind;

namespace {

int cancel_if_interrupted(const char *, double, void *)
{
    return is_interrupted();
}

crout_status configure(const conditions &under)
{
    crout_status status = crout_set_progress(nullptr, cancel_if_interrupted, nullptr);
    for (size_t i = 0; i < under.values.size() && status == CROUT_OK; i++)
        status = crout_set(nullptr, (crout_setting)(i + 1), under.values[i]);
    if (status == CROUT_OK)
        status = crout_set_allocator(nullptr, under.allocator);
    return status == CROUT_OK ? crout_set_stream(nullptr, under.stream) : status;
}

/* What one call has borrowed from a pool. While Python exits, nothing is borrowed or given back. */
struct loans {
    const memory_pool *pool;
    std::map<void *, nb::object> held;

    static void *allocate(size_t bytes, int, void *stream, void *self)
    {
        auto &[pool, held] = *(loans *)self;
        if (is_exiting())
            return nullptr;
        python_call with_gil;
        try {
            nb::object loan =
                pool->release.is_none() ? pool->allocate(bytes) : pool->allocate(bytes, (uintptr_t)stream);
            void *memory = PyLong_AsVoidPtr(nb::int_(loan).ptr());
            held[memory] = loan;
            return memory;
        } catch (const std::exception &) {
            return nullptr;
        }
    }

    static void release(void *memory, size_t, int, void *, void *self)
    {
        auto &[pool, held] = *(loans *)self;
        if (is_exiting())
            return;
        python_call with_gil;
        auto loan = held.extract(memory);
        if (!pool->release.is_none())
            Py_XDECREF(PyObject_CallFunctionObjArgs(pool->release.ptr(), loan.mapped().ptr(), nullptr));
    }
};

} // namespace

crout_status run_batch(const request &asked, const batch &work, const conditions &under)
{
    crout_status status = configure(under), verdict = CROUT_OK;
    for (int64_t call = 0; call < work.calls() && !is_failure(status); call++) {
        /* Each of many calls may be too short to report progress. */
        status = call > 0 && is_interrupted() ? CROUT_CANCELLED : perform(asked, work.views_for(call));
        verdict = status == CROUT_OK ? verdict : status;
    }
    if (under.waits && !is_failure(status)) {
        status = crout_wait(nullptr);
        /* Both bad pivots and a captured stream give this status. Only the second comes again. */
        if (status == CROUT_BAD_ARGUMENT) {
            verdict = CROUT_SINGULAR;
            status = crout_wait(nullptr);
        }
    }
    /* The allocator's data lives no longer than this call. */
    if (under.allocator)
        (void)crout_set_allocator(nullptr, nullptr);
    return status == CROUT_OK ? verdict : status;
}

bool run_from_python(const request &asked, const batch &work, conditions under, const memory_pool *pool)
{
    refuse_in_signal_handler();
    loans borrowed = {pool, {}};
    const crout_allocator lender = {loans::allocate, loans::release, &borrowed, {}};
    under.allocator = pool ? &lender : nullptr;
    crout_status status = CROUT_OK;
    {
        library_call released;
        status = run_batch(asked, work, under);
    }
    raise_failure(status);
    return status != CROUT_OK;
}

void raise_failure(crout_status status)
{
    if (status == CROUT_BAD_ARGUMENT)
        throw nb::value_error(crout_last_error());
    if (status == CROUT_NO_MEMORY)
        PyErr_SetString(PyExc_MemoryError, crout_last_error());
    if (PyErr_Occurred())
        throw nb::python_error();
    if (is_failure(status))
        throw device_error(crout_last_error());
}
