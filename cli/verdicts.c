/* What the reports on an operation mean for the output and the exit code. */
#include "session.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LISTED_MEMBERS = 30 };

/* What can be wrong with a member, gravest first. Growth shares its verdict with near singularity. */
typedef enum fault {
    FAULT_SINGULAR,
    FAULT_NOT_DEFINITE,
    FAULT_UNKNOWN_RANK,
    FAULT_NEARLY_SINGULAR,
    FAULT_GROWTH,
    FAULT_NOT_FINITE
} fault;

typedef struct sentence {
    char text[440];
} sentence;

bool make_reports(session *s)
{
    s->reports = calloc((size_t)s->count + 1, sizeof *s->reports);
    return s->reports || stop(s, CROUT_NO_MEMORY, "not enough memory for %" PRId64 " reports", s->count);
}

#define APPEND(array, ...) (void)snprintf((array) + strlen(array), sizeof(array) - strlen(array), __VA_ARGS__)

static crout_status verdict_of(fault f)
{
    switch (f) {
    case FAULT_SINGULAR: return CROUT_SINGULAR;
    case FAULT_NOT_DEFINITE: return CROUT_NOT_POSITIVE_DEFINITE;
    case FAULT_UNKNOWN_RANK: return CROUT_RANK_DEFICIENT;
    case FAULT_NEARLY_SINGULAR:
    case FAULT_GROWTH: return CROUT_NEARLY_SINGULAR;
    case FAULT_NOT_FINITE: break;
    }
    return CROUT_NOT_FINITE;
}

static bool has_fault(const crout_report *report, fault f)
{
    bool growth = report->verdict == CROUT_NEARLY_SINGULAR && (report->flags & CROUT_REPORT_GROWTH);
    return report->verdict == (int32_t)verdict_of(f) && growth == (f == FAULT_GROWTH) &&
           (f != FAULT_UNKNOWN_RANK || report->rank < 0);
}

static reaction reaction_to(const request *r, fault f)
{
    reaction usual = REACT_REFUSE;
    switch (f) {
    case FAULT_SINGULAR: return r->command->if_singular;
    case FAULT_NEARLY_SINGULAR: usual = r->command->if_nearly_singular; break;
    case FAULT_GROWTH: usual = r->command->if_growth; break;
    case FAULT_NOT_DEFINITE:
    case FAULT_UNKNOWN_RANK:
    case FAULT_NOT_FINITE: return REACT_REFUSE;
    }
    return usual == REACT_REFUSE && asks(r, OPTION_FORCE) ? REACT_WARN : usual;
}

static sentence about_the_matrix(const session *s, fault f)
{
    const crout_report *report = s->reports;
    const char *name = s->operands[0].name ? s->operands[0].name : "A";
    sentence made = {""};
    switch (f) {
    case FAULT_SINGULAR:
        APPEND(made.text, "%.200s is singular", name);
        if (report->pivot >= 0)
            APPEND(made.text, ": pivot %" PRId64 ", counted from 0, is zero", report->pivot);
        break;
    case FAULT_NOT_DEFINITE:
        APPEND(made.text, "%.200s is not positive definite: pivot %" PRId64 ", counted from 0, is not positive", name,
               report->pivot);
        break;
    case FAULT_UNKNOWN_RANK: APPEND(made.text, "%.200s is rank deficient", name); break;
    case FAULT_NEARLY_SINGULAR:
        APPEND(made.text, "%.200s is singular to working precision", name);
        if (!isnan(report->rcond))
            APPEND(made.text, " (rcond %.2g)", report->rcond);
        break;
    case FAULT_GROWTH: APPEND(made.text, "pivot growth has spoilt the factors of %.200s", name); break;
    case FAULT_NOT_FINITE:
        APPEND(made.text, "NaN or Inf was met or produced: an operand is not finite, or the result overflowed");
        break;
    }
    return made;
}

/* Says which members have this fault. The sentence is empty if none has. */
static sentence about(const session *s, fault f)
{
    sentence list = {""}, made = {""};
    int64_t found = 0, listed = f == FAULT_NOT_DEFINITE ? LISTED_MEMBERS / 3 : LISTED_MEMBERS;
    for (int64_t member = 0; member < s->count; member++) {
        if (!has_fault(&s->reports[member], f) || found++ >= listed)
            continue;
        APPEND(list.text, "%s%" PRId64, found > 1 ? ", " : "", member);
        if (f == FAULT_NOT_DEFINITE)
            APPEND(list.text, " (pivot %" PRId64 ")", s->reports[member].pivot);
    }
    if (found == 0 || !is_batch(s))
        return found ? about_the_matrix(s, f) : made;
    if (found > listed)
        APPEND(list.text, " and %" PRId64 " more (--json lists all)", found - listed);
    APPEND(made.text, "member%s %.360s %s %s", found > 1 ? "s" : "", list.text, found > 1 ? "are" : "is",
           f == FAULT_GROWTH ? "spoilt by pivot growth" : crout_status_name(verdict_of(f)));
    return made;
}

static void fill_with_nan(const session *s, fault f)
{
    crout_view x = s->result.view;
    for (int64_t member = 0; member < x.count; member++) {
        for (int64_t i = 0; has_fault(&s->reports[member], f) && i < x.rows * x.cols; i++)
            set_entry(x, i / x.cols, i % x.cols, member, (crout_scalar){NAN, NAN});
    }
}

static const char *cure_for(int type)
{
    if (!is_single(type))
        return "; --force gives the result anyway";
    return is_complex(type) ? "; try --type c128, or --force to get the result anyway"
                            : "; try --type f64, or --force to get the result anyway";
}

bool judge(session *s, crout_status status)
{
    if (status >= CROUT_BAD_ARGUMENT)
        return succeeded(s, status);
    const char *result_name = s->request.command->result_name, *cure = "";
    char complaint[sizeof s->message] = "";
    crout_status gravest = CROUT_OK;
    for (fault f = FAULT_SINGULAR; f <= FAULT_NOT_FINITE; f++) {
        sentence said = about(s, f);
        if (!said.text[0])
            continue;
        switch (reaction_to(&s->request, f)) {
        case REACT_ACCEPT: break;
        case REACT_NOTE: note(s, "note: %s", said.text); break;
        case REACT_WARN:
            note(s, "warning: %s, so the digits of the %s may be noise", said.text,
                 result_name ? result_name : "result");
            break;
        case REACT_REFUSE:
            APPEND(complaint, "%s%s", gravest ? "; " : "", said.text);
            gravest = gravest ? gravest : verdict_of(f);
            if (verdict_of(f) == CROUT_NEARLY_SINGULAR)
                cure = cure_for(s->operands[0].view.type);
            if (f == FAULT_UNKNOWN_RANK)
                cure = "; without --no-check, crout finds the rank and the result of least norm";
            if (is_batch(s))
                fill_with_nan(s, f);
            break;
        }
    }
    if (gravest != CROUT_OK)
        stop(s, gravest, "%s%s%s", complaint, is_batch(s) ? " (counted from 0; their results are NaN)" : "", cure);
    return gravest == CROUT_OK || is_batch(s);
}
