/* The commands that work through QR. */
#include "session.h"

#include <inttypes.h>

enum { LISTED_RANKS = 10 };

static bool deliver_q(session *s)
{
    const char *path = s->request.given[OPTION_Q];
    s->q.dimensions = s->result.dimensions;
    return !path || write_matrix(s, path, crout_format_of_name(path), &s->q);
}

bool run_qr(session *s)
{
    if (!read_operands(s))
        return false;
    crout_view a = s->operands[0].view;
    int64_t steps = a.rows < a.cols ? a.rows : a.cols, q_cols = asks(&s->request, OPTION_Q) ? steps : 0;
    if (!make_result(s, a.type, steps, a.cols, 2) || !make_reports(s) ||
        !succeeded(s, crout_allocate(CROUT_CPU, a.type, a.rows, q_cols, s->count, &s->q.view)))
        return false;
    begin_work(s);
    crout_status status = crout_qr_explicit(s->context, a, s->q.view, s->result.view, s->reports);
    return judge(s, end_work(s, status)) && deliver_q(s) && write_result(s);
}

/* A rank that was found is a result, unlike one that is only known to be short. */
static void warn_of_short_ranks(session *s)
{
    crout_view a = s->operands[0].view;
    int64_t full = a.rows < a.cols ? a.rows : a.cols, found = 0;
    for (int64_t member = 0; member < s->count; member++) {
        const crout_report *report = &s->reports[member];
        if (report->verdict != CROUT_RANK_DEFICIENT || report->rank < 0 || found++ >= LISTED_RANKS)
            continue;
        char name[32] = "A";
        if (is_batch(s))
            (void)snprintf(name, sizeof name, "member %" PRId64, member);
        note(s, "warning: %s has rank %d, not %" PRId64 ", so its result is the one of least norm", name, report->rank,
             full);
    }
    if (found > LISTED_RANKS)
        note(s, "warning: %" PRId64 " more members are short of rank (--json lists all)", found - LISTED_RANKS);
}

static bool finish_fit(session *s, crout_status status)
{
    if (!judge(s, end_work(s, status)))
        return false;
    warn_of_short_ranks(s);
    return write_result(s);
}

bool run_lstsq(session *s)
{
    const operand *a = &s->operands[0], *b = &s->operands[1];
    if (!read_operands(s) || !require_rows_of_b(s, a->view.rows) ||
        !make_result(s, a->view.type, a->view.cols, b->view.cols, b->dimensions) || !make_reports(s))
        return false;
    begin_work(s);
    return finish_fit(s, crout_lstsq(s->context, s->request.rcond, a->view, b->view, s->result.view, s->reports));
}

bool run_pinv(session *s)
{
    const operand *a = &s->operands[0];
    if (!read_operands(s) || !make_result(s, a->view.type, a->view.cols, a->view.rows, 2) || !make_reports(s))
        return false;
    begin_work(s);
    return finish_fit(s, crout_pinv(s->context, s->request.rcond, a->view, s->result.view, s->reports));
}
