/* C = A A' + (the left block of A), where neither the transpose nor the block is a copy. */
#include <crout.h>
#include <stdio.h>

int main(void)
{
    const double entries[] = {1, 2, 3, 4, 5, 6};
    double result[4] = {0};
    crout_view a = crout_by_rows(entries, 2, 3), c = crout_by_rows(result, 2, 2);

    if (crout_mul(NULL, a, crout_transposed(a), c) != CROUT_OK ||
        crout_add(NULL, c, crout_block(a, 0, 0, 2, 2), c) != CROUT_OK) {
        fprintf(stderr, "%s\n", crout_last_error());
        return 1;
    }
    printf("%g %g\n%g %g\n", result[0], result[1], result[2], result[3]);
    return 0;
}
