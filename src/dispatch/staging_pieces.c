/* A job in pieces, so that the upload of one piece, the work on another and the download of a third overlap. */
#include "dispatch/staging.h"

#include "algorithms/progress.h"
#include "algorithms/steps.h"
#include "backend/listener.h"

typedef struct memory_set {
    view places[MAX_OPERANDS];
    step_number read_until;
    download_number emptied_by;
} memory_set;

typedef struct piece_run {
    transfer_pipeline *transfers;
    const job *job;
    piece step;
    verdict_sink sink;
    memory_set sets[MAX_SETS];
} piece_run;

static void take_set(piece_run *p, memory_set *set)
{
    const job *j = p->job;
    for (int i = 0; i < j->operand_count; i++) {
        if (!is_staged(j, i, p->step))
            continue;
        if (first_alias(j, i) < i)
            set->places[i] = set->places[first_alias(j, i)];
        else if (set != p->sets && is_shared(j, i, p->step))
            set->places[i] = p->sets->places[i];
        else
            set->places[i] = scratch_view(p->transfers->gpu, padded(shaped_like(part_in_piece(j, i, p->step))));
    }
}

/* The corner of a device buffer that a part fills. The last piece may be smaller than the others. */
static view filled_by(view place, view part)
{
    return members(block(place, 0, 0, part.rows, part.cols), 0, part.count);
}

static view unflagged(view a)
{
    a.flags = 0;
    return a;
}

static bool is_copied_in(const piece_run *p, int index, bool is_first_piece)
{
    const job *j = p->job;
    return is_staged(j, index, p->step) && (j->operands[index].role & READ) && first_alias(j, index) == index &&
           (is_first_piece || !is_shared(j, index, p->step));
}

/* The choice of kernel depends on the count. So that a member's bits don't depend on its place in the batch, a short
 * last piece is padded with copies of its last member. Their verdicts equal that member's, which comes first and so
 * counts. */
static void work_on_piece(const piece_run *p, const memory_set *set, piece here, bool is_first)
{
    const job *j = p->job;
    queue *gpu = p->transfers->gpu;
    view views[MAX_OPERANDS];
    int64_t count = is_entrywise(j) ? here.count : p->step.count;
    for (int i = 0; i < j->operand_count; i++) {
        view part = views[i] = part_in_piece(j, i, here);
        if (!is_staged(j, i, p->step))
            continue;
        view place = filled_by(set->places[i], part);
        int64_t missing = is_shared(j, i, p->step) ? 0 : count - here.count;
        if (is_copied_in(p, i, is_first) && part.device != CROUT_CPU)
            copy(gpu, place, unflagged(part));
        if (is_copied_in(p, i, is_first) && missing > 0)
            copy(gpu, members(place, here.count, missing), broadcast(members(place, here.count - 1, 1), missing));
        views[i] = members(place, 0, part.count + missing);
        views[i].flags = part.flags;
    }
    verdict_sink sink = p->sink;
    sink.members_before = here.member;
    perform(gpu, j, views, count, sink);
    for (int i = 0; i < j->operand_count; i++) {
        view part = part_in_piece(j, i, here);
        if (is_staged(j, i, p->step) && (j->operands[i].role & WRITTEN) && part.device != CROUT_CPU)
            copy(gpu, part, filled_by(set->places[i], part));
    }
}

static void perform_piece(const piece_run *p, memory_set *set, piece here, bool is_first)
{
    const job *j = p->job;
    transfer_pipeline *transfers = p->transfers;
    await_download(transfers, set->emptied_by);
    for (int i = 0; i < j->operand_count; i++) {
        view part = part_in_piece(j, i, here);
        if (part.device == CROUT_CPU && is_copied_in(p, i, is_first))
            upload(transfers, filled_by(set->places[i], part), part, set->read_until);
    }
    begin_step(transfers);
    work_on_piece(p, set, here, is_first);
    set->read_until = end_step(transfers);
    for (int i = 0; i < j->operand_count; i++) {
        view part = part_in_piece(j, i, here);
        if (part.device == CROUT_CPU && (j->operands[i].role & WRITTEN))
            set->emptied_by = download(transfers, part, filled_by(set->places[i], part));
    }
}

/* Small members and copies count no operations, so their progress is the share of the pieces. With shrunk blocks every
 * piece is reported, so that tests needn't wait for the clock. */
static void report_pieces(queue *gpu, double fraction)
{
    progress *p = &gpu->progress;
    p->done = fmax(p->done, fraction * p->total);
    if (!p->callback || !queue_ok(gpu) || !gpu->settings.shrunk_block) {
        poll_listener(gpu);
        return;
    }
    p->reported = p->done;
    report_progress(gpu, p->done / p->total);
}

void perform_in_pieces(transfer_pipeline *transfers, const job *j, piece_plan plan, verdict_sink sink)
{
    queue *gpu = transfers->gpu;
    piece_run p = {.transfers = transfers, .job = j, .step = plan.step, .sink = sink};
    piece whole = extent_of(j);
    int64_t pieces = piece_count(whole, plan.step);
    view verdict = scratch_view(gpu, verdict_words(NULL));
    p.sink.first = verdict.data;
    for (int set = 0; set < plan.sets; set++)
        take_set(&p, &p.sets[set]);
    /* The transfers stand still while this thread waits for a value, so steps may wait only if there is one piece. */
    gpu->waits = pieces == 1;

    open_transfers(transfers);
    fill(gpu, verdict, -1);
    for (int64_t index = 0; index < pieces && queue_ok(gpu); index++) {
        perform_piece(&p, &p.sets[index % plan.sets], nth_piece(whole, plan.step, index), index == 0);
        if (index + 1 < pieces)
            report_pieces(gpu, (double)(index + 1) / (double)pieces);
    }
    download(transfers, verdict_words(sink.first), verdict);
    close_transfers(transfers);
}
