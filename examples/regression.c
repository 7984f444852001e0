/* A linear regression from a CSV file with a header. The last column is fitted to the others and a constant. */
#include <crout.h>
#include <stdio.h>
#include <stdlib.h>

static void require(crout_status status)
{
    if (status != CROUT_OK) {
        fprintf(stderr, "%s\n", crout_last_error());
        exit(1);
    }
}

int main(int count, char **words)
{
    /* The reader skips the header by itself. */
    crout_view table;
    require(crout_read(NULL, count > 1 ? words[1] : "regression.csv", &(crout_read_options){.type = CROUT_F64}, &table,
                       NULL));

    /* Once y is copied out, its column becomes the ones that the constant multiplies. */
    crout_view last = crout_block(table, 0, table.cols - 1, table.rows, 1), y, x;
    require(crout_allocate(CROUT_CPU, CROUT_F64, table.rows, 1, 1, &y));
    require(crout_allocate(CROUT_CPU, CROUT_F64, table.cols, 1, 1, &x));
    require(crout_copy(NULL, last, y));
    for (int64_t row = 0; row < last.rows; row++)
        ((double *)last.data)[row * last.row_stride] = 1;

    crout_report report;
    require(crout_lstsq(NULL, CROUT_DEFAULT_RCOND, table, y, x, &report));
    for (int i = 0; i < x.rows; i++)
        printf("%s %.4f\n", i + 1 < x.rows ? "slope" : "constant", ((double *)x.data)[i]);
    printf("rank %d of %d, residual %.4f\n", report.rank, (int)table.cols, report.residual_norm);

    crout_free(table);
    crout_free(y);
    crout_free(x);
    return 0;
}
