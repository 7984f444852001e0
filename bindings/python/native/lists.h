/* A fast look through the nested lists that NumPy is about to convert. */
#ifndef CROUT_PYTHON_LISTS_H
#define CROUT_PYTHON_LISTS_H

#include <nanobind/nanobind.h>

/* Returns the items of nested lists and tuples that are neither Python numbers nor of the type `plain_array`. */
nanobind::list other_items(nanobind::handle nested, nanobind::handle plain_array);

#endif
