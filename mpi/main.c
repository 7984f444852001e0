/* crout-mpi: solve, mul and det on ScaLAPACK, whose local products reach the GPU through libcrout_lapack.so.
 * Each step that returns a bool has been taken by all ranks, and gives them all the same answer. */
#include "common/determinant_text.h"
#include "factors.h"
#include "input.h"
#include "layout.h"
#include "machine.h"
#include "output.h"
#include "scalapack.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct session {
    job *world;
    request r;
    npy_file files[2];
    matrix matrices[MAX_MATRICES];
    factors f;
    char doubt[MESSAGE_BYTES];
} session;

static bool read_inputs(session *s)
{
    for (int i = 0; i < s->r.input_count; i++)
        if (!move_blocks(s->world, s->files[i].path, &s->files[i], &s->matrices[i], READING))
            return false;
    return true;
}

/* Describes why a result can't be trusted, given its backward error, or returns NULL if it can. */
static const char *doubt(session *s, double error)
{
    const char *name = s->files[0].path;
    bool singular = s->f.zero_pivot >= 0 || is_nearly_singular(&s->f);
    /* Spoilt factors say nothing about singularity. */
    if (singular)
        error = worse(error, s->f.error);
    if (is_spoilt(&s->f, error))
        (void)snprintf(s->doubt, sizeof s->doubt, "pivot growth has spoilt the elimination of %s (backward error %.2g)",
                       name, error);
    else if (is_nearly_singular(&s->f))
        (void)snprintf(s->doubt, sizeof s->doubt, "%s is singular to working precision (rcond %.2g)", name, s->f.rcond);
    else
        return NULL;
    return s->doubt;
}

static bool refuse_solution(session *s, const char *reason, bool can_force)
{
    int type = s->matrices[0].local.type;
    const char *wider = type == CROUT_F32 ? "; try --type f64" : type == CROUT_C64 ? "; try --type c128" : "";
    fail(s->world, EXIT_BAD_MATRIX, "%s%s%s", reason, wider, can_force ? "; --force gives the result anyway" : "");
    return all_well(s->world);
}

static bool run_solve(session *s)
{
    if (!factor(s->world, &s->matrices[0], &s->f))
        return false;
    const char *reason = doubt(s, 0);
    if (s->f.zero_pivot >= 0 && !reason) {
        fail(s->world, EXIT_BAD_MATRIX, "%s is singular: pivot %d, counted from 0, is zero", s->files[0].path,
             s->f.zero_pivot);
        return all_well(s->world);
    }
    if (reason && (s->f.zero_pivot >= 0 || !s->r.force))
        return refuse_solution(s, reason, s->f.zero_pivot < 0);

    double error = 0;
    if (!solve(s->world, &s->f, &s->matrices[1], &error))
        return false;
    reason = doubt(s, error);
    if (reason && !s->r.force)
        return refuse_solution(s, reason, true);
    if (reason)
        note(s->world, "warning: %s, so the digits of the result may be noise", reason);
    return true;
}

static void print_determinant(session *s, crout_determinant d)
{
    int type = s->matrices[0].local.type;
    char text[DETERMINANT_BYTES];
    double logarithm = crout_determinant_log(d);
    format_determinant(text, s->r.log ? (crout_determinant){crout_determinant_sign(d), 0} : d, type);
    if (s->r.log)
        printf("%s %.*g\n", text, digits_of_logarithm(logarithm, type), logarithm);
    else
        printf("%s\n", text);
    if (fflush(stdout) != 0)
        fail(s->world, EXIT_NO_RESOURCE, "can't write the standard output: %s", strerror(errno));
}

static bool run_det(session *s)
{
    crout_determinant d;
    if (!factor(s->world, &s->matrices[0], &s->f) || !determinant(s->world, &s->f, &d))
        return false;
    const char *reason = doubt(s, s->f.error);
    if (reason)
        note(s->world, "warning: %s, so the digits of the determinant may be noise", reason);
    if (s->world->rank == 0)
        print_determinant(s, d);
    return all_well(s->world);
}

static bool run_mul(session *s)
{
    scalapack_multiply(&s->matrices[0], &s->matrices[1], &s->matrices[2]);
    return all_well(s->world);
}

static bool write_result(session *s)
{
    return !s->r.output || write_output(s->world, s->r.output, &s->matrices[s->r.command == MUL ? 2 : 1],
                                        s->files[1].header.dimensions == 1);
}

static void run(session *s)
{
    static bool (*const commands[])(session *) = {[SOLVE] = run_solve, [MUL] = run_mul, [DET] = run_det};
    job *world = s->world;
    for (int i = 0; i < s->r.input_count; i++)
        if (!inspect_input(world, s->r.inputs[i], &s->files[i]))
            return;
    if ((s->r.output && !check_output(world, s->r.output)) || !lay_out(world, &s->r, s->files, s->matrices) ||
        !share_machine(world, s->r.device))
        return;

    double start = MPI_Wtime();
    if (!read_inputs(s))
        return;
    double read = MPI_Wtime();
    if (!commands[s->r.command](s))
        return;
    double computed = MPI_Wtime();
    if (!write_result(s) || !s->r.verbose)
        return;
    double written = MPI_Wtime();
    const matrix *a = &s->matrices[0];
    note(world, "%s on %d x %d ranks, with A in blocks of %d x %d", crout_type_name(a->local.type), world->rows,
         world->cols, a->rows.block, a->cols.block);
    note(world, "reading %.2f s, computing %.2f s, writing %.2f s", read - start, computed - read, written - computed);
    note(world, "at most %.0f MB a rank", peak_memory() / 1e6);
    if (s->r.command != MUL)
        note(world, "rcond %.3g", s->f.rcond);
}

int main(int count, char **words)
{
    job world = start_job();
    session s = {.world = &world};
    parse_request(&world, count, words, &s.r);
    if (all_well(&world) && s.r.command != NOTHING_TO_DO)
        run(&s);
    free_factors(&s.f);
    for (int i = 0; i < MAX_MATRICES; i++)
        free(s.matrices[i].local.data);
    end_job(&world);
    return world.exit_code;
}
