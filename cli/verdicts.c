/* What the reports on an operation mean for the output and the exit code. */
#include "session.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LISTED_MEMBERS = 30 };

static const crout_status bad_verdicts[] = {CROUT_SINGULAR, CROUT_NEARLY_SINGULAR, CROUT_NOT_FINITE};

typedef struct sentence {
    char text[440];
} sentence;

bool make_reports(session *s)
{
    s->reports = calloc((size_t)s->count + 1, sizeof *s->reports);
    return s->reports || stop(s, CROUT_NO_MEMORY, "not enough memory for %" PRId64 " reports", s->count);
}

#define APPEND(array, ...) (void)snprintf((array) + strlen(array), sizeof(array) - strlen(array), __VA_ARGS__)

static sentence about_the_matrix(const session *s, crout_status verdict)
{
    const crout_report *report = s->reports;
    sentence made = {""};
    if (verdict == CROUT_NOT_FINITE) {
        APPEND(made.text, "NaN or Inf was met or produced: an operand is not finite, or the result overflowed");
        return made;
    }
    APPEND(made.text, "%.200s is %s", s->operands[0].name ? s->operands[0].name : "A", crout_status_name(verdict));
    if (verdict == CROUT_SINGULAR && report->pivot >= 0)
        APPEND(made.text, ": pivot %" PRId64 ", counted from 0, is zero", report->pivot);
    else if (verdict == CROUT_NEARLY_SINGULAR && !isnan(report->rcond))
        APPEND(made.text, " (rcond %.2g)", report->rcond);
    return made;
}

/* Says which members have this verdict. The sentence is empty if none has. */
static sentence about(const session *s, crout_status verdict)
{
    sentence list = {""}, made = {""};
    int64_t found = 0;
    for (int64_t member = 0; member < s->count; member++) {
        if (s->reports[member].verdict == (int32_t)verdict && found++ < LISTED_MEMBERS)
            APPEND(list.text, "%s%" PRId64, found > 1 ? ", " : "", member);
    }
    if (found == 0 || !is_batch(s))
        return found ? about_the_matrix(s, verdict) : made;
    if (found > LISTED_MEMBERS)
        APPEND(list.text, " and %" PRId64 " more (--json lists all)", found - LISTED_MEMBERS);
    APPEND(made.text, "member%s %.360s %s %s", found > 1 ? "s" : "", list.text, found > 1 ? "are" : "is",
           crout_status_name(verdict));
    return made;
}

static void fill_with_nan(const session *s, crout_status verdict)
{
    crout_view x = s->result.view;
    for (int64_t member = 0; member < x.count; member++) {
        for (int64_t i = 0; s->reports[member].verdict == (int32_t)verdict && i < x.rows * x.cols; i++)
            set_entry(x, i / x.cols, i % x.cols, member, (crout_scalar){NAN, NAN});
    }
}

static void warn(session *s, crout_status verdict, sentence said)
{
    bool (*run)(session *) = s->request.command->run;
    if (run == run_lu)
        note(s, "note: %s", said.text);
    else if (verdict == CROUT_NEARLY_SINGULAR && run != run_rcond)
        note(s, "warning: %s, so the digits of the %s may be noise", said.text,
             run == run_det ? "determinant" : "result");
}

bool judge(session *s, crout_status status, bool singular_is_a_result)
{
    if (status >= CROUT_BAD_ARGUMENT)
        return succeeded(s, status);
    char complaint[sizeof s->message] = "";
    const char *cure = "";
    crout_status gravest = CROUT_OK;
    for (size_t i = 0; i < sizeof bad_verdicts / sizeof *bad_verdicts; i++) {
        crout_status verdict = bad_verdicts[i];
        sentence said = about(s, verdict);
        bool forced = verdict == CROUT_NEARLY_SINGULAR && asks(&s->request, OPTION_FORCE);
        if (!said.text[0])
            continue;
        if (forced || (singular_is_a_result && verdict != CROUT_NOT_FINITE)) {
            warn(s, verdict, said);
            continue;
        }
        APPEND(complaint, "%s%s", gravest ? "; " : "", said.text);
        gravest = gravest ? gravest : verdict;
        if (verdict == CROUT_NEARLY_SINGULAR && is_single(s->operands[0].view.type))
            cure = is_complex(s->operands[0].view.type) ? "; try --type c128, or --force to get the result anyway"
                                                        : "; try --type f64, or --force to get the result anyway";
        else if (verdict == CROUT_NEARLY_SINGULAR)
            cure = "; --force gives the result anyway";
        if (is_batch(s))
            fill_with_nan(s, verdict);
    }
    if (gravest != CROUT_OK)
        stop(s, gravest, "%s%s%s", complaint, is_batch(s) ? " (counted from 0; their results are NaN)" : "", cure);
    return gravest == CROUT_OK || is_batch(s);
}
