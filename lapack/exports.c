/* The names that programs call. */
/* NOLINTBEGIN(readability-duplicate-include) */
#include "arguments.h"
#include "attempt.h"
#include "calls.h"
#include "system.h"

#define TYPE CROUT_F32
#define FORTRAN(x) s##x##_
#define CBLAS(x) cblas_s##x
#define FACTOR float
#define ADDRESS_OF(x) (&(x))
#include "typed_exports.h"

#define TYPE CROUT_F64
#define FORTRAN(x) d##x##_
#define CBLAS(x) cblas_d##x
#define FACTOR double
#define ADDRESS_OF(x) (&(x))
#include "typed_exports.h"

#define TYPE CROUT_C64
#define FORTRAN(x) c##x##_
#define CBLAS(x) cblas_c##x
#define FACTOR const void *
#define ADDRESS_OF(x) (x)
#include "typed_exports.h"

#define TYPE CROUT_C128
#define FORTRAN(x) z##x##_
#define CBLAS(x) cblas_z##x
#define FACTOR const void *
#define ADDRESS_OF(x) (x)
#include "typed_exports.h"
/* NOLINTEND(readability-duplicate-include) */
