/* Inverts a batch of matrices in place. A singular member gets its own verdict and spoils no other. */
#include <crout.h>
#include <stdio.h>

enum { COUNT = 3 };

int main(void)
{
    float matrices[COUNT * 4] = {4, 7, 2, 6, /**/ 1, 2, 2, 4, /**/ 1, 2, 3, 4};
    crout_view batch = crout_batch(crout_by_rows(matrices, 2, 2), COUNT);
    crout_report reports[COUNT];

    if (crout_inv(NULL, batch, batch, reports) >= CROUT_BAD_ARGUMENT) {
        fprintf(stderr, "%s\n", crout_last_error());
        return 1;
    }
    for (int member = 0; member < COUNT; member++) {
        const float *x = &matrices[4 * member];
        if (reports[member].verdict == CROUT_OK)
            printf("%.3f %.3f; %.3f %.3f\n", x[0], x[1], x[2], x[3]);
        else
            printf("no inverse\n");
    }
    return 0;
}
