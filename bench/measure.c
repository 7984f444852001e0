#include "measure.h"
#include "check.h"
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MIN_ROUNDS = 3, STEADY_ROUNDS = 15, MAX_ROUNDS = 201 };
static const size_t LARGE_OPERAND_BYTES = (size_t)4 << 30;

typedef struct timed_side {
    side side;
    double times[MAX_ROUNDS];
    double turn_seconds; /* of its last turn, with the restoring of inputs */
    int timed;
    bool out;
} timed_side;

typedef struct comparison {
    timed_side ours, peers[MAX_PEERS];
    int peer_count;
    const side *last_run;
} comparison;

static double wall_seconds(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int outside_peers(const bench_case *c, side *peers)
{
    return c->place == ON_CPU ? lapack_sides(c, peers) : vendor_sides(c, peers);
}

/* A batch that shares an operand, as one matrix. */
static int folded_peers(bench_case c, side *peers)
{
    *(solves(&c) ? &c.n : &c.m) *= c.count;
    c.count = 1;
    c.variants &= ~(unsigned)SHARED;
    return outside_peers(&c, peers);
}

static side own_peer(const char *name, bench_case c, place where, unsigned removed, unsigned added)
{
    c.place = where;
    c.variants = (c.variants & ~removed) | added;
    return our_side(name, &c, where == ON_CPU ? 2 : 1);
}

/* A case that shows what a variant costs has crout without that variant as its peer. Checking is the default for host
 * data, so a checked batch from the host is compared with the vendor, as is any checked solve on the GPU. */
static int choose_peers(const bench_case *c, side *peers)
{
    if (c->variants & ALONE)
        return 0;
    if (c->variants & SHARED)
        return folded_peers(*c, peers);
    if (c->place == AUTOMATIC) {
        peers[0] = own_peer("crout cpu", *c, ON_CPU, 0, 0);
        peers[1] = own_peer("crout cuda", *c, FROM_HOST, 0, 0);
        return 2;
    }
    if (c->place == CAPPED)
        peers[0] = own_peer("crout uncapped", *c, FROM_HOST, 0, 0);
    else if (c->variants & ROW_MAJOR)
        peers[0] = own_peer("crout column-major", *c, c->place, ROW_MAJOR, 0);
    else if (c->variants & GRADED)
        peers[0] = own_peer("crout strict", *c, c->place, 0, STRICT);
    else if (c->variants & (ALL_NAN | ALL_ZERO))
        peers[0] = own_peer("crout on random data", *c, c->place, ALL_NAN | ALL_ZERO, 0);
    else if (c->variants & CHECKED && c->count > 1 && (c->place == ON_CPU || (c->place == ON_DEVICE && !solves(c))))
        peers[0] = own_peer("crout unchecked", *c, c->place, CHECKED, 0);
    else
        return outside_peers(c, peers);
    return 1;
}

/* Restores the inputs, and what X starts from. Inputs on the host are filled only if they have changed. On the device
 * filling is cheap, and is always done, so that every side finds the same data in the cache. */
static void restore(const side *s, const side *last_run)
{
    if (s->task.place == ON_DEVICE || !last_run || last_run->spoils_a ||
        (last_run->task.variants ^ s->task.variants) & DATA_VARIANTS)
        fill_inputs(&s->task, &s->operands);
    if (s->start != FROM_NOTHING)
        fill(&s->task, s->operands.x, s->start);
}

/* Sets the outputs to NaN, so that a peer's result, or an earlier one, can't pass for that of the last call. */
static void spoil_outputs(const side *s)
{
    const operands *o = &s->operands;
    if (o->determinants) {
        crout_view doubles = {o->determinants, CROUT_F64,
                              o->device,       .rows = sizeof *o->determinants / sizeof(double),
                              .cols = 1,       .count = s->task.count};
        fill(&s->task, doubles, FROM_NOTHING);
    } else if (o->numbers.data) {
        fill(&s->task, o->numbers, FROM_NOTHING);
    } else if (o->pivots.data) {
        crout_view floats = o->pivots;
        floats.type = CROUT_F32;
        fill(&s->task, floats, FROM_NOTHING);
    } else if (s->start == FROM_NOTHING) {
        fill(&s->task, o->x, FROM_NOTHING);
    }
}

static void time_once(comparison *all, timed_side *e)
{
    const side *s = &e->side;
    bool on_device = s->task.place == ON_DEVICE;
    double turn_started = wall_seconds();
    restore(s, all->last_run);
    all->last_run = s;
    if (on_device)
        gpu_start_timer();
    double started = wall_seconds();
    bool done = s->run(s);
    double milliseconds = on_device ? gpu_milliseconds() : (wall_seconds() - started) * 1e3;
    e->turn_seconds = wall_seconds() - turn_started;
    if (done) {
        e->times[e->timed++] = milliseconds;
        return;
    }
    (void)fprintf(stderr, "%s: %s refused it\n", s->task.name, s->name);
    e->out = true;
    e->timed = 0;
}

static void run_round(comparison *all, bool last)
{
    for (int i = 0; i < all->peer_count; i++) {
        if (!all->peers[i].out)
            time_once(all, &all->peers[i]);
    }
    if (last)
        spoil_outputs(&all->ours.side);
    time_once(all, &all->ours);
}

/* OpenBLAS's sides share their code and memory, so the first, which has every thread, warms up for all. */
static void warm_up(comparison *all)
{
    for (int i = 0; i < all->peer_count; i++) {
        if (i == 0 || all->peers[i].side.threads == 0)
            time_once(all, &all->peers[i]);
        all->peers[i].timed = 0;
    }
    time_once(all, &all->ours);
    all->ours.timed = 0;
}

/* The time beyond which one round is enough to show that a peer is not the fastest. */
static double cutoff_milliseconds(place where, double best)
{
    if (where == ON_CPU)
        return 1.5 * best;
    if (best > 50) /* a long run's time varies little */
        return best;
    /* Beside the automatic choice, a far slower CPU would leave its BLAS spinning through the others' turns. */
    return where == AUTOMATIC ? 4 * best + 1 : 2 * best + 1;
}

/* Returns how many seconds a round takes without the peers that were dropped. */
static double drop_slow_peers(comparison *all)
{
    double best = INFINITY, round_seconds = all->ours.turn_seconds;
    for (int i = 0; i < all->peer_count; i++)
        best = all->peers[i].out ? best : fmin(best, all->peers[i].times[0]);
    for (int i = 0; i < all->peer_count; i++) {
        timed_side *peer = &all->peers[i];
        peer->out |= peer->times[0] > cutoff_milliseconds(all->ours.side.task.place, best);
        round_seconds += peer->out ? 0 : peer->turn_seconds;
    }
    return round_seconds;
}

static int by_value(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(timed_side *e)
{
    qsort(e->times, (size_t)e->timed, sizeof *e->times, by_value);
    return (e->times[(e->timed - 1) / 2] + e->times[e->timed / 2]) / 2;
}

static void rank_peers(comparison *all, result *r)
{
    r->peer = r->next_peer = (timing){"none", NAN};
    for (int i = 0; i < all->peer_count; i++) {
        if (all->peers[i].timed == 0)
            continue;
        timing found = {all->peers[i].side.name, median(&all->peers[i])};
        if (!(found.milliseconds >= r->peer.milliseconds)) {
            r->next_peer = r->peer;
            r->peer = found;
        } else if (!(found.milliseconds >= r->next_peer.milliseconds)) {
            r->next_peer = found;
        }
    }
}

/* Where the peer's getrf and getrs exceed the limit themselves, as on large random matrices, crout's limit is three
 * times their residual. */
static double against_usual_solve(bench_case c, double error)
{
    side usual[MAX_PEERS];
    c.operation = SOLVE;
    c.variants = 0;
    (void)outside_peers(&c, usual);
    restore(usual, NULL);
    if (!usual->run(usual))
        return error;
    if (usual->spoils_a || c.place == ON_DEVICE)
        fill_inputs(&c, &usual->operands);
    double usual_error = error_over_limit(usual);
    if (usual_error > 1)
        return error / (3 * usual_error);
    (void)fprintf(stderr, "%s: the residual ratio is %.3g, and %s's is %.3g\n", c.name, error * RATIO_LIMIT,
                  usual->name, usual_error * RATIO_LIMIT);
    return error;
}

result measure(const bench_case *c, double seconds)
{
    side peers[MAX_PEERS];
    comparison all = {.ours.side = our_side("crout", c, 0)};
    all.peer_count = choose_peers(c, peers);
    for (int i = 0; i < all.peer_count; i++)
        all.peers[i].side = peers[i];

    warm_up(&all);
    run_round(&all, false);
    double fitting = seconds / drop_slow_peers(&all);
    /* The clocks of a hot card swing, so a steady median is worth up to six times as long. */
    double wanted = fmax(fitting, fmin(6 * fitting, STEADY_ROUNDS));
    result r = {.rounds = (int)fmin(fmax(wanted, MIN_ROUNDS), MAX_ROUNDS)};
    for (int round = 2; round <= r.rounds; round++)
        run_round(&all, round == r.rounds);
    our_wait(&all.ours.side);

    r.ours_milliseconds = median(&all.ours);
    rank_peers(&all, &r);
    r.error = error_over_limit(&all.ours.side);
    if (r.error > 1 && solves(c) && traits_of(c->operation).a == GENERAL)
        r.error = against_usual_solve(*c, r.error);
    if (bytes_of(all.ours.side.operands.a) >= LARGE_OPERAND_BYTES) {
        trim_our_contexts();
        free_gpu_buffers();
    }
    return r;
}
