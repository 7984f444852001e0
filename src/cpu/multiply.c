#include "cpu/blas.h"
#include "cpu/kernels.h"
#include "cpu/primitives.h"

void cpu_multiply(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    bool large = (double)c.rows * (double)c.cols * (double)a.cols > 4096;
    for (int64_t member = 0; member < c.count && queue_ok(q); member++) {
        view out = member_of(c, member), left = member_of(a, member), right = member_of(b, member);
        if (!large || !blas_multiply(q, out, alpha, left, right, beta))
            kernels_for(c.type)->multiply(out, alpha, left, right, beta);
    }
}
