/* libcrout_lapack.so stands in for a few BLAS and LAPACK routines, so a program needs no header to use it.
 * This header is for programs that choose the device themselves. */
#ifndef CROUT_LAPACK_H
#define CROUT_LAPACK_H

#include "crout.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets where all threads' large calls run from now on: a GPU's number, CROUT_CPU or CROUT_AUTO.
 * It overrides CROUT_LAPACK_DEVICE. If there is no such device, nothing changes and crout_last_error says why. */
CROUT_API crout_status crout_lapack_set_device(int device);

#ifdef __cplusplus
}
#endif

#endif
