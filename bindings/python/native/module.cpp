/* crout._native; _native.pyi describes it. Every call works in the default context of its thread. */
#include "interpreter.h"
#include "lists.h"
#include "running_calls.h"
#include "shortcuts.h"
#include "xla.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>

namespace nb = nanobind;
using namespace nb::literals;

namespace {

using keepers = std::array<any_array, MAX_ARRAYS>;

batch batch_of(operation kind, const char *forms, const nb::list &arrays, keepers &held)
{
    std::vector<layout> layouts;
    for (nb::handle array : arrays)
        layouts.push_back(layout_of(array, held.at(layouts.size())));
    return {forms, layouts, kind == operation::add || kind == operation::multiply || kind == operation::norm};
}

request request_for(operation kind, unsigned flags, std::complex<double> alpha, std::complex<double> beta)
{
    return {kind, flags, {alpha.real(), alpha.imag()}, {beta.real(), beta.imag()}, nullptr};
}

bool run(operation kind, const char *forms, const nb::list &arrays, unsigned flags, std::complex<double> alpha,
         std::complex<double> beta, const settings &values, bool wait, const memory_pool *pool, uintptr_t stream,
         kept_factors *factors)
{
    keepers held;
    request asked = request_for(kind, flags, alpha, beta);
    asked.factors = factors;
    void *pointer = (void *)stream; // NOLINT(performance-no-int-to-ptr)
    return run_from_python(asked, batch_of(kind, forms, arrays, held), {values, pointer, nullptr, wait}, pool);
}

nb::list det_exact(nb::handle array, const settings &values, const memory_pool *pool, uintptr_t stream)
{
    any_array held;
    exact_integers found;
    request asked = request_for(operation::det_exact, 0, 1, 1);
    asked.integers = &found;
    void *pointer = (void *)stream; // NOLINT(performance-no-int-to-ptr)
    run_from_python(asked, {"m", {layout_of(array, held)}}, {values, pointer, nullptr, false}, pool);
    return found.to_python();
}

void add_shortcut(shortcuts &known, nb::tuple arguments, nb::dict keywords, operation kind, const char *forms,
                  const nb::list &arrays, unsigned flags, std::complex<double> alpha, std::complex<double> beta,
                  const settings &values, bool wait, const memory_pool *pool, nb::object stream, nb::tuple makers,
                  nb::object pack, nb::object slab_maker, size_t record_bytes, nb::object is_capturing)
{
    keepers held;
    known.add(arguments, keywords,
              {request_for(kind, flags, alpha, beta),
               batch_of(kind, forms, arrays, held),
               {values, nullptr, nullptr, wait},
               pool,
               nb::cast(pool),
               stream,
               makers,
               pack,
               {slab_maker, is_capturing, record_bytes}});
}

void free_on_gpu(void *view) noexcept
{
    crout_free(*std::unique_ptr<crout_view>((crout_view *)view));
}

nb::tuple allocate(int gpu, int type, int64_t entries)
{
    auto made = std::make_unique<crout_view>();
    crout_status status = CROUT_OK;
    {
        library_call released;
        status = crout_allocate(gpu, (crout_type)type, std::max<int64_t>(entries, 1), 1, 1, made.get());
    }
    raise_failure(status);
    uintptr_t address = (uintptr_t)made->data;
    return nb::make_tuple(nb::capsule(made.release(), free_on_gpu), address);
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
        .value("DET_EXACT", operation::det_exact)
        .value("SLOGDET", operation::slogdet)
        .value("NORM", operation::norm)
        .value("RCOND", operation::rcond)
        .value("FACTOR", operation::factor)
        .value("FACTORS_SOLVE", operation::factors_solve)
        .value("FACTORS_INV", operation::factors_inv)
        .value("FACTORS_DET", operation::factors_det)
        .value("FACTORS_GET_PARTS", operation::factors_get_parts)
        .value("FACTORS_FROM_PARTS", operation::factors_from_parts)
        .value("LU_DET", operation::lu_det)
        .value("LU_SLOGDET", operation::lu_slogdet)
        .value("COPY", operation::copy);
    nb::class_<kept_factors>(m, "KeptFactors")
        .def(nb::init<>())
        .def_prop_ro("factorization", [](const kept_factors &kept) { return kept.parts().factorization; })
        .def_prop_ro("holds_matrix", [](const kept_factors &kept) { return kept.parts().holds_matrix != 0; });
    nb::class_<memory_pool>(m, "MemoryPool").def(nb::init<nb::object, nb::object>(), "allocate"_a, "release"_a.none());
    nb::class_<shortcuts>(m, "Shortcuts")
        .def(nb::init<>())
        .def("run", &shortcuts::run)
        .def("add", add_shortcut, "arguments"_a, "keywords"_a, "operation"_a, "forms"_a, "arrays"_a, "flags"_a,
             "alpha"_a, "beta"_a, "settings"_a, "wait"_a, "pool"_a.none(), "stream"_a.none(), "makers"_a, "pack"_a,
             "slab_maker"_a.none(), "record_bytes"_a, "is_capturing"_a.none())
        .def_ro_static("SLAB_RECORDS", &record_slab::RECORDS)
        .def_static("know_tensors", shortcuts::know_tensors)
        .def_static("know_cupy_arrays", shortcuts::know_cupy_arrays);

    nb::exception<device_error> error(m, "DeviceError", PyExc_RuntimeError);
    error.attr("__module__") = "crout";
    error.attr("__doc__") = "There is no such device, or it failed.";

    m.def("run", run, "operation"_a, "forms"_a, "arrays"_a, "flags"_a, "alpha"_a, "beta"_a, "settings"_a, "wait"_a,
          "pool"_a.none(), "stream"_a, "factors"_a.none());
    m.def("det_exact", det_exact, "array"_a, "settings"_a, "pool"_a.none(), "stream"_a);
    m.def("allocate", allocate);
    m.def("import_dlpack", import_dlpack);
    m.def("export_dlpack", export_dlpack);
    m.def("xla_handler", xla_handler);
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
