#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* These return NULL, or a sentence on what is wrong. */

static const char *read_header(int descriptor, npy_file *file)
{
    static char bytes[NPY_LONGEST_HEADER + 1];
    ssize_t got = pread(descriptor, bytes, NPY_LONGEST_HEADER, 0);
    if (got < 0)
        return strerror(errno);
    if (got < NPY_PREFIX_BYTES || memcmp(bytes, NPY_MAGIC, strlen(NPY_MAGIC)) != 0)
        return "it is not a .npy file; crout convert makes one";
    const char *problem = npy_header_size((const unsigned char *)bytes, &file->header_bytes);
    if (problem || file->header_bytes > (size_t)got)
        return problem ? problem : "its .npy header is cut short";
    bytes[file->header_bytes] = '\0';
    return npy_parse_header(bytes, file->header_bytes, &file->header);
}

static crout_type type_of(const npy_header *header)
{
    int bytes = header->item_bytes;
    if (header->kind == 'c')
        return bytes == 8 ? CROUT_C64 : bytes == 16 ? CROUT_C128 : 0;
    if (header->kind == 'f')
        return bytes == 4 ? CROUT_F32 : bytes == 8 ? CROUT_F64 : 0;
    return header->kind == 'i' && bytes >= 4 ? CROUT_F64 : 0;
}

static const char *describe(npy_file *file, off_t file_bytes)
{
    const npy_header *header = &file->header;
    int64_t rows = header->dimensions > 0 ? header->shape[0] : 1, cols = header->dimensions > 1 ? header->shape[1] : 1;
    int64_t promised = 0, present = file_bytes - (int64_t)file->header_bytes;
    if (header->dimensions == 3)
        return "it is a batch; give its members to crout, or to one crout-mpi each";
    if (header->swapped || !(file->type = type_of(header)))
        return "its numbers are not f32, f64, c64, c128, int32 or int64 in this machine's byte order; crout convert "
               "makes them so";
    if (rows > INT_MAX || cols > INT_MAX)
        return "it is past ScaLAPACK's limit of 2^31 rows or columns";
    if (__builtin_mul_overflow(rows * cols, header->item_bytes, &promised) || present < promised)
        return "it is cut short: it has fewer entries than its header promises";
    file->rows = (int)rows;
    file->cols = (int)cols;
    return present > promised ? "more follows the array that its header describes; save one array to a file" : NULL;
}

static const char *inspect(int descriptor, npy_file *file)
{
    struct stat about;
    if (descriptor < 0 || fstat(descriptor, &about) != 0)
        return strerror(errno);
    if (!S_ISREG(about.st_mode))
        return "it is not a regular file";
    const char *problem = read_header(descriptor, file);
    return problem ? problem : describe(file, about.st_size);
}

bool inspect_input(job *world, const char *path, npy_file *file)
{
    *file = (npy_file){.path = path};
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const char *problem = inspect(descriptor, file);
    if (problem)
        fail(world, EXIT_BAD_INPUT, "%s: %s", path, problem);
    if (descriptor >= 0)
        (void)close(descriptor);

    /* Ranks with different ideas of a shape would wait for each other for ever. */
    int own[] = {file->rows, file->cols, (int)file->type, file->header.fortran_order, file->header.item_bytes};
    int first[sizeof own / sizeof *own];
    memcpy(first, own, sizeof own);
    MPI_Bcast(first, sizeof first, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (memcmp(first, own, sizeof own) != 0)
        fail(world, EXIT_BAD_INPUT, "%s is not the file that rank 0 sees; put it where all machines share it", path);
    return all_well(world);
}
