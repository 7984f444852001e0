#include "batch.h"

#include <complex>
#include <cstring>

namespace nb = nanobind;

static crout_type type_of(nb::dlpack::dtype dtype)
{
    if (dtype == nb::dtype<float>())
        return CROUT_F32;
    if (dtype == nb::dtype<double>())
        return CROUT_F64;
    if (dtype == nb::dtype<std::complex<float>>())
        return CROUT_C64;
    if (dtype == nb::dtype<std::complex<double>>())
        return CROUT_C128;
    if (dtype == nb::dtype<int32_t>())
        return CROUT_I32;
    throw nb::type_error("an array has a type that crout doesn't compute in");
}

static int device_of(const nb::ndarray<nb::ro> &array)
{
    switch (array.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value: return CROUT_CPU;
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value: return array.device_id();
    default: throw nb::value_error("an array is neither in host memory nor on a CUDA device");
    }
}

/* CuPy divides a negative stride by the entry's size as if it were unsigned. Going back through bytes undoes that. */
static int64_t stride_of(const nb::ndarray<nb::ro> &array, size_t axis)
{
    return (int64_t)((uint64_t)array.stride(axis) * array.itemsize()) / (int64_t)array.itemsize();
}

batch::batch(const char *forms, const nb::list &arrays)
{
    size_t count = arrays.size();
    if (count > MAX_ARRAYS || count != std::strlen(forms))
        throw nb::value_error("each array needs a form");
    for (size_t i = 0; i < count; i++) {
        if (!nb::try_cast(arrays[i], held[i], false))
            throw nb::type_error("an array can't be read through DLPack or the buffer protocol");
        add(i, forms[i]);
    }
    merge_dimensions();
}

void batch::add(size_t index, char form)
{
    const nb::ndarray<nb::ro> &array = held[index];
    size_t core = form == 'n' ? 0 : form == 'c' || form == 'r' ? 1 : 2;
    if (array.ndim() < core)
        throw nb::value_error("an array has too few dimensions");
    size_t leading = array.ndim() - core;

    crout_view view = crout_view_by_rows(array.data(), type_of(array.dtype()), 0, 1, 1);
    if (core >= 1) {
        view.rows = array.shape_ptr()[leading];
        view.row_stride = stride_of(array, leading);
    }
    if (core == 2) {
        view.cols = array.shape_ptr()[leading + 1];
        view.col_stride = stride_of(array, leading + 1);
    }
    view = form == 'h' ? crout_adjoint(view) : form == 't' || form == 'r' ? crout_transposed(view) : view;
    first[index] = crout_on_device(view, device_of(array));

    if (dimensions.size() < leading)
        dimensions.resize(leading);
    for (size_t axis = 0; axis < leading; axis++) {
        dimension &shared = dimensions[leading - 1 - axis];
        int64_t size = array.shape_ptr()[axis];
        if (size == 1)
            continue;
        if (shared.size != 1 && shared.size != size)
            throw nb::value_error("the batch shapes don't broadcast");
        shared.size = size;
        shared.strides[index] = stride_of(array, axis);
    }
}

void batch::merge_dimensions()
{
    std::vector<dimension> merged;
    for (const dimension &outer : dimensions) {
        if (outer.size == 0) {
            merged = {outer}; /* an empty batch still takes one call, which checks the shapes */
            break;
        }
        bool continues = !merged.empty();
        for (size_t i = 0; i < MAX_ARRAYS && continues; i++)
            continues = outer.strides[i] == merged.back().strides[i] * merged.back().size;
        if (continues)
            merged.back().size *= outer.size;
        else if (outer.size != 1)
            merged.push_back(outer);
    }
    dimensions = std::move(merged);
    for (size_t i = 0; i < MAX_ARRAYS && !dimensions.empty(); i++) {
        first[i].count = dimensions[0].size;
        first[i].batch_stride = dimensions[0].strides[i];
    }
}

int64_t batch::calls() const
{
    int64_t product = 1;
    for (size_t axis = 1; axis < dimensions.size(); axis++)
        product *= dimensions[axis].size;
    return product;
}

call_views batch::views_for(int64_t call) const
{
    call_views views = first;
    for (size_t axis = 1; axis < dimensions.size(); axis++) {
        const dimension &outer = dimensions[axis];
        for (size_t i = 0; i < MAX_ARRAYS; i++) {
            int64_t entry_bytes = (int64_t)crout_type_size((crout_type)views[i].type);
            if (views[i].data)
                views[i].data = (char *)views[i].data + call % outer.size * outer.strides[i] * entry_bytes;
        }
        call /= outer.size;
    }
    return views;
}
