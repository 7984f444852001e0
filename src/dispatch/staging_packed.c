/* A small call's time is all latency, so its host operands and its verdict share one block, which is copied once each
 * way. */
#include "dispatch/staging.h"

#include "algorithms/steps.h"

#include <omp.h>
#include <string.h>

enum { ALIGNMENT = 256 };

/* The block holds, in this order, the inputs, the verdict, the operands that are both read and written, and the
 * outputs. */
typedef struct packing {
    view shapes[MAX_OPERANDS];
    size_t offsets[MAX_OPERANDS];
    size_t verdict, sent_end, end;
} packing;

static unsigned role_with_aliases(const job *j, int index)
{
    unsigned roles = 0;
    for (int i = index; i < j->operand_count; i++)
        roles |= first_alias(j, i) == index ? j->operands[i].role : 0;
    return roles & (READ | WRITTEN);
}

static bool is_packed(const job *j, int index)
{
    return j->operands[index].view.device == CROUT_CPU && first_alias(j, index) == index;
}

static void append_operands(packing *p, const job *j, unsigned roles)
{
    for (int i = 0; i < j->operand_count; i++)
        if (is_packed(j, i) && role_with_aliases(j, i) == roles) {
            p->shapes[i] = shaped_like(distinct_members(j->operands[i].view));
            p->offsets[i] = p->end;
            p->end += (size_t)round_up(packed_bytes(p->shapes[i]), ALIGNMENT);
        }
}

static void lay_out(packing *p, const job *j)
{
    p->end = 0;
    append_operands(p, j, READ);
    p->verdict = p->end;
    p->end += ALIGNMENT;
    append_operands(p, j, READ | WRITTEN);
    p->sent_end = p->end;
    append_operands(p, j, WRITTEN);
}

static view in_block(const packing *p, int index, char *start, int device)
{
    view placed = p->shapes[index];
    placed.data = start + p->offsets[index];
    placed.device = device;
    return placed;
}

static void copy_operands(transfer_pipeline *transfers, const job *j, const packing *p, char *pinned,
                          transfer_stream direction)
{
    for (int i = 0; i < j->operand_count; i++) {
        view host = distinct_members(j->operands[i].view);
        if (!is_packed(j, i) || is_empty(host) ||
            !(role_with_aliases(j, i) & (direction == UPLOAD_STREAM ? READ : WRITTEN)))
            continue;
        view packed = in_block(p, i, pinned, CROUT_CPU);
        transfers->host->pinned_copy(transfers->cpu, direction == UPLOAD_STREAM ? packed : host,
                                     direction == UPLOAD_STREAM ? host : packed);
    }
}

static void transfer(transfer_pipeline *transfers, char *to, const char *from, size_t first, size_t end)
{
    if (queue_ok(transfers->gpu))
        transfers->table->copy(transfers->gpu, COMPUTE_STREAM,
                               (pitched_copy){to + first, from + first, end - first, 1, 0, 0});
}

static void perform_on_block(queue *gpu, const job *j, const packing *p, char *on_gpu, verdict_sink sink)
{
    view views[MAX_OPERANDS];
    for (int i = 0; i < j->operand_count; i++) {
        view given = j->operands[i].view;
        views[i] = given.device == CROUT_CPU ? in_block(p, first_alias(j, i), on_gpu, gpu->device) : given;
        views[i].flags = given.flags;
    }
    sink.first = (first_verdict *)(on_gpu + p->verdict);
    perform(gpu, j, views, j->count, sink);
}

void perform_packed(transfer_pipeline *transfers, const job *j, verdict_sink sink)
{
    packing p;
    lay_out(&p, j);
    char *on_gpu = scratch_take(transfers->gpu, p.end);
    char *pinned = on_gpu ? transfers->table->pinned_buffer(transfers->gpu, 0, p.end) : NULL;
    if (!pinned)
        return;
    double start = omp_get_wtime();
    copy_operands(transfers, j, &p, pinned, UPLOAD_STREAM);
    memcpy(pinned + p.verdict, sink.first, sizeof *sink.first);
    transfer(transfers, on_gpu, pinned, 0, p.sent_end);
    double sent = omp_get_wtime();

    perform_on_block(transfers->gpu, j, &p, on_gpu, sink);
    transfer(transfers, pinned, on_gpu, p.verdict, p.end);
    transfers->table->finish(transfers->gpu, COMPUTE_STREAM);
    if (!queue_ok(transfers->gpu))
        return;

    double received = omp_get_wtime();
    memcpy(sink.first, pinned + p.verdict, sizeof *sink.first);
    copy_operands(transfers, j, &p, pinned, DOWNLOAD_STREAM);
    transfers->copy_seconds = sent - start + omp_get_wtime() - received;
}
