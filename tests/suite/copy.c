/* Copies between layouts, types and places, and the memory that the library makes. */
#include "support/harness.h"

static void free_made(void *made)
{
    crout_free(*(view *)made);
}

static view *view_to_free(void)
{
    view *made = case_memory(sizeof *made);
    made->device = CROUT_CPU;
    at_case_end(free_made, made);
    return made;
}

static int draw_place(void)
{
    return config->device == CROUT_CPU || draw_bits() % 2 ? CROUT_CPU : config->device;
}

TEST(between_types_layouts_and_places, ON_CPU | ON_CUDA)
{
    for (int round = 0; round < 8; round++)
        FOR_EACH_TYPE (from)
            FOR_EACH_TYPE (to) {
                if (!begin_case(1, "copy"))
                    continue;
                int64_t rows = draw_size(70), cols = draw_size(70);
                wide a = uniform_matrix(from, rows, cols, draw_between(1, 3));
                put_operands_on(draw_place());
                view source = input_of(a, ANY_LAYOUT);
                put_operands_on(draw_place());
                view target = output_of(to, rows, cols, a.count, ANY_LAYOUT);
                crout_status status = crout_copy(ctx, source, target);
                if (is_complex(from) && !is_complex(to))
                    expect_refusal(status, "imaginary");
                else if (expect_ok(status))
                    expect_equal(fetched(target), wide_as_type(a, to), "the copy");
            }
}

TEST(pivots, ON_CPU | ON_CUDA)
{
    for (int round = 0; round < 6; round++)
        if (begin_case(1, "copy")) {
            wide a = integer_matrix(CROUT_F64, 37, 1, 3, INT32_MAX);
            a.type = CROUT_I32;
            put_operands_on(draw_place());
            view source = input_of(a, ANY_LAYOUT);
            put_operands_on(draw_place());
            view target = output_like(a, ANY_LAYOUT);
            if (expect_ok(crout_copy(ctx, source, target)))
                expect_equal(fetched(target), a, "the copy");
        }
}

TEST(upload_compute_download, ON_CUDA)
{
    FOR_EACH_TYPE (type) {
        if (!begin_case(20, "inv"))
            continue;
        put_operands_on(CROUT_CPU);
        wide a = uniform_matrix(type, 20, 20, 2);
        view *uploaded = view_to_free(), *inverse = view_to_free(), back = output_like(a, ANY_LAYOUT);
        if (expect_ok(crout_upload(ctx, input_of(a, ANY_LAYOUT), uploaded)) && EXPECT(uploaded->device == 0) &&
            expect_ok(crout_allocate(0, type, 20, 20, 2, inverse)) &&
            expect_ok(crout_inv(ctx, *uploaded, *inverse, NULL)) && expect_ok(crout_copy(ctx, *inverse, back)))
            expect_inverse(a, fetched(back));
    }
}

TEST(allocations_are_packed_by_rows, ON_CPU | ON_CUDA)
{
    if (!begin_case(1, "allocate"))
        return;
    view *made = view_to_free();
    if (expect_ok(crout_allocate(config->data_device, CROUT_C64, 3, 5, 2, made)))
        EXPECT(made->data && made->device == config->data_device &&
               same_layout(*made, shaped(CROUT_C64, 3, 5, 2, true)));
    expect_ok(crout_allocate(config->data_device, CROUT_F32, 0, 5, 1, view_to_free()));
}
