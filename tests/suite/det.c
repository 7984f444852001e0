/* Determinants in their three forms, in the configuration's memory. */
#include "support/harness.h"

static crout_determinant determinant_of(wide a)
{
    view in = input_of(a, ANY_LAYOUT), records = records_for(sizeof(crout_determinant), 1);
    expect_ok(crout_det(ctx, in, records.data, NULL));
    crout_determinant found = *(crout_determinant *)fetched_records(records);
    double larger_part = fmax(fabs(found.mantissa.re), fabs(found.mantissa.im));
    EXPECT(larger_part == 0 ? found.exponent == 0 : larger_part >= 0.5 && larger_part < 1);
    return found;
}

static void expect_value(wide a, wide_number wanted)
{
    double limit = RATIO_LIMIT * unit_roundoff(a.type) * modulus_of(wanted);
    scalar value = crout_determinant_value(determinant_of(a));
    expect_within(modulus_of(complex_of(value.re, value.im) - wanted), limit, "the error");
    view in = input_of(a, ANY_LAYOUT), plain = output_of(a.type, 1, 1, 1, BY_COLS);
    if (expect_ok(crout_det_plain(ctx, in, plain, NULL)))
        expect_within(modulus_of(*fetched(plain).entries - wanted), limit, "the error of the plain form");
}

TEST(known_values, EVERYWHERE)
{
    FOR_EACH_TYPE (type) {
        if (!begin_case(3, "det"))
            continue;
        wide a = wide_from_rows(type, 3, 3, (double[]){1, 1.5, 4, 2, 4, 4, 4, 4, 4});
        expect_value(a, -20);
        expect_value(wide_zeros(type, 0, 0, 1), 1);
        expect_value(wide_from_rows(type, 2, 2, (double[]){1, 2, 2, 4}), 0);
        if (is_complex(type))
            expect_value(wide_scaled(a, I), 20 * I);
    }
}

TEST(far_beyond_the_range_of_a_double, EVERYWHERE)
{
    const int sizes[] = {15, 61, 301, 700};
    FOR_EACH (s, sizes)
        for (int power = -100; power <= 100; power += 200)
            FOR_EACH_TYPE (type) {
                int n = sizes[s];
                if ((n > 300 && (type + s + (power > 0)) % 4) || !begin_case(n, "scaled by 2^%d", power))
                    continue;
                /* The singular values multiply to 4^(-n / 2), and n changes of sign remain. */
                crout_determinant found =
                    determinant_of(wide_scaled(conditioned_matrix(type, n, n, 1, 4), -ldexp(1, power)));
                wide_number mantissa = complex_of(found.mantissa.re, found.mantissa.im);
                wide_number quotient = mantissa * ldexp(n % 2 ? -1 : 1, (int)(found.exponent - n * (power - 1)));
                expect_within(modulus_of(quotient - 1) / (n * unit_roundoff(type)), RATIO_LIMIT, "the error over n u");
            }
}

TEST(from_packed_factors, EVERYWHERE)
{
    const int shapes[][2] = {{0, 2}, {1, 1}, {7, 5}, {40, 3}, {130, 1}};
    FOR_EACH (s, shapes) {
        int n = shapes[s][0], count = shapes[s][1], type = draw_type();
        if (!begin_case(n, "lu, then lu_det_log and lu_det_plain"))
            continue;
        wide a = shuffled_matrix(type, n, count);
        view lu = in_out_of(a, ANY_LAYOUT), pivots = pivots_for(a), plain = output_of(type, 1, 1, count, BY_COLS);
        view signs = output_of(type, 1, 1, count, BY_COLS), logs = output_of(real_type(type), 1, 1, count, BY_COLS);
        if (!expect_ok(crout_lu(ctx, lu, lu, pivots, NULL)) ||
            !expect_ok(crout_lu_det_log(ctx, lu, pivots, signs, logs, NULL)))
            continue;
        expect_determinants(a, fetched(signs), fetched(logs));
        if (n < 10 && expect_ok(crout_lu_det_plain(ctx, lu, pivots, plain, NULL))) {
            wide_number wanted = *fetched(signs).entries * exp(creal(*fetched(logs).entries));
            expect_within(modulus_of(*fetched(plain).entries / wanted - 1), 100 * unit_roundoff(type), "the error");
        }
    }
}

TEST(derived_forms, ON_CPU)
{
    if (!begin_case(1, "det"))
        return;
    crout_determinant huge = {{-0.75, 0}, 1LL << 40}, turned = {{0, 0.5}, 3}, zero = {{0, 0}, 0};
    EXPECT(crout_determinant_value(huge).re == -INFINITY && crout_determinant_value(huge).im == 0);
    EXPECT(crout_determinant_sign(huge).re == -1);
    EXPECT(fabs(crout_determinant_log(huge) - (0x1p40 * log(2) + log(0.75))) < 1e-3);
    EXPECT(crout_determinant_value(turned).im == 4 && crout_determinant_sign(turned).im == 1);
    EXPECT(crout_determinant_sign(zero).re == 0 && crout_determinant_log(zero) == -INFINITY);
    huge.exponent = -huge.exponent;
    EXPECT(crout_determinant_value(huge).re == 0);
}
