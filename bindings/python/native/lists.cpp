#include "lists.h"

namespace nb = nanobind;

/* NumPy's limit. It also ends the search of a list that holds itself. */
constexpr int MAX_DIMENSIONS = 64;
constexpr Py_ssize_t ITEMS_PER_SIGNAL_CHECK = 1 << 10;

static void collect(nb::handle nested, nb::handle plain_array, int depth, nb::list &found)
{
    if (depth > MAX_DIMENSIONS)
        throw nb::value_error("a list is nested too deeply to be an array");
    bool is_list = PyList_Check(nested.ptr());
    /* The size is read anew for each item, since a signal handler may change the list. */
    for (Py_ssize_t i = 0; i < (is_list ? PyList_Size : PyTuple_Size)(nested.ptr()); i++) {
        nb::object item = nb::borrow((is_list ? PyList_GetItem : PyTuple_GetItem)(nested.ptr(), i));
        PyObject *raw = item.ptr();
        if (!PyFloat_CheckExact(raw) && !PyLong_CheckExact(raw) && !item.type().is(plain_array)) {
            if (PyList_Check(raw) || PyTuple_Check(raw))
                collect(item, plain_array, depth + 1, found);
            else if (!PyComplex_Check(raw) && !PyFloat_Check(raw) && !PyLong_Check(raw))
                found.append(item);
        }
        if ((i + 1) % ITEMS_PER_SIGNAL_CHECK == 0 && PyErr_CheckSignals() != 0)
            throw nb::python_error();
    }
}

nb::list other_items(nb::handle nested, nb::handle plain_array)
{
    if (!PyList_Check(nested.ptr()) && !PyTuple_Check(nested.ptr()))
        throw nb::type_error("only a list or a tuple has items");
    nb::list found;
    collect(nested, plain_array, 1, found);
    return found;
}
