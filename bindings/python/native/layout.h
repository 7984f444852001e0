/* Where an array's entries lie, whichever library it comes from. */
#ifndef CROUT_PYTHON_LAYOUT_H
#define CROUT_PYTHON_LAYOUT_H

#include <crout.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <vector>

struct layout {
    void *data;
    crout_type type;
    int device;
    std::vector<int64_t> shape, strides; /* strides count entries */
};

using any_array = nanobind::ndarray<nanobind::ro>;

/* Takes an array with DLPack or the buffer protocol, a DLPack capsule, or a tuple of the five fields above.
 * `keeper` then keeps the memory alive. */
layout layout_of(nanobind::handle array, any_array &keeper);

/* The array in a DLPack capsule: a keeper of its memory, and its five fields. None if crout lacks its type. */
nanobind::object import_dlpack(nanobind::handle capsule);
/* The reverse: an object with DLPack's methods, which keeps `owner` alive. */
nanobind::object export_dlpack(nanobind::handle fields, nanobind::handle owner);

#endif
