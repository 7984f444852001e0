/* Exact determinants: those that --exact asks for, and those of small matrices of whole numbers. */
#include "session.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ORDER_EXACT_UNASKED = 100 };

bool is_small_and_whole(crout_view a)
{
    const double *entries = a.data;
    if (a.type != CROUT_F64 || a.rows > MAX_ORDER_EXACT_UNASKED)
        return false;
    for (int64_t i = 0; i < a.rows * a.cols * a.count; i++)
        if (!(fabs(entries[i]) < 0x1p53) || entries[i] != trunc(entries[i]))
            return false;
    return true;
}

static bool keep_digits(session *s, const crout_integer *integers)
{
    if (!(s->digits = (char **)calloc((size_t)s->count + 1, sizeof *s->digits)))
        return stop(s, CROUT_NO_MEMORY, "not enough memory for the digits");
    for (int64_t member = 0; member < s->count; member++) {
        size_t size = crout_integer_text_size(integers[member]);
        if (!(s->digits[member] = malloc(size)))
            return stop(s, CROUT_NO_MEMORY, "not enough memory for the digits");
        if (!succeeded(s, crout_integer_text(integers[member], s->digits[member], size)))
            return false;
    }
    return true;
}

/* What LU said of the condition stays, but whether a matrix is singular is now known. */
static void correct_report(crout_report *report, crout_integer determinant)
{
    report->verdict = determinant.sign == 0 ? CROUT_SINGULAR : CROUT_OK;
    report->flags &= ~(uint32_t)CROUT_REPORT_GROWTH;
    report->pivot = determinant.sign == 0 ? report->pivot : -1;
}

bool find_exact_determinants(session *s)
{
    crout_integer *integers = calloc((size_t)s->count + 1, sizeof *integers);
    if (!integers)
        return stop(s, CROUT_NO_MEMORY, "not enough memory for %" PRId64 " determinants", s->count);
    begin_work(s);
    bool found = succeeded(s, end_work(s, crout_det_exact(s->context, s->operands[0].view, integers))) &&
                 (!asks(&s->request, OPTION_EXACT) || keep_digits(s, integers));
    for (int64_t member = 0; found && member < s->count; member++) {
        s->determinants[member] = crout_integer_rounded(integers[member]);
        if (s->reports)
            correct_report(&s->reports[member], integers[member]);
    }
    crout_integers_free(integers, s->count);
    free(integers);
    return found;
}

bool write_exact_matrix(session *s)
{
    s->result.dimensions = 1;
    if (!succeeded(s, crout_allocate(CROUT_CPU, CROUT_I64, s->count, 1, 1, &s->result.view)))
        return false;
    for (int64_t member = 0; member < s->count; member++) {
        const char *digits = s->digits[member];
        errno = 0;
        ((int64_t *)s->result.view.data)[member] = strtoll(digits, NULL, 10);
        if (errno == ERANGE)
            return stop(s, CROUT_NOT_FINITE,
                        "a determinant of %zu digits is outside the range of a 64-bit integer; write it as text",
                        strlen(digits + (*digits == '-')));
    }
    return write_result(s);
}
