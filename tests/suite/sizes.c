/* Every operation on one matrix, at the sizes where tiles, panels and kernels change. */
#include "support/harness.h"

static void try_edge_sizes(trial_kind kind, int largest)
{
    FOR_EACH (e, edge_sizes)
        FOR_EACH_TYPE (type) {
            int n = edge_sizes[e];
            if (n > largest || !edge_gets_type(n, type) || !begin_case(n, "%s", trial_names[kind]))
                continue;
            int64_t columns = kind == TRY_MUL ? n : draw_size(n + 1);
            expect_trial_of(trial_data(kind, type, n, columns, 1), n < 255 ? ANY_LAYOUT : ANY_DENSE);
        }
}

TEST(add, EVERYWHERE)
{
    try_edge_sizes(TRY_ADD, 513);
}

TEST(mul, EVERYWHERE)
{
    try_edge_sizes(TRY_MUL, 1025);
}

TEST(trsm, EVERYWHERE)
{
    try_edge_sizes(TRY_TRSM, 1025);
}

TEST(inv_triangular, EVERYWHERE)
{
    try_edge_sizes(TRY_INV_TRIANGULAR, 513);
}

TEST(lu, EVERYWHERE)
{
    try_edge_sizes(TRY_LU, 1025);
}

TEST(lu_solve, EVERYWHERE)
{
    try_edge_sizes(TRY_LU_SOLVE, 513);
}

TEST(solve, EVERYWHERE)
{
    try_edge_sizes(TRY_SOLVE, 1025);
}

TEST(inv, EVERYWHERE)
{
    try_edge_sizes(TRY_INV, 1025);
}

TEST(det, EVERYWHERE)
{
    try_edge_sizes(TRY_DET, 257);
}

TEST(gram, EVERYWHERE)
{
    try_edge_sizes(TRY_GRAM, 513);
}

TEST(qr, EVERYWHERE)
{
    try_edge_sizes(TRY_QR, 513);
}

TEST(lstsq, EVERYWHERE)
{
    try_edge_sizes(TRY_LSTSQ, 513);
}

TEST(cholesky, EVERYWHERE)
{
    try_edge_sizes(TRY_CHOLESKY, 1025);
}

TEST(solve_spd, EVERYWHERE)
{
    try_edge_sizes(TRY_SOLVE_SPD, 257);
}

TEST(inv_spd, EVERYWHERE)
{
    try_edge_sizes(TRY_INV_SPD, 513);
}

TEST(every_layout, EVERYWHERE)
{
    FOR_EACH_TRIAL (kind)
        for (test_layout layout = BY_COLS; layout < ANY_LAYOUT; layout++)
            FOR_EACH_TYPE (type)
                if (begin_case(1, "%s", trial_names[kind])) {
                    int64_t most = smaller(case_size_limit(), 150), n = draw_size(most);
                    expect_trial_of(trial_data(kind, type, n, draw_size(most), layout == INTERLEAVED ? 3 : 1), layout);
                }
}

TEST(empty_shapes, EVERYWHERE)
{
    const int shapes[][3] = {{0, 3, 1}, {0, 0, 1}, {3, 0, 1}, {3, 2, 0}, {0, 2, 4}}; /* n, columns, count */
    FOR_EACH_TRIAL (kind)
        FOR_EACH (s, shapes)
            if (begin_case(1, "%s", trial_names[kind])) {
                trial t = placed_trial(kind, draw_type(), shapes[s][0], shapes[s][1], shapes[s][2], ANY_DENSE);
                if (shapes[s][2] == 0)
                    expect_ok(run_trial(ctx, &t, NULL));
                else
                    expect_trial(&t);
            }
}

/* Large enough to be staged in pieces, where the configuration's other cases are not. */
TEST(large_host_data, ON_CUDA_HOST | NOT_WHEN_SMALL)
{
    FOR_EACH_TRIAL (kind)
        if (!gives_determinant(kind) && begin_case(1, "%s", trial_names[kind]))
            expect_trial_of(trial_data(kind, kind % 2 ? CROUT_F32 : CROUT_F64, 900, 700, 1), ANY_DENSE);
}
