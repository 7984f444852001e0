#include "layout.h"

#include <complex>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;

namespace {

/* In the order of crout_type. */
constexpr nb::dlpack::dtype DTYPES[] = {
    nb::dtype<float>(),   nb::dtype<double>(), nb::dtype<std::complex<float>>(), nb::dtype<std::complex<double>>(),
    nb::dtype<int32_t>(), nb::dtype<int64_t>()};

using fields_tuple = std::tuple<uintptr_t, int, int, std::vector<int64_t>, std::vector<int64_t>>;

int type_of(nb::dlpack::dtype dtype)
{
    for (int type = CROUT_F32; type <= CROUT_I64; type++)
        if (dtype == DTYPES[type - CROUT_F32])
            return type;
    return 0;
}

int device_of(const any_array &array)
{
    switch (array.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value: return CROUT_CPU;
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value: return array.device_id();
    default: throw nb::value_error("an array is neither in host memory nor on a CUDA device");
    }
}

layout layout_of_held(const any_array &array)
{
    layout found = {const_cast<void *>(array.data()),
                    (crout_type)type_of(array.dtype()),
                    device_of(array),
                    {array.shape_ptr(), array.shape_ptr() + array.ndim()},
                    {array.stride_ptr(), array.stride_ptr() + array.ndim()}};
    /* CuPy divides a negative stride by the entry's size as if it were unsigned. Going through bytes undoes that. */
    for (int64_t &stride : found.strides)
        stride = (int64_t)((uint64_t)stride * array.itemsize()) / (int64_t)array.itemsize();
    return found;
}

layout layout_of_fields(nb::handle fields)
{
    auto [address, type, device, shape, strides] = nb::cast<fields_tuple>(fields);
    if (type < CROUT_F32 || type > CROUT_I64 || shape.size() != strides.size())
        throw nb::value_error("an array has a bad type, or not a stride for each dimension");
    return {(void *)address, (crout_type)type, device, shape, strides}; // NOLINT(performance-no-int-to-ptr)
}

void hold(nb::handle array, any_array &keeper)
{
    if (!nb::try_cast(array, keeper, false))
        throw nb::type_error("an array can't be read through DLPack or the buffer protocol");
}

} // namespace

layout layout_of(nb::handle array, any_array &keeper)
{
    if (PyTuple_CheckExact(array.ptr()))
        return layout_of_fields(array);
    hold(array, keeper);
    if (!type_of(keeper.dtype()))
        throw nb::type_error("an array has a type that crout doesn't compute in");
    return layout_of_held(keeper);
}

nb::object import_dlpack(nb::handle capsule)
{
    any_array array;
    hold(capsule, array);
    if (!type_of(array.dtype()))
        return nb::none();
    layout found = layout_of_held(array);
    nb::capsule keeper(new any_array(array), [](void *held) noexcept { delete (any_array *)held; });
    return nb::make_tuple(keeper,
                          fields_tuple((uintptr_t)found.data, found.type, found.device, found.shape, found.strides));
}

nb::object export_dlpack(nb::handle fields, nb::handle owner)
{
    layout a = layout_of_fields(fields);
    std::vector<size_t> shape(a.shape.begin(), a.shape.end());
    return nb::ndarray<nb::array_api>(a.data, shape.size(), shape.data(), owner, a.strides.data(),
                                      DTYPES[a.type - CROUT_F32], nb::device::cuda::value, a.device)
        .cast();
}
