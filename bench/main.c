/* crout-bench: times crout beside its peers, and writes CSV. The cases run in a child process, which is replaced when
 * one of them crashes, hangs or spoils the CUDA context. */
#include "commit.h"
#include "gpu.h"
#include "measure.h"
#include "side.h"

#include <ctype.h>
#include <fnmatch.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char USAGE[] =
    "usage: crout-bench [--list] [--alone] [--portable] [--seconds S] [--timeout S] [--resume FILE]\n"
    "                   [CASE | GROUP | PATTERN]...\n"
    "\n"
    "  CASE        [place-]operation[-variant]...,type,shape,count, listed or not: lu-rowmajor,f64,3000,1\n"
    "    place       host, capped, cpu, auto; without one the data is on the GPU\n"
    "    operation   add, copy, mul, gram, trsm, lu, lu-solve, det, solve, inv, cholesky, solve-spd, inv-spd,\n"
    "                qr, lstsq, norm\n"
    "    variant     transposed, rowmajor, strict, checked, mixed, portable, graded, nan, zero, alone,\n"
    "                shared, lower, sparse, and the profiles sm75, sm80, sm89, sm100 and sm120\n"
    "    shape       N; MxNxK, a product with beta = 1; NxCOLUMNS, a solve; MxN, a sum, norm, LU, QR or lstsq\n"
    "  GROUP       the listed cases of a group that --list shows\n"
    "  PATTERN     the listed cases whose names start so, with * and ?: 'inv,f32', '*,f64,4096'\n"
    "  --list      prints the chosen cases without running them\n"
    "  --alone     runs no peers\n"
    "  --portable  uses the kernels that run on every GPU\n"
    "  --seconds   how long to repeat each case, beyond three times; default 0.1\n"
    "  --timeout   when to give up on a case; default 120\n"
    "  --resume    leaves out the cases that have a time in this results file, to which the output can be appended\n";

enum { MAX_CASES = 4096 };

static struct {
    bench_case cases[MAX_CASES];
    const char *groups[MAX_CASES]; /* NULL for a case that was named in full */
    int count;
    unsigned variants;
    bool list;
    double seconds, timeout;
    const char *earlier_results;
} plan = {.seconds = 0.1, .timeout = 120};

/* How far the run has come, in memory that is shared with the child. */
static struct {
    int next, bad;
    bool described;
} * progress;

void give_up(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)fprintf(stderr, "%s: ", plan.cases[progress->next].name);
    (void)vfprintf(stderr, format, values);
    (void)fputc('\n', stderr);
    va_end(values);
    _exit(EXIT_FAILURE);
}

static bool add_case(const char *name, const char *group)
{
    if (plan.count == MAX_CASES || !parse_case(name, &plan.cases[plan.count]))
        return false;
    plan.groups[plan.count++] = group;
    return true;
}

static bool add_matching(const char *filter)
{
    char start_pattern[256];
    (void)snprintf(start_pattern, sizeof start_pattern, "%s*", filter);
    bool found = false;
    for (const listed_case *listed = CASE_LIST; listed->name; listed++) {
        if (strcmp(filter, listed->group) == 0 || fnmatch(start_pattern, listed->name, 0) == 0)
            found |= add_case(listed->name, listed->group);
    }
    return found;
}

static bool read_seconds(const char *text, double *seconds)
{
    char *end = NULL;
    *seconds = text ? strtod(text, &end) : -1;
    return *seconds >= 0 && *seconds < 1e6 && end != text && !*end;
}

/* Returns the argument that makes no sense, or NULL. */
static const char *read_arguments(char **arguments)
{
    for (; *arguments; arguments++) {
        const char *word = *arguments;
        bool understood = true;
        if (strcmp(word, "--list") == 0)
            plan.list = true;
        else if (strcmp(word, "--alone") == 0)
            plan.variants |= ALONE;
        else if (strcmp(word, "--portable") == 0)
            plan.variants |= PORTABLE;
        else if (strcmp(word, "--seconds") == 0)
            understood = read_seconds(*++arguments, &plan.seconds);
        else if (strcmp(word, "--timeout") == 0)
            understood = read_seconds(*++arguments, &plan.timeout);
        else if (strcmp(word, "--resume") == 0)
            understood = (plan.earlier_results = *++arguments) != NULL;
        else
            understood = add_case(word, NULL) || add_matching(word);
        if (!understood)
            return word;
    }
    if (plan.count == 0)
        (void)add_matching("");
    return NULL;
}

/* Removes the case from the plan if `row` gives a time for it. The row of a case that failed has "nan" there. */
static void drop_case_of(const char *row)
{
    int kept = 0;
    for (int i = 0; i < plan.count; i++) {
        size_t length = strlen(plan.cases[i].name);
        if (strncmp(row, plan.cases[i].name, length) == 0 && row[length] == ',' && isdigit(row[length + 1]))
            continue;
        plan.cases[kept] = plan.cases[i];
        plan.groups[kept++] = plan.groups[i];
    }
    plan.count = kept;
}

static bool drop_measured_cases(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    char row[1024];
    while (fgets(row, sizeof row, file))
        drop_case_of(row);
    return fclose(file) == 0;
}

/* Each row is flushed whole, so that a run which is cut short leaves a usable file. */
static void print_result(const bench_case *c, result r)
{
    printf("%s,%.5g,%s,%.5g,%.3g,%.3f,%d,%s,%.5g\n", c->name, r.ours_milliseconds, r.peer.name, r.peer.milliseconds,
           fabs(r.error), fabs(r.peer.milliseconds / r.ours_milliseconds), r.rounds, r.next_peer.name,
           r.next_peer.milliseconds);
    (void)fflush(stdout);
    progress->bad += !(r.error <= 1);
}

static void describe(bool has_gpu)
{
    progress->described = true;
    if (has_gpu) {
        gpu_describe();
        describe_vendor();
    } else {
        printf("# device: no GPU\n");
    }
    crout_device_info cpu;
    if (crout_describe_device(CROUT_CPU, &cpu) == CROUT_OK)
        printf("# cpu: %d threads, %s\n", omp_get_max_threads(), cpu.name);
    printf("# commit: %s%s\n", COMMIT, plan.variants & PORTABLE ? ", portable kernels" : "");
    printf("op,type,shape,count,ours_ms,peer,peer_ms,ours_error,ratio,rounds,next_peer,next_peer_ms\n");
    (void)fflush(stdout);
}

static _Noreturn void run_remaining_cases(void)
{
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    bool has_gpu = gpu_present();
    if (!progress->described)
        describe(has_gpu);
    for (; progress->next < plan.count; progress->next++) {
        bench_case c = plan.cases[progress->next];
        c.variants |= plan.variants;
        (void)alarm((unsigned)ceil(plan.timeout));
        if (has_gpu || c.place == ON_CPU)
            print_result(&c, measure(&c, plan.seconds));
        else if (!plan.groups[progress->next])
            give_up("there is no GPU");
    }
    exit(EXIT_SUCCESS); /* profilers write their reports at exit */
}

static int run_cases(void)
{
    progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    while (progress != MAP_FAILED && progress->next < plan.count) {
        int status = 0;
        pid_t child = fork();
        if (child == 0)
            run_remaining_cases();
        if (child < 0 || waitpid(child, &status, 0) < 0)
            break;
        if (progress->next == plan.count)
            return progress->bad > 0;
        const bench_case *failed = &plan.cases[progress->next++];
        if (WIFSIGNALED(status))
            (void)fprintf(stderr, "%s: %s\n", failed->name,
                          WTERMSIG(status) == SIGALRM ? "timed out" : strsignal(WTERMSIG(status)));
        print_result(failed, (result){NAN, NAN, {"none", NAN}, {"none", NAN}, 0});
        if (progress->next == plan.count)
            return EXIT_FAILURE;
    }
    perror("crout-bench");
    return EXIT_FAILURE;
}

int main(int count, char **arguments)
{
    if (count == 2 && strcmp(arguments[1], "--help") == 0)
        return fputs(USAGE, stdout) < 0;
    const char *senseless = read_arguments(arguments + 1);
    if (senseless) {
        (void)fprintf(stderr, "crout-bench: can't make sense of '%s'\n%s", senseless, USAGE);
        return 2;
    }
    if (plan.earlier_results && !drop_measured_cases(plan.earlier_results)) {
        perror(plan.earlier_results);
        return 2;
    }
    if (!plan.list && plan.count > 0)
        return run_cases();
    for (int i = 0; i < plan.count; i++)
        printf("%-10s%s\n", plan.groups[i] ? plan.groups[i] : "", plan.cases[i].name);
    return EXIT_SUCCESS;
}
