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
} session;

static bool read_inputs(session *s)
{
    for (int i = 0; i < s->r.input_count; i++)
        if (!move_blocks(s->world, s->files[i].path, &s->files[i], &s->matrices[i], READING))
            return false;
    return true;
}

static bool run_solve(session *s)
{
    const char *name = s->files[0].path;
    int type = s->matrices[0].local.type;
    if (!factor(s->world, &s->matrices[0], &s->f))
        return false;
    if (s->f.zero_pivot >= 0)
        fail(s->world, EXIT_BAD_MATRIX, "%s is singular: pivot %d, counted from 0, is zero", name, s->f.zero_pivot);
    else if (is_nearly_singular(&s->f) && s->r.force)
        note(s->world,
             "warning: %s is singular to working precision (rcond %.2g), so the digits of the result may be noise",
             name, s->f.rcond);
    else if (is_nearly_singular(&s->f))
        fail(s->world, EXIT_BAD_MATRIX,
             "%s is singular to working precision (rcond %.2g); %s--force gives the result anyway", name, s->f.rcond,
             type == CROUT_F32   ? "try --type f64, or "
             : type == CROUT_C64 ? "try --type c128, or "
                                 : "");
    return all_well(s->world) && solve(s->world, &s->f, &s->matrices[1]);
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
    if (is_nearly_singular(&s->f))
        note(s->world,
             "warning: %s is singular to working precision (rcond %.2g), so the digits of the determinant may be noise",
             s->files[0].path, s->f.rcond);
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
