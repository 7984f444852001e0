/* crout as a foreign function of XLA's, which crout/jax/_ffi.py registers and calls. */
#ifndef CROUT_PYTHON_XLA_H
#define CROUT_PYTHON_XLA_H

#include <nanobind/nanobind.h>

/* The function for buffers on the host, or on a GPU. */
nanobind::capsule xla_handler(bool on_gpu);

#endif
