/* The commands that give a number for each matrix: a line of text, or in .npy and .mtx a row. */
#include "session.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static bool wants_matrix(const session *s)
{
    crout_format format = result_format(&s->request);
    return format == CROUT_FORMAT_NPY || format == CROUT_FORMAT_MATRIX_MARKET;
}

static void print_determinant(session *s, int64_t member)
{
    crout_determinant d = s->determinants[member];
    int type = s->operands[0].view.type;
    char text[DETERMINANT_BYTES];
    if (!asks(&s->request, OPTION_LOG)) {
        format_determinant(text, d, type);
        (void)fprintf(s->lines.stream, "%s\n", s->digits ? s->digits[member] : text);
        return;
    }
    crout_format format = result_format(&s->request);
    double logarithm = crout_determinant_log(d);
    format_determinant(text, (crout_determinant){crout_determinant_sign(d), 0}, type);
    (void)fprintf(s->lines.stream, "%s%s%.*g\n", text,
                  format == CROUT_FORMAT_CSV   ? ","
                  : format == CROUT_FORMAT_TSV ? "\t"
                                               : " ",
                  digits_of_logarithm(logarithm, type), isnan(logarithm) ? NAN : logarithm);
}

static bool write_determinant_matrix(session *s)
{
    bool logs = asks(&s->request, OPTION_LOG);
    crout_type type = is_complex(s->operands[0].view.type) ? CROUT_C128 : CROUT_F64;
    s->result.dimensions = logs ? 2 : 1;
    if (!succeeded(s, crout_allocate(CROUT_CPU, type, s->count, logs ? 2 : 1, 1, &s->result.view)))
        return false;
    for (int64_t member = 0; member < s->count; member++) {
        crout_determinant d = s->determinants[member];
        if (!logs && (d.exponent > DBL_MAX_EXP || d.exponent < DBL_MIN_EXP))
            return stop(s, CROUT_NOT_FINITE,
                        "a determinant of about 1e%+.0f is outside the range of f64; pass --log, or write it as text",
                        crout_determinant_log(d) / M_LN10);
        set_entry(s->result.view, member, 0, 0, logs ? crout_determinant_sign(d) : crout_determinant_value(d));
        if (logs)
            set_entry(s->result.view, member, 1, 0, crout_real(crout_determinant_log(d)));
    }
    return write_result(s);
}

/* A small matrix of whole numbers is factored only for what that reports: its condition, or that it isn't definite. */
static bool find_determinants(session *s)
{
    const request *r = &s->request;
    crout_view a = s->operands[0].view;
    bool spd = asks(r, OPTION_SPD), is_whole = is_small_and_whole(a);
    if (asks(r, OPTION_EXACT) || (is_whole && !spd && !asks(r, OPTION_JSON) && !asks(r, OPTION_VERBOSE)))
        return find_exact_determinants(s);
    if (!make_reports(s))
        return false;
    begin_work(s);
    crout_status status = end_work(s, spd ? crout_det_spd(s->context, given_triangle(s), a, s->determinants, s->reports)
                                          : crout_det(s->context, a, s->determinants, s->reports));
    for (int64_t member = 0; is_whole && s->computed && member < s->count; member++)
        is_whole = s->reports[member].verdict != CROUT_NOT_POSITIVE_DEFINITE;
    if (!is_whole || !s->computed)
        return judge(s, status);
    fill_other_triangle(s);
    return find_exact_determinants(s);
}

bool run_det(session *s)
{
    const request *r = &s->request;
    if (!read_operands(s) || !require_square(s) || (asks(r, OPTION_SPD) && !require_symmetric(s)))
        return false;
    s->determinants = calloc((size_t)s->count + 1, sizeof *s->determinants);
    if (!s->determinants)
        return stop(s, CROUT_NO_MEMORY, "not enough memory for %" PRId64 " determinants", s->count);
    if (!find_determinants(s))
        return false;
    if (wants_matrix(s))
        return s->digits && !asks(r, OPTION_LOG) ? write_exact_matrix(s) : write_determinant_matrix(s);
    for (int64_t member = 0; member < s->count; member++)
        print_determinant(s, member);
    return write_lines(s);
}

bool run_rcond(session *s)
{
    if (!read_operands(s) || !require_square(s) || !make_reports(s))
        return false;
    crout_view a = s->operands[0].view, *rcond = &s->result.view;
    if (!succeeded(s, crout_allocate(CROUT_CPU, is_single(a.type) ? CROUT_F32 : CROUT_F64, 1, 1, a.count, rcond)))
        return false;
    begin_work(s);
    if (!judge(s, end_work(s, crout_rcond(s->context, a, *rcond, s->reports))))
        return false;
    *rcond = crout_view_by_rows(rcond->data, rcond->type, 0, a.count, 1);
    s->result.dimensions = 1;
    if (wants_matrix(s))
        return write_result(s);
    for (int64_t member = 0; member < s->count; member++)
        (void)fprintf(s->lines.stream, "%.6g\n", fabs(entry_of(*rcond, member, 0, 0).re));
    return write_lines(s);
}
