/* The library's operations behind one signature. Nothing here touches Python, so it runs without the GIL. */
#ifndef CROUT_PYTHON_OPERATIONS_H
#define CROUT_PYTHON_OPERATIONS_H

#include "batch.h"

#include <memory>

enum class operation {
    add,
    multiply,
    solve_triangular,
    inv_triangular,
    lu,
    lu_solve,
    solve,
    inv,
    det,
    slogdet,
    norm,
    rcond,
    factor,
    factors_solve,
    factors_inv,
    factors_det
};

struct kept_factors {
    std::unique_ptr<crout_factors, decltype(&crout_factors_free)> handle{nullptr, crout_factors_free};
};

struct request {
    operation kind;
    unsigned flags;
    crout_scalar alpha, beta;
    kept_factors *factors;
};

/* `views` are the operation's arguments in the header's order. Its reports, if wanted, are the data of the next one. */
crout_status perform(const request &asked, const call_views &views);

#endif
