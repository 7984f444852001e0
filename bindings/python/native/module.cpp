/* crout._native; _native.pyi describes it. Every call works in the default context of its thread. */
#include "operations.h"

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

/* A signal handler runs in the middle of a call, and must not start another in the same context. */
thread_local bool handling_signals;

void refuse_in_signal_handler()
{
    if (handling_signals)
        throw std::runtime_error("crout can't be called from a signal handler that interrupted it");
}

int cancel_on_signal(const char *, double, void *)
{
    nb::gil_scoped_acquire held;
    handling_signals = true;
    bool raised = PyErr_Occurred() || PyErr_CheckSignals() != 0;
    handling_signals = false;
    return raised;
}

bool is_failure(crout_status status)
{
    return status >= CROUT_BAD_ARGUMENT;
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
    crout_status status = crout_set_progress(nullptr, cancel_on_signal, nullptr);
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
        nb::gil_scoped_release released;
        status = configure(values, stream);
        for (int64_t call = 0; call < work.calls() && !is_failure(status); call++) {
            status = perform(asked, work.views_for(call));
            doubtful |= status != CROUT_OK;
        }
        if (wait && !is_failure(status)) {
            status = crout_wait(nullptr);
            doubtful |= status != CROUT_OK;
            /* Bad pivots are a verdict, which waiting clears. A refusal to wait comes again. */
            if (status == CROUT_BAD_ARGUMENT)
                status = crout_wait(nullptr);
        }
    }
    raise_failure(status);
    return doubtful;
}

nb::tuple describe(int device)
{
    crout_device_info info;
    raise_failure(crout_describe_device(device, &info));
    return nb::make_tuple((const char *)info.name, info.memory_bytes, info.processors);
}

void trim()
{
    refuse_in_signal_handler();
    raise_failure(crout_trim(nullptr));
}

} // namespace

NB_MODULE(_native, m)
{
    nb::enum_<operation>(m, "Operation")
        .value("ADD", operation::add)
        .value("MULTIPLY", operation::multiply)
        .value("SOLVE_TRIANGULAR", operation::solve_triangular)
        .value("INV_TRIANGULAR", operation::inv_triangular)
        .value("LU", operation::lu)
        .value("LU_SOLVE", operation::lu_solve)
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
    m.def("gpu_count", crout_gpu_count, nb::call_guard<nb::gil_scoped_release>());
    m.def("version", crout_version);
    /* Factors that a daemon thread or a module's global holds at exit are no fault. */
    nb::set_leak_warnings(false);
}
