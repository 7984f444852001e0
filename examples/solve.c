/* Solves A X = B, and then meets a matrix for which there is no answer. */
#include <crout.h>
#include <stdio.h>

int main(void)
{
    const double a[] = {1, 2, 2, 1}, b[] = {8, 7, 7, 8}, singular[] = {1, 2, 2, 4};
    double x[4] = {0};

    if (crout_solve(NULL, crout_by_rows(a, 2, 2), crout_by_rows(b, 2, 2), crout_by_rows(x, 2, 2), NULL) != CROUT_OK) {
        fprintf(stderr, "%s\n", crout_last_error());
        return 1;
    }
    printf("%g %g\n%g %g\n", x[0], x[1], x[2], x[3]);

    crout_report report;
    if (crout_solve(NULL, crout_by_rows(singular, 2, 2), crout_by_rows(b, 2, 2), crout_by_rows(x, 2, 2), &report) ==
        CROUT_SINGULAR)
        printf("singular at pivot %d\n", (int)report.pivot);
    return 0;
}
