#include "output.h"

#include "blocks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEW_FILE_MODE = 0666 };

/* The path with its links followed, and the draft beside it. Rank 0 alone makes, renames and removes the draft. */
static char target[PATH_MAX], draft[PATH_MAX + 32];
static volatile sig_atomic_t has_draft;

static void remove_draft(void)
{
    if (has_draft)
        (void)unlink(draft);
    has_draft = false;
}

static void end_by_signal(int number)
{
    remove_draft();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static bool cannot_write(job *world, const char *path, int error)
{
    return fail(world, EXIT_NO_RESOURCE, "can't write %s: %s", path, strerror(error));
}

/* Returns the draft's descriptor, or -1 after a failure. */
static int open_draft(job *world, const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        fail(world, EXIT_NO_RESOURCE, "can't write %s: it is not a regular file", path);
        return -1;
    }
    if (!realpath(path, target))
        (void)snprintf(target, sizeof target, "%s", path);
    const char *slash = strrchr(target, '/');
    (void)snprintf(draft, sizeof draft, "%.*s.crout-%ld.part", slash ? (int)(slash + 1 - target) : 0, target,
                   (long)getpid());

    /* The owner must be able to write the draft, since each rank opens it anew. */
    mode_t mode = exists ? (old.st_mode & ACCESSPERMS) | S_IRUSR | S_IWUSR : NEW_FILE_MODE;
    int descriptor =
        exists && access(path, W_OK) != 0 ? -1 : open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    has_draft = descriptor >= 0;
    if (!has_draft)
        cannot_write(world, path, errno);
    else if (exists && fchown(descriptor, (uid_t)-1, old.st_gid) == 0)
        (void)fchmod(descriptor, mode);
    return descriptor;
}

/* The disk space is reserved now, because MPI may not report a full disk. */
static void make_draft(job *world, const char *path, const char *header, size_t header_bytes, off_t size)
{
    int descriptor = open_draft(world, path);
    if (descriptor < 0)
        return;
    bool sized = size == 0 || fallocate(descriptor, 0, 0, size) == 0 ||
                 (errno == EOPNOTSUPP && ftruncate(descriptor, size) == 0);
    if (!sized || write(descriptor, header, header_bytes) != (ssize_t)header_bytes)
        cannot_write(world, path, errno);
    if (close(descriptor) != 0)
        cannot_write(world, path, errno);
}

static bool share_draft(job *world, const char *path)
{
    if (!all_well(world))
        return false;
    MPI_Bcast(draft, sizeof draft, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (access(draft, W_OK) != 0)
        fail(world, EXIT_NO_RESOURCE, "can't write %s: all machines must share its folder", path);
    return all_well(world);
}

bool check_output(job *world, const char *path)
{
    (void)signal(SIGXFSZ, SIG_IGN);
    if (world->rank == 0) {
        (void)signal(SIGINT, end_by_signal);
        (void)signal(SIGTERM, end_by_signal);
        make_draft(world, path, "", 0, 0);
    }
    bool well = share_draft(world, path);
    remove_draft();
    return well;
}

bool write_output(job *world, const char *path, const matrix *a, bool as_vector)
{
    crout_type type = a->local.type;
    npy_file file = {.path = path, .type = type};
    file.header = (npy_header){.kind = is_complex(type) ? 'c' : 'f',
                               .item_bytes = (int)crout_type_size(type),
                               .dimensions = as_vector ? 1 : 2,
                               .shape = {a->rows.size, a->cols.size}};
    char header[NPY_PRINTED_BYTES];
    file.header_bytes = npy_print_header(&file.header, header);
    off_t size = (off_t)file.header_bytes + (off_t)a->rows.size * a->cols.size * file.header.item_bytes;
    if (world->rank == 0)
        make_draft(world, path, header, file.header_bytes, size);

    if (share_draft(world, path) && move_blocks(world, draft, &file, a, WRITING) && world->rank == 0) {
        if (rename(draft, target) == 0)
            has_draft = false;
        else
            cannot_write(world, path, errno);
    }
    remove_draft();
    return all_well(world);
}
