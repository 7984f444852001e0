#include "batch.h"

#include <algorithm>
#include <stdexcept>

batch::batch(std::string_view forms, const std::vector<layout> &arrays, bool in_any_order)
{
    if (arrays.size() > MAX_ARRAYS || arrays.size() != forms.size())
        throw std::invalid_argument("each array needs a form");
    for (size_t i = 0; i < arrays.size(); i++)
        add(i, forms[i], arrays[i]);
    merge_dimensions(in_any_order);
}

void batch::add(size_t index, char form, const layout &array)
{
    size_t core = form == 'n' ? 0 : form == 'c' || form == 'r' ? 1 : 2;
    if (array.shape.size() < core)
        throw std::invalid_argument("an array has too few dimensions");
    size_t leading = array.shape.size() - core;

    crout_view view = crout_view_by_rows(array.data, array.type, 0, 1, 1);
    if (core >= 1) {
        view.rows = array.shape[leading];
        view.row_stride = array.strides[leading];
    }
    if (core == 2) {
        view.cols = array.shape[leading + 1];
        view.col_stride = array.strides[leading + 1];
    }
    view = form == 'h' ? crout_adjoint(view) : form == 't' || form == 'r' ? crout_transposed(view) : view;
    first[index] = crout_on_device(view, array.device);

    if (dimensions.size() < leading)
        dimensions.resize(leading);
    for (size_t axis = 0; axis < leading; axis++) {
        dimension &shared = dimensions[leading - 1 - axis];
        int64_t size = array.shape[axis];
        if (size == 1)
            continue;
        if (shared.size != 1 && shared.size != size)
            throw std::invalid_argument("the batch shapes don't broadcast");
        shared.size = size;
        shared.strides[index] = array.strides[axis];
    }
}

void batch::merge_dimensions(bool in_any_order)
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
    if (in_any_order && !dimensions.empty())
        std::iter_swap(dimensions.begin(), std::max_element(dimensions.begin(), dimensions.end(),
                                                            [](auto &a, auto &b) { return a.size < b.size; }));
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
