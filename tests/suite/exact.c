/* Exact determinants. Python's tests also compare them with SymPy's. */
#include "algorithms/exact/exact.h"
#include "base/memory.h"
#include "support/harness.h"

static const int TYPES[] = {CROUT_I32, CROUT_I64, CROUT_F32, CROUT_F64};

/* The reference works modulo this prime, which the library never uses. */
static const uint64_t WITNESS = (1ULL << 61) - 1;

static uint64_t times(uint64_t a, uint64_t b)
{
    return (uint64_t)(__extension__(unsigned __int128) a * b % WITNESS);
}

static uint64_t inverse(uint64_t x)
{
    uint64_t power = 1;
    for (uint64_t exponent = WITNESS - 2; exponent; exponent /= 2, x = times(x, x))
        power = exponent % 2 ? times(power, x) : power;
    return power;
}

static uint64_t reference(wide a, int64_t member)
{
    int64_t n = a.rows;
    uint64_t *m = case_memory((size_t)(n * n) * sizeof *m), determinant = 1;
    for (int64_t i = 0; i < n * n; i++)
        m[i] = (uint64_t)((int64_t)creal(*at(a, i % n, i / n, member)) % (int64_t)WITNESS + (int64_t)WITNESS) % WITNESS;
    for (int64_t k = 0; k < n; k++) {
        /* Adding a line to another leaves the determinant as it is. */
        for (int64_t other = k + 1; other < n && m[k * n + k] == 0; other++)
            for (int64_t j = k; j < n; j++)
                m[k * n + j] = (m[k * n + j] + m[other * n + j]) % WITNESS;
        determinant = times(determinant, m[k * n + k]);
        uint64_t reciprocal = inverse(m[k * n + k]);
        for (int64_t i = k + 1; i < n; i++) {
            uint64_t factor = WITNESS - times(m[i * n + k], reciprocal);
            for (int64_t j = k; j < n; j++)
                m[i * n + j] = (m[i * n + j] + times(factor, m[k * n + j])) % WITNESS;
        }
    }
    return determinant;
}

static uint64_t modulo_witness(crout_integer x)
{
    uint64_t sum = 0;
    for (int64_t i = x.limb_count - 1; i >= 0; i--)
        sum = (times(sum, 8) + x.limbs[i] % WITNESS) % WITNESS; /* 2^64 is 8 */
    return x.sign < 0 && sum ? WITNESS - sum : sum;
}

static bool expect_references(wide a, crout_integer *found)
{
    bool right = true;
    for (int64_t member = 0; member < a.count && right; member++) {
        crout_integer x = found[member];
        right = EXPECT((x.sign == 0) == (x.limb_count == 0) && (x.sign == 0 || x.limbs[x.limb_count - 1] != 0)) &&
                expect(modulo_witness(x) == reference(a, member), "member %lld is wrong", (long long)member);
    }
    crout_integers_free(found, a.count);
    return right;
}

static void expect_exact(wide a)
{
    crout_integer *found = case_memory((size_t)a.count * sizeof *found);
    if (expect_ok(crout_det_exact(ctx, input_of(a, ANY_LAYOUT), found)))
        expect_references(a, found);
}

static wide drawn_integers(int type, int64_t n, int64_t count, int bits)
{
    wide a = wide_zeros(type, n, n, count);
    /* Shifting keeps wide entries exact in the type, and in the test's doubles. */
    int kept = (int)smaller(bits, type == CROUT_F32 ? 23 : 52);
    FOR_EACH_ENTRY (a, i, j, m)
        *at(a, i, j, m) = ldexp((double)draw_between(-(1LL << kept), (1LL << kept) - 1), bits - kept);
    return a;
}

TEST(every_size, EVERYWHERE)
{
    const int larger_sizes[] = {127, 128, 129, 191, 193, 256, 321, 520};
    for (int index = 0; index < 71 + 8; index++) {
        int n = index <= 70 ? index : larger_sizes[index - 71], type = TYPES[index % 4];
        if (begin_case(2 * n, "det_exact"))
            expect_exact(drawn_integers(type, n, n < 40 ? draw_between(1, 9) : 1, n > 130 || index % 3 ? 3 : 30));
    }
}

TEST(entries_of_all_64_bits, EVERYWHERE)
{
    const int sizes[] = {1, 2, 7, 17, 33, 70};
    FOR_EACH (s, sizes)
        FOR_EACH (t, TYPES)
            if (begin_case(2L * sizes[s], "det_exact")) {
                int bits = TYPES[t] == CROUT_I32 ? 31 : 63;
                wide a = drawn_integers(TYPES[t], sizes[s], 1, bits);
                *at(a, 0, 0, 0) = -ldexp(1, bits);
                expect_exact(a);
            }
}

static wide shuffled(wide a)
{
    for (int64_t i = 1; i < a.rows; i++)
        for (int64_t j = 0, other = draw_between(0, i); j < a.cols; j++) {
            wide_number kept = *at(a, i, j, 0);
            *at(a, i, j, 0) = *at(a, other, j, 0);
            *at(a, other, j, 0) = kept;
        }
    return a;
}

TEST(zero_pivots, EVERYWHERE)
{
    const int sizes[] = {3, 8, 15, 31, 45, 66, 150, 330};
    FOR_EACH (s, sizes)
        for (int kind = 0; kind < 5; kind++) {
            int n = sizes[s];
            if (!begin_case(2L * n, "kind %d", kind))
                continue;
            wide a = drawn_integers(CROUT_I32, n, 1, 2);
            int64_t lost = draw_between(2, n - 1);
            prime_basis basis;
            if (!EXPECT(choose_primes(n, 100L * PARTS_OF_A_BIT, &basis)))
                continue;
            FOR_EACH_ENTRY (a, i, j, m) {
                wide_number *entry = at(a, i, j, 0);
                if (kind == 0) /* a permutation */
                    *entry = i == j;
                else if (kind == 1) /* sparse */
                    *entry = i == j ? 5 : draw_bits() % n < 2 ? *entry : 0;
                else if (kind == 2) /* singular */
                    *entry = j == lost ? *at(a, i, 0, 0) - 2 * *at(a, i, 1, 0) : *entry;
                else if (kind == 3) /* the first primes divide the determinant */
                    *entry = i > j ? 0 : i < j ? *entry : (double)basis.moduli[i % basis.count].prime;
                else /* the first prime divides some of the entries */
                    *entry *= draw_bits() % 4 ? (double)basis.moduli[0].prime : 1;
            }
            free_primes(basis);
            expect_exact(shuffled(a));
        }
}

/* Sylvester's matrices meet Hadamard's bound, so one prime too few would show. */
TEST(at_the_bound, EVERYWHERE)
{
    for (int n = 1; n <= 256; n *= 2)
        for (int scale = 1; scale <= (n > 32 ? 1 : 9); scale += 2)
            if (begin_case(2L * n, "Sylvester's times %d", scale)) {
                wide a = wide_zeros(CROUT_I64, n, n, 1);
                FOR_EACH_ENTRY (a, i, j, m)
                    *at(a, i, j, 0) = __builtin_parityll(i & j) ? -scale : scale;
                expect_exact(a);
            }
}

/* L's residues and U's are all at their largest, with one sign, so the unreduced sums come as near to 2^53 as any. */
TEST(largest_sums, EVERYWHERE)
{
    const int sizes[] = {40, 127, 128, 400};
    FOR_EACH (s, sizes) {
        int n = sizes[s];
        prime_basis basis;
        if (!begin_case(2L * n, "det_exact") || !EXPECT(choose_primes(n, 0, &basis)))
            continue;
        wide a = wide_identity(CROUT_I64, n);
        for (int64_t i = 0; i < n; i++)
            *at(a, n - 1, i, 0) = *at(a, i, n - 1, 0) = (double)(basis.moduli[0].prime >> 1);
        free_primes(basis);
        expect_exact(a);
    }
}

TEST(primes_are_enough_at_the_limit, ON_CPU | NOT_WHEN_SMALL)
{
    const int orders[] = {1, 1000, CROUT_MAX_EXACT_ORDER};
    FOR_EACH (o, orders) {
        int64_t bits = orders[o] * 70L;
        prime_basis basis;
        if (!begin_case(1, "order %d", orders[o]) || !EXPECT(choose_primes(orders[o], bits * PARTS_OF_A_BIT, &basis)))
            continue;
        double held = 0, largest = 0.501 * (double)basis.moduli[0].prime;
        bool are_falling_primes = true;
        for (int64_t i = 0; i < basis.count; i++) {
            int64_t p = basis.moduli[i].prime;
            held += log2((double)p);
            are_falling_primes &= p > 1 << 19 && (i == 0 || p < basis.moduli[i - 1].prime);
            for (int64_t divisor = 2; divisor * divisor <= p; divisor++)
                are_falling_primes &= p % divisor != 0;
        }
        EXPECT(are_falling_primes && held > (double)bits + 1 && orders[o] * largest * largest < 0x1p53);
        free_primes(basis);
    }
}

TEST(bad_input, EVERYWHERE)
{
    const double bad[] = {0.5, NAN, -INFINITY, 0x1p63};
    crout_integer found[3];
    FOR_EACH (b, bad)
        if (begin_case(5, "an entry of %g", bad[b])) {
            wide a = drawn_integers(b % 2 ? CROUT_F32 : CROUT_F64, 5, 3, 3);
            *at(a, 2, 4, 1) = *at(a, 3, 0, 1) = *at(a, 0, 0, 2) = bad[b];
            view in = input_of(a, ANY_LAYOUT);
            expect_refusal(crout_det_exact(ctx, in, found), "row 2, column 4");
            EXPECT(strstr(crout_last_error(), "member 1") &&
                   strstr(crout_last_error(), b == 3 ? "large" : "not an int"));
            EXPECT(!found[0].limbs && !found[2].limbs);
        }
    if (!begin_case(3, "shapes and types"))
        return;
    view a = input_of(drawn_integers(CROUT_I64, 3, 1, 3), BY_ROWS), huge = crout_with_strides(a, 0, 0, 0);
    huge.rows = huge.cols = CROUT_MAX_EXACT_ORDER + 1;
    expect_refusal(crout_det_exact(ctx, huge, found), "16384");
    expect_refusal(crout_det_exact(ctx, col_range(a, 0, 2), found), "square");
    expect_refusal(crout_det_exact(ctx, a, NULL), "NULL");
    expect_refusal(crout_det_exact(ctx, input_of(wide_identity(CROUT_C64, 2), BY_ROWS), found), "integers");
    expect_refusal(crout_inv(ctx, a, output_of(CROUT_I64, 3, 3, 1, BY_ROWS), NULL), "i64");
    expect_ok(crout_det_exact(ctx, crout_batch(a, 0), NULL));
}

TEST(within_a_memory_limit, ON_CUDA | ON_CUDA_HOST | ON_CPU_STREAMED)
{
    int64_t n = smaller(case_size_limit(), 200), limit = 4 * n * round_up(n, 16) * 8 + 8192;
    if (!begin_case(n, "det_exact"))
        return;
    crout_statistics after;
    wide a = drawn_integers(CROUT_I32, n, 1, 8);
    crout_trim(ctx);
    crout_set(ctx, CROUT_SETTING_GPU_MEMORY, limit);
    expect_exact(a);
    if (config->device != CROUT_CPU && expect_ok(crout_get_statistics(ctx, &after)))
        EXPECT(after.peak_scratch_bytes <= limit);
    crout_set(ctx, CROUT_SETTING_GPU_MEMORY, 100);
    expect_status(CROUT_NO_MEMORY, crout_det_exact(ctx, input_of(a, BY_ROWS), &(crout_integer){0}));
}

TEST(without_memory, ON_CPU | ON_CPU_SHRUNK | ON_CUDA | NOT_WHEN_SMALL)
{
    if (!begin_case(35, "det_exact"))
        return;
    wide a = drawn_integers(CROUT_I32, 35, 2, 3);
    view in = input_of(a, ANY_LAYOUT);
    for (int64_t allowed = 0, failed = true; failed; allowed++) {
        crout_integer found[2];
        crout_trim(ctx);
        fail_allocation_after(allowed);
        crout_status status = crout_det_exact(ctx, in, found);
        failed = fail_allocation_after(-1) < 0;
        if (failed && status != CROUT_OK)
            EXPECT(status == CROUT_NO_MEMORY && !found[0].limbs && !found[1].limbs);
        else if (expect_ok(status))
            expect_references(a, found);
    }
}

static int cancel_past_a_third(const char *doing, double fraction, void *last)
{
    (void)doing;
    *(double *)last = fraction;
    return fraction > 0.33;
}

TEST(shows_progress_and_can_be_cancelled, ON_CPU_SHRUNK | ON_CUDA_SHRUNK | ON_CPU_STREAMED)
{
    double last = 0;
    crout_integer found;
    if (!begin_case(20, "det_exact"))
        return;
    crout_set_progress(ctx, cancel_past_a_third, &last);
    view in = input_of(drawn_integers(CROUT_I32, 20, 1, 30), ANY_LAYOUT);
    if (expect_status(CROUT_CANCELLED, crout_det_exact(ctx, in, &found)))
        EXPECT(last < 0.6 && !found.limbs);
}

static void expect_forms(int sign, uint64_t high, uint64_t low, const char *wanted, double rounded)
{
    crout_integer x = {sign, 0, high ? 2 : low != 0, (uint64_t[]){low, high}, {0}};
    char text[64];
    EXPECT(strlen(wanted) < crout_integer_text_size(x));
    if (expect_ok(crout_integer_text(x, text, strlen(wanted) + 1)))
        expect(strcmp(text, wanted) == 0, "%s is not %s", text, wanted);
    expect_refusal(crout_integer_text(x, text, strlen(wanted)), "bytes");
    EXPECT(crout_determinant_value(crout_integer_rounded(x)).re == rounded);
}

TEST(text_and_rounding, ON_CPU)
{
    if (!begin_case(1, "integers"))
        return;
    expect_forms(0, 0, 0, "0", 0);
    expect_forms(-1, 0, 7, "-7", -7);
    expect_forms(1, 0, 10000000000000000000U, "10000000000000000000", 1e19);
    expect_forms(1, 0, (1ULL << 53) + 1, "9007199254740993", 0x1p53);
    expect_forms(1, 0, (1ULL << 53) + 3, "9007199254740995", 0x1p53 + 4);
    expect_forms(1, (1ULL << 53) + 1, 1, "166153499473114502559719956244594689", 0x1p117 + 0x1p65);
    expect_forms(-1, UINT64_MAX, UINT64_MAX, "-340282366920938463463374607431768211455", -0x1p128);
}
