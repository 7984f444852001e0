/* The helpers that make views. */
#include "support/harness.h"

static double entry_of(view a, int row, int col, int member)
{
    return ((const double *)a.data)[row * a.row_stride + col * a.col_stride + member * a.batch_stride];
}

TEST(type_and_constness_come_from_the_pointer, ON_CPU)
{
    float single[1] = {0};
    const double fixed[1] = {0};
    float complex pair[1] = {0};
    double complex wide_pair[1] = {0};
    int32_t pivots[1] = {0};
    EXPECT(crout_by_rows(single, 1, 1).type == CROUT_F32 && crout_by_rows(single, 1, 1).flags == 0);
    EXPECT(crout_by_cols(fixed, 1, 1).type == CROUT_F64 && crout_by_cols(fixed, 1, 1).flags == CROUT_VIEW_READ_ONLY);
    EXPECT(crout_by_rows(pair, 1, 1).type == CROUT_C64 && crout_by_rows(wide_pair, 1, 1).type == CROUT_C128);
    EXPECT(crout_by_rows(pivots, 1, 1).type == CROUT_I32 && crout_by_rows(pivots, 1, 1).device == CROUT_CPU);
    EXPECT(crout_type_size(CROUT_C128) == 16 && strcmp(crout_type_name(CROUT_C64), "c64") == 0);
}

TEST(blocks_transposes_and_members, ON_CPU)
{
    const double counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    view rows = crout_by_rows(counting, 2, 3), batch = crout_batch(rows, 2);
    EXPECT(entry_of(rows, 1, 0, 0) == 3 && entry_of(crout_by_cols(counting, 2, 3), 1, 0, 0) == 1);
    EXPECT(entry_of(crout_transposed(rows), 2, 1, 0) == 5 && crout_transposed(rows).rows == 3);
    EXPECT(entry_of(crout_block(batch, 1, 1, 1, 2), 0, 1, 1) == 11);
    EXPECT(entry_of(crout_members(batch, 1, 1), 0, 2, 0) == 8);
    EXPECT(entry_of(crout_with_strides(rows, 1, 4, 0), 1, 2, 0) == 9);
    EXPECT(crout_adjoint(rows).rows == 3 && (crout_adjoint(rows).flags & CROUT_VIEW_CONJUGATED));
    EXPECT(crout_conjugated(crout_conjugated(rows)).flags == rows.flags);
}

TEST(cuts_past_an_edge_are_flagged, ON_CPU)
{
    double data[6] = {0};
    view a = crout_by_rows(data, 2, 3);
    const view cuts[] = {crout_block(a, -1, 0, 1, 1), crout_block(a, 0, 2, 1, 2), crout_members(a, 1, 1),
                         crout_block(a, INT64_MAX, 0, INT64_MAX, 1),
                         crout_transposed(crout_block(crout_block(a, 0, 0, 3, 3), 0, 0, 1, 1))};
    FOR_EACH (c, cuts)
        expect(cuts[c].flags & CROUT_VIEW_OUT_OF_RANGE, "cut %d is not flagged", c);
    EXPECT(crout_block(a, 2, 3, 0, 0).flags == 0);
}

/* Programs compiled against a release depend on these. */
TEST(public_structs_keep_their_size, ON_CPU)
{
    EXPECT(sizeof(crout_view) == 96 && sizeof(crout_report) == 64 && sizeof(crout_determinant) == 24);
    EXPECT(sizeof(crout_device_info) == 344 && sizeof(crout_statistics) == 112);
}
