/* crout._native; _native.pyi describes it. Every call works in the default context of its thread. */
#include "interpreter.h"
#include "lists.h"
#include "operations.h"
#include "running_calls.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>

namespace nb = nanobind;
using namespace nb::literals;

namespace {

/* The value of each crout_setting, from the first. */
using settings = std::array<int64_t, CROUT_SETTING_GPU_MEMORY>;

struct device_error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

int cancel_if_interrupted(const char *, double, void *)
{
    return is_interrupted();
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

crout_status configure(const settings &values, uintptr_t stream)
{
    crout_status status = crout_set_progress(nullptr, cancel_if_interrupted, nullptr);
    for (size_t i = 0; i < values.size() && status == CROUT_OK; i++)
        status = crout_set(nullptr, (crout_setting)(i + 1), values[i]);
    return status == CROUT_OK ? crout_set_stream(nullptr, (void *)stream) : status; // NOLINT(performance-no-int-to-ptr)
}

bool run(operation kind, const char *forms, const nb::list &arrays, unsigned flags, std::complex<double> alpha,
         std::complex<double> beta, kept_factors *factors, const settings &values, uintptr_t stream, bool wait)
{
    refuse_in_signal_handler();
    request asked = {kind, flags, {alpha.real(), alpha.imag()}, {beta.real(), beta.imag()}, factors};
    batch work(forms, arrays);
    bool doubtful = false;
    crout_status status = CROUT_OK;
    {
        library_call released;
        status = configure(values, stream);
        for (int64_t call = 0; call < work.calls() && !is_failure(status); call++) {
            /* Each of many calls may be too short to report progress. */
            status = call > 0 && is_interrupted() ? CROUT_CANCELLED : perform(asked, work.views_for(call));
            doubtful |= status != CROUT_OK;
        }
        if (wait && !is_failure(status)) {
            status = crout_wait(nullptr);
            doubtful |= status != CROUT_OK;
            /* Both bad pivots and a captured stream give this status. Only the second comes again. */
            if (status == CROUT_BAD_ARGUMENT)
                status = crout_wait(nullptr);
        }
    }
    raise_failure(status);
    return doubtful;
}

nb::object describe(int device)
{
    crout_device_info info;
    crout_status status = CROUT_OK;
    {
        library_call released;
        status = crout_describe_device(device, &info);
    }
    if (status == CROUT_NO_DEVICE && device != CROUT_CPU)
        return nb::none();
    raise_failure(status);
    return nb::make_tuple((const char *)info.name, info.memory_bytes, info.processors);
}

void trim()
{
    refuse_in_signal_handler();
    crout_status status = CROUT_OK;
    {
        library_call released;
        /* The last call's stream may have been destroyed since. */
        status = crout_set_stream(nullptr, nullptr);
        if (status == CROUT_OK)
            status = crout_trim(nullptr);
    }
    raise_failure(status);
}

} // namespace

NB_MODULE(_native, m)
{
    nb::enum_<operation>(m, "Operation")
        .value("ADD", operation::add)
        .value("MULTIPLY", operation::multiply)
        .value("GRAM", operation::gram)
        .value("SOLVE_TRIANGULAR", operation::solve_triangular)
        .value("INV_TRIANGULAR", operation::inv_triangular)
        .value("LU", operation::lu)
        .value("LU_SOLVE", operation::lu_solve)
        .value("CHOLESKY", operation::cholesky)
        .value("CHOLESKY_SOLVE", operation::cholesky_solve)
        .value("CHOLESKY_INV", operation::cholesky_inv)
        .value("QR", operation::qr)
        .value("QR_EXPLICIT", operation::qr_explicit)
        .value("LSTSQ", operation::lstsq)
        .value("LSTSQ_RESIDUALS", operation::lstsq_residuals)
        .value("PINV", operation::pinv)
        .value("FACTOR_QR", operation::factor_qr)
        .value("SOLVE", operation::solve)
        .value("INV", operation::inv)
        .value("DET", operation::det)
        .value("SLOGDET", operation::slogdet)
        .value("NORM", operation::norm)
        .value("RCOND", operation::rcond)
        .value("FACTOR", operation::factor)
        .value("FACTORS_SOLVE", operation::factors_solve)
        .value("FACTORS_INV", operation::factors_inv)
        .value("FACTORS_DET", operation::factors_det);
    nb::class_<kept_factors>(m, "KeptFactors").def(nb::init<>());

    nb::exception<device_error> error(m, "DeviceError", PyExc_RuntimeError);
    error.attr("__module__") = "crout";
    error.attr("__doc__") = "There is no such device, or it failed.";

    m.def("run", run, "operation"_a, "forms"_a, "arrays"_a, "flags"_a, "alpha"_a, "beta"_a, "factors"_a.none(),
          "settings"_a, "stream"_a, "wait"_a);
    m.def("describe", describe);
    m.def("trim", trim);
    m.def("gpu_count", crout_gpu_count, nb::call_guard<library_call>());
    m.def("default_gpu", crout_default_gpu, nb::call_guard<library_call>());
    m.def("other_items", other_items);
    m.def("version", crout_version);
    /* Factors that a daemon thread or a module's global holds at exit are no fault. */
    nb::set_leak_warnings(false);
    /* This runs after Python has stopped its daemon threads, and before any of C's exit handlers. */
    (void)Py_AtExit(end_running_calls);
}
