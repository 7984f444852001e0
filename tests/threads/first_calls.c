/* Eight threads make their first calls at once, so that whatever the library sets up lazily is raced for.
 * usage: crout-first-calls cpu|auto|cuda */
#include "crout.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 8, MAX_ORDER = 150, SKIPPED = 77 };

typedef struct worker {
    pthread_t thread;
    int index, device;
    crout_status status;
    double error;
    double a[MAX_ORDER * MAX_ORDER], b[MAX_ORDER], x[MAX_ORDER], inverse[MAX_ORDER * MAX_ORDER];
} worker;

static pthread_barrier_t start;

/* A system whose solution is all index + 1. */
static void make_system(worker *w, int n)
{
    for (int i = 0; i < n; i++) {
        w->b[i] = 0;
        for (int j = 0; j < n; j++) {
            w->a[i * n + j] = j == (i + 1) % n ? 4 * n : (i * j + w->index) % 7 - 3;
            w->b[i] += w->a[i * n + j] * (w->index + 1);
        }
    }
}

/* Finds x by a solve, a mixed solve, an inverse and a product, or kept factors. */
static crout_status find_solution(worker *w, int n, int method)
{
    crout_view a = crout_by_rows(w->a, n, n), b = crout_by_rows(w->b, n, 1), x = crout_by_rows(w->x, n, 1);
    crout_view inverse = crout_by_rows(w->inverse, n, n);
    crout_factors *factors = NULL;
    crout_status status = crout_set(NULL, CROUT_SETTING_MIXED, method == 1);
    if (status == CROUT_OK && method < 2)
        status = crout_solve(NULL, a, b, x, NULL);
    if (status == CROUT_OK && method == 2 && (status = crout_inv(NULL, a, inverse, NULL)) == CROUT_OK)
        status = crout_mul(NULL, inverse, b, x);
    if (status == CROUT_OK && method == 3 && (status = crout_factor(NULL, a, &factors, NULL)) == CROUT_OK)
        status = crout_factors_solve(NULL, 0, factors, b, x, NULL);
    crout_factors_free(factors);
    return status;
}

static void *work(void *argument)
{
    worker *w = argument;
    pthread_barrier_wait(&start);
    w->status = crout_set(NULL, CROUT_SETTING_DEVICE, w->device);
    for (int round = 0; round < 8 && w->status == CROUT_OK; round++) {
        int n = round < 4 ? MAX_ORDER : 5;
        make_system(w, n);
        w->status = find_solution(w, n, (w->index + round) % 4);
        for (int i = 0; i < n; i++)
            w->error += fabs(w->x[i] - (w->index + 1));
    }
    if (w->status != CROUT_OK)
        (void)fprintf(stderr, "thread %d: %s\n", w->index, crout_last_error());
    return NULL;
}

int main(int argc, char **argv)
{
    static worker workers[THREADS];
    const char *name = argc > 1 ? argv[1] : "auto";
    int device = strcmp(name, "cuda") == 0 ? 0 : strcmp(name, "cpu") == 0 ? CROUT_CPU : CROUT_AUTO;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        workers[i].index = i;
        workers[i].device = device;
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            return 1;
    }
    int good = 0;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        good += workers[i].status == CROUT_OK && workers[i].error < 1e-9;
    }
    (void)printf("%d of %d threads got their solutions\n", good, THREADS);
    return good == THREADS ? 0 : device == 0 && crout_gpu_count() == 0 ? SKIPPED : 1;
}
