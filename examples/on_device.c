/* Takes ten implicit steps, A x' = x, with the data kept on the GPU if there is one. It needs no CUDA header. */
#include <crout.h>
#include <stdio.h>
#include <stdlib.h>

static void check(crout_status status)
{
    if (status != CROUT_OK) {
        fprintf(stderr, "%s\n", crout_last_error());
        exit(1);
    }
}

static crout_view copied_to(int device, crout_view from)
{
    crout_view made;
    check(crout_allocate(device, from.type, from.rows, from.cols, from.count, &made));
    check(crout_copy(NULL, from, made));
    return made;
}

int main(void)
{
    const double step[] = {1.1, -0.1, -0.1, 1.1};
    double heat[] = {100, 0};
    int device = crout_gpu_count() > 0 ? crout_default_gpu() : CROUT_CPU;
    crout_view a = copied_to(device, crout_by_rows(step, 2, 2)), x = copied_to(device, crout_by_rows(heat, 2, 1));

    /* Calls on device data only queue work, so their verdicts come from crout_wait. */
    crout_factors *factors;
    check(crout_factor(NULL, a, &factors, NULL));
    for (int i = 0; i < 10; i++)
        check(crout_factors_solve(NULL, 0, factors, x, x, NULL));
    check(crout_wait(NULL));

    check(crout_copy(NULL, x, crout_by_rows(heat, 2, 1)));
    printf("%.3f %.3f\n", heat[0], heat[1]);
    crout_factors_free(factors);
    crout_free(a);
    crout_free(x);
    return 0;
}
