#include "samples.h"

#include "io/entries.h"

#include <math.h>

enum { TEXT_BYTES = 4096 };

void save_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void save_text(const char *path, const char *text)
{
    save_bytes(path, text, strlen(text));
}

const char *text_of_file(const char *path)
{
    static char text[TEXT_BYTES];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    assert_int_equal(fclose(file), 0);
    return text;
}

static scalar entry_number(view a, int64_t i)
{
    scalar value = load_entry(a, i / a.cols % a.rows * a.row_stride + i % a.cols * a.col_stride +
                                     i / a.cols / a.rows * a.batch_stride);
    value.im = is_conjugated(a) ? -value.im : value.im;
    return value;
}

/* Spells a matrix with printf, so that neither the reader nor the writer vouches for itself. */
static void spell(char text[TEXT_BYTES], view a)
{
    FILE *to = fmemopen(text, TEXT_BYTES, "w");
    assert_non_null(to);
    if (is_empty(a))
        (void)fprintf(to, "%d x %d", (int)a.rows, (int)a.cols);
    for (int64_t i = 0; i < a.rows * a.cols * a.count; i++) {
        scalar value = entry_number(a, i);
        const char *before = i == 0 ? "" : i % a.cols ? " " : i % (a.rows * a.cols) ? "; " : " | ";
        (void)fprintf(to, "%s%.15g", before, isnan(value.re) ? NAN : value.re);
        if (is_complex(a.type))
            (void)fprintf(to, "%+.15gj", value.im);
    }
    (void)fclose(to);
}

static void check_outcome(sample s, crout_status status, view made, const crout_file_info *info)
{
    char got[TEXT_BYTES] = "";
    if (status == CROUT_OK)
        spell(got, made);
    crout_free(made);
    const char *said = status == CROUT_OK ? info->notes : crout_last_error();
    bool right = s.matrix ? status == CROUT_OK && strcmp(got, s.matrix) == 0 : status == CROUT_BAD_FILE && !made.data;
    if (!right || (s.saying ? !strstr(said, s.saying) : *said != '\0'))
        fail_msg("%s\ngave \"%s\", saying: %s\nnot \"%s\", saying: %s", s.content, got, said,
                 s.matrix ? s.matrix : "a refusal", s.saying ? s.saying : "nothing");
}

void check_file(const char *path, const crout_read_options *options, const char *matrix, const char *saying)
{
    view made;
    crout_file_info info;
    crout_status status = crout_read(NULL, path, options, &made, &info);
    check_outcome((sample){text_of_file(path), matrix, saying}, status, made, &info);
    if (status != CROUT_OK)
        assert_memory_equal(crout_last_error(), path, strlen(path));
}

void check_bytes(const void *bytes, size_t size, const char *matrix, const char *saying)
{
    save_bytes("sample", bytes, size);
    check_file("sample", NULL, matrix, saying);
}

void check_sample(sample s, const crout_read_options *options)
{
    save_text("sample", s.content);
    check_file("sample", options, s.matrix, s.saying);
}

void check_samples(const sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        check_sample(samples[i], NULL);
}

void check_literals(const sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        view made;
        crout_file_info info;
        crout_status status = crout_parse(NULL, samples[i].content, NULL, &made, &info);
        check_outcome(samples[i], status, made, &info);
    }
}

static bool same_bits(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

void check_same(crout_view got, crout_view wanted)
{
    assert_int_equal(got.type, wanted.type);
    assert_int_equal(got.rows, wanted.rows);
    assert_int_equal(got.cols, wanted.cols);
    assert_int_equal(got.count, wanted.count);
    for (int64_t i = 0; i < got.rows * got.cols * got.count; i++) {
        scalar a = entry_number(got, i), b = entry_number(wanted, i);
        if (!same_bits(a.re, b.re) || !same_bits(a.im, b.im))
            fail_msg("entry %lld is %a%+aj, not %a%+aj", (long long)i, a.re, a.im, b.re, b.im);
    }
}

uint64_t random_bits(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *state ^ *state >> 32;
}
