/* A small call is all latency, so its host operands and its verdict share one block, which crosses once each way. */
#include "dispatch/staging.h"

#include "algorithms/steps.h"
#include "dispatch/pinned_copy.h"

#include <omp.h>
#include <string.h>

enum { ALIGNMENT = 256 };

/* The block holds what is only read, the verdict, what is read and written, and what is only written. */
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

static void carry_operands(gpu_link *l, const job *j, const packing *p, char *pinned, route way)
{
    for (int i = 0; i < j->operand_count; i++) {
        view host = distinct_members(j->operands[i].view);
        if (!is_packed(j, i) || is_empty(host) || !(role_with_aliases(j, i) & (way == ROUTE_UP ? READ : WRITTEN)))
            continue;
        view packed = in_block(p, i, pinned, CROUT_CPU);
        carry(l->cpu, way == ROUTE_UP ? packed : host, way == ROUTE_UP ? host : packed);
    }
}

static void cross(gpu_link *l, char *to, const char *from, size_t first, size_t end)
{
    if (queue_ok(l->gpu))
        l->wire->copy(l->gpu, ROUTE_WORK, (byte_lines){to + first, from + first, end - first, 1, 0, 0});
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

void perform_packed(gpu_link *l, const job *j, verdict_sink sink)
{
    packing p;
    lay_out(&p, j);
    char *on_gpu = scratch_take(l->gpu, p.end);
    char *pinned = on_gpu ? l->wire->pinned_buffer(l->gpu, 0, p.end) : NULL;
    if (!pinned)
        return;
    double start = omp_get_wtime();
    carry_operands(l, j, &p, pinned, ROUTE_UP);
    memcpy(pinned + p.verdict, sink.first, sizeof *sink.first);
    cross(l, on_gpu, pinned, 0, p.sent_end);
    double sent = omp_get_wtime();

    perform_on_block(l->gpu, j, &p, on_gpu, sink);
    cross(l, pinned, on_gpu, p.verdict, p.end);
    l->wire->finish(l->gpu, ROUTE_WORK);
    if (!queue_ok(l->gpu))
        return;

    double received = omp_get_wtime();
    memcpy(sink.first, pinned + p.verdict, sizeof *sink.first);
    carry_operands(l, j, &p, pinned, ROUTE_DOWN);
    l->copy_seconds = sent - start + omp_get_wtime() - received;
}
