/* A Gaussian process: the log likelihood of some observations, and samples from the prior. */
#include <crout.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 5, SAMPLES = 2 };

static void require(crout_status status)
{
    if (status != CROUT_OK) {
        fprintf(stderr, "%s\n", crout_last_error());
        exit(1);
    }
}

int main(void)
{
    const double x[POINTS] = {0, 0.5, 1, 1.5, 2}, y[POINTS] = {0.1, 0.5, 0.8, 1.0, 0.9}, noise = 0.01;
    double k[POINTS][POINTS] = {{0}};
    for (int i = 0; i < POINTS; i++)
        for (int j = 0; j <= i; j++) /* the lower triangle is enough */
            k[i][j] = exp(-(x[i] - x[j]) * (x[i] - x[j]) / 2) + (i == j ? noise : 0);

    /* K = L L', in place. A kernel that isn't positive definite stops the program here. */
    crout_view l = crout_by_rows(&k[0][0], POINTS, POINTS);
    require(crout_cholesky(NULL, CROUT_LOWER, l, l, NULL));

    /* With L z = y, the log likelihood is -(z'z + log det K + n log 2 pi) / 2. */
    double z[POINTS], likelihood = -POINTS * log(2 * acos(-1)) / 2;
    require(
        crout_solve_triangular(NULL, CROUT_LOWER, l, crout_by_rows(y, POINTS, 1), crout_by_rows(z, POINTS, 1), NULL));
    for (int i = 0; i < POINTS; i++)
        likelihood -= z[i] * z[i] / 2 + log(k[i][i]);
    printf("log likelihood %.4f\n", likelihood);

    /* L turns standard normal numbers into samples whose covariance is K. */
    const double normal[SAMPLES][POINTS] = {{0.3, -1.1, 0.8, 0.2, -0.5}, {-0.7, 0.4, 1.3, -0.9, 0.1}};
    double samples[SAMPLES][POINTS];
    require(crout_mul(NULL, l, crout_by_cols(&normal[0][0], POINTS, SAMPLES),
                      crout_by_cols(&samples[0][0], POINTS, SAMPLES)));
    for (int s = 0; s < SAMPLES; s++) {
        printf("sample");
        for (int i = 0; i < POINTS; i++)
            printf(" %7.4f", samples[s][i]);
        printf("\n");
    }
    return 0;
}
