/* One table of kernels. The including file defines KERNELS (its name), REAL_BYTES, PARTS (2 for a complex type) and
 * VECTOR_BYTES (16 is portable, 32 AVX2, 64 AVX-512). */
#include "cpu/kernels.h"
#include "cpu/watch.h"

#include <float.h>
#include <string.h>

#if VECTOR_BYTES == 16 || defined(__x86_64__)

#if VECTOR_BYTES > 16
#include <immintrin.h>
#endif

#if VECTOR_BYTES == 64 && defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx512dq,avx512vl,fma"))), apply_to = function)
#elif VECTOR_BYTES == 32 && defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#elif VECTOR_BYTES == 64
#pragma GCC target("avx512f,avx512dq,avx512vl,fma")
#elif VECTOR_BYTES == 32
#pragma GCC target("avx2,fma")
#endif

#include "cpu/typed/cholesky.h"
#include "cpu/typed/entrywise.h"
#include "cpu/typed/factor.h"
#include "cpu/typed/one_by_one.h"
#include "cpu/typed/product.h"
#include "cpu/typed/qr.h"
#include "cpu/typed/rows.h"
#include "cpu/typed/small.h"
#include "cpu/typed/substitute.h"

#if PARTS == 1
#include "cpu/typed/product_packed.h"
#endif
#if REAL_BYTES == 8 && PARTS == 1
#include "cpu/typed/modular.h"
#include "cpu/typed/residual.h"
#include "cpu/typed/squares.h"
#endif

#if VECTOR_BYTES > 16 && defined(__clang__)
#pragma clang attribute pop
#endif

const kernels KERNELS = {
    .fill = fill,
    .copy = copy,
    .add = add,
    .copy_lower = copy_lower,
    .all_finite = all_finite,
    .exchange_transposed = exchange_transposed,
    .first_zero = first_zero,
    .swap_rows = swap_rows,
    .move_rows = move_rows,
    .permute_rows = permute_rows,
    .multiply = multiply,
    .substitute = substitute,
    .factor = factor,
    .factor_definite = factor_definite,
    .factor_qr = factor_qr,
#if PARTS == 1
    .pack_tile = pack_tile,
    .subtract_packed = subtract_packed,
#endif
#if REAL_BYTES == 8 && PARTS == 1
    .subtract_dot = subtract_dot,
    .subtract_multiple = subtract_multiple,
    .sum_squares = sum_squares,
    .reduce_modulo = reduce_modulo,
    .invert_leaf_modulo = invert_leaf_modulo,
#endif
    .run_in_lanes = run_in_lanes,
    .run_one_by_one = run_one_by_one,
};

#endif
