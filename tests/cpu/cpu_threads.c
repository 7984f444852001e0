/* The CPU's worker threads, and the places where callers run. */
#include "support/harness.h"

#include "cpu/use_threads.h"

#include <dirent.h>
#include <omp.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLERS = 4, SMALL_STACK = 256 << 10 };

TEST(factors_do_not_depend_on_the_threads, ON_CPU)
{
    const int shapes[][3] = {{300, 300, 1}, {500, 170, 1}, {170, 500, 2}, {140, 140, 9}, {12, 12, 700}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type) {
            if (!begin_case(300, "lu"))
                continue;
            trial t = {.kind = TRY_LU, .a = uniform_matrix(type, shapes[s][0], shapes[s][1], shapes[s][2])};
            place_trial(&t, ANY_LAYOUT);
            use_threads(MANY_THREADS);
            expect_trial(&t);
            wide together = fetched(t.result);
            use_threads(1);
            expect_ok(run_trial(ctx, &t, NULL));
            expect_same_bits(fetched(t.result), together, "LU");
        }
}

typedef struct caller {
    trial trial;
    pthread_t thread;
    crout_status status;
} caller;

static void *call(void *argument)
{
    caller *c = argument;
    omp_set_num_threads(MANY_THREADS);
    c->status = crout_set(NULL, CROUT_SETTING_DEVICE, CROUT_CPU);
    for (int round = 0; round < 3 && c->status == CROUT_OK; round++)
        c->status = run_trial(NULL, &c->trial, NULL);
    return NULL;
}

TEST(callers_at_once_on_small_stacks, ON_CPU)
{
    FOR_EACH_TRIAL (kind) {
        if (!begin_case(270, "%s", trial_names[kind]))
            continue;
        caller callers[CALLERS];
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
#ifndef CROUT_SANITIZED
        pthread_attr_setstacksize(&attributes, SMALL_STACK);
#endif
        FOR_EACH (i, callers)
            callers[i].trial = placed_trial(kind, CROUT_F32 + i, i % 2 ? 30 : 270, 5, i % 2 ? 40 : 1, ANY_DENSE);
        FOR_EACH (i, callers)
            if (pthread_create(&callers[i].thread, &attributes, call, &callers[i]) != 0)
                abandon_case("no thread");
        FOR_EACH (i, callers)
            pthread_join(callers[i].thread, NULL);
        pthread_attr_destroy(&attributes);
        FOR_EACH (i, callers)
            if (expect_ok(callers[i].status))
                expect_trial_result(&callers[i].trial);
    }
}

#ifndef CROUT_SANITIZED /* sanitizers have threads of their own, and rules about forks */

static int thread_count(void)
{
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (struct dirent *each; tasks && (each = readdir(tasks));)
        count += each->d_name[0] != '.';
    if (tasks)
        closedir(tasks);
    return count;
}

/* The number of threads that a forked child has for the trial, its own included, or 0 or 255 if that fails. An
 * emulator's threads, which were there before, don't count. */
static int threads_of_child(const trial *t)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        int others = thread_count() - 1;
        _exit(run_trial(ctx, t, NULL) == CROUT_OK ? thread_count() - others : 0);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

TEST(one_small_matrix_starts_no_threads, ON_CPU)
{
    FOR_EACH_TRIAL (kind)
        if (begin_case(16, "%s", trial_names[kind])) {
            trial t = placed_trial(kind, draw_type(), 16, 16, 1, ANY_DENSE);
            use_threads(MANY_THREADS);
            EXPECT(threads_of_child(&t) == 1);
        }
}

TEST(a_forked_child_gets_new_workers, ON_CPU)
{
    if (!begin_case(400, "lu"))
        return;
    trial t = placed_trial(TRY_LU, CROUT_F64, 400, 1, 1, BY_COLS);
    use_threads(MANY_THREADS);
    expect_trial(&t);
    EXPECT(threads_of_child(&t) == MANY_THREADS);
}

#endif
