/* Two determinants, the second far beyond the range of a double. */
#include <crout.h>
#include <stdio.h>

int main(void)
{
    const double a[] = {1, 2, 3, 4, /**/ 1e300, 2e300, 3e300, 4e300};
    crout_determinant determinants[2];

    if (crout_det(NULL, crout_batch(crout_by_rows(a, 2, 2), 2), determinants, NULL) != CROUT_OK) {
        fprintf(stderr, "%s\n", crout_last_error());
        return 1;
    }
    printf("%g\n", crout_determinant_value(determinants[0]).re);
    printf("%g * exp(%.3f)\n", crout_determinant_sign(determinants[1]).re, crout_determinant_log(determinants[1]));
    return 0;
}
