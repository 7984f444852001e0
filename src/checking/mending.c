#include "checking/mending.h"

#include "algorithms/progress.h"
#include "algorithms/qr/qr.h"
#include "checking/checked.h"
#include "checking/square.h"

enum { FLAGS_AT_ONCE = 1024, MAX_FUSED_ORDER = 128 };

/* The operands that an operation doesn't have are empty. */
typedef struct operands {
    view a, b, x;
    determinant_sink determinants;
} operands;

typedef void member_function(queue *q, const operands *all, int64_t member, verdict_sink sink);

static bool can_be_spoilt(const queue *q, view a)
{
    return is_checked(q, a) && a.rows > MAX_ORDER_WITHOUT_GROWTH;
}

static verdict_sink holding_back_growth(queue *q, verdict_sink sink, int64_t count)
{
    view grown = scratch_integers(q, count, 1, 1);
    fill(q, grown, 0);
    sink.grown = grown.data;
    return sink;
}

static void redo_grown_members(queue *q, member_function *redo, const operands *all, verdict_sink sink)
{
    int32_t flags[FLAGS_AT_ONCE];
    first_verdict so_far = {.without_growth = 1};
    if (queue_ok(q))
        q->backend->runtime->read_back(q, &so_far, sink.first, sizeof so_far);
    for (int64_t member = 0; member < all->a.count && !so_far.without_growth && queue_ok(q); member++) {
        if (member % FLAGS_AT_ONCE == 0)
            q->backend->runtime->read_back(q, flags, sink.grown + member,
                                           (size_t)smaller(FLAGS_AT_ONCE, all->a.count - member) * sizeof *flags);
        if (!queue_ok(q) || !flags[member % FLAGS_AT_ONCE])
            continue;
        verdict_sink own = sink;
        own.reports = sink.reports ? sink.reports + member : NULL;
        own.members_before += member;
        own.grown = NULL;
        int mark = scratch_mark(q);
        redo(q, all, member, own);
        scratch_release(q, mark);
        poll_listener(q);
    }
}

static void solve_member(queue *q, const operands *all, int64_t member, verdict_sink sink)
{
    solve_checked(q, &qr_factorization, members(all->a, member, 1), members(all->b, member, 1),
                  members(all->x, member, 1), sink);
}

void solve_and_mend(queue *q, bool wanted, const factorization *method, view a, view b, view x, verdict_sink sink)
{
    if (!wanted || !can_be_spoilt(q, a)) {
        solve(q, method, a, b, x, sink);
        return;
    }
    sink = holding_back_growth(q, sink, a.count);
    operands all = {.a = a, .b = same_entries(b, x) ? scratch_copy(q, b) : b, .x = x};
    int mark = scratch_mark(q);
    if (queue_ok(q))
        solve(q, method, a, all.b, x, sink);
    scratch_release(q, mark);
    redo_grown_members(q, solve_member, &all, sink);
}

static void invert_member(queue *q, const operands *all, int64_t member, verdict_sink sink)
{
    invert_checked(q, &qr_factorization, members(all->a, member, 1), members(all->x, member, 1), sink);
}

/* An inverse in place must keep A. A fused kernel overwrites it at once, but a larger matrix needs a copy only if its
 * factors have grown. */
void invert_and_mend(queue *q, bool wanted, const factorization *method, view a, view x, verdict_sink sink)
{
    if (!wanted || !can_be_spoilt(q, a)) {
        invert(q, method, a, x, sink);
        return;
    }
    sink = holding_back_growth(q, sink, a.count);
    operands all = {.a = same_entries(a, x) && a.rows <= MAX_FUSED_ORDER ? scratch_copy(q, a) : a, .x = x};
    int mark = scratch_mark(q);
    if (same_entries(all.a, x)) {
        all.a = invert_checked_keeping_grown(q, method, a, x, sink);
    } else if (queue_ok(q)) {
        invert(q, method, all.a, x, sink);
        scratch_release(q, mark);
    }
    redo_grown_members(q, invert_member, &all, sink);
}

static void determinant_of_member(queue *q, const operands *all, int64_t member, verdict_sink sink)
{
    determinant_sink own = all->determinants;
    int64_t bytes =
        own.form == DETERMINANT_SPLIT ? (int64_t)sizeof(crout_determinant) : own.stride * entry_bytes(own.type);
    own.data = (char *)own.data + member * bytes;
    if (own.logs)
        own.logs = (char *)own.logs + member * own.log_stride * entry_bytes(real_type(own.type));
    determinant_checked(q, &qr_factorization, members(all->a, member, 1), own, sink);
}

void determinant_and_mend(queue *q, bool wanted, const factorization *method, view a, determinant_sink determinants,
                          verdict_sink sink)
{
    if (!wanted || !can_be_spoilt(q, a)) {
        determinant(q, method, a, determinants, sink);
        return;
    }
    sink = holding_back_growth(q, sink, a.count);
    int mark = scratch_mark(q);
    if (queue_ok(q))
        determinant(q, method, a, determinants, sink);
    scratch_release(q, mark);
    redo_grown_members(q, determinant_of_member, &(operands){.a = a, .determinants = determinants}, sink);
}
