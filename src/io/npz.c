/* Reads one array of NumPy's .npz, which is a zip archive of .npy files. */
#include "io/formats.h"

#ifdef CROUT_HAS_MINIZIP
#include "io/zip.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define DAMAGED "the .npz archive is damaged or cut short"

enum { COPIED_BYTES = 16 << 10, SPARSE_PARTS = 3 };

typedef struct listing {
    int64_t arrays, sparse_parts;
    char names[600];
    zip_member first;
} listing;

/* An archive's directory is at its end, so a pipe or a gzipped file is first copied to a temporary file. */
static FILE *open_for_seeking(input *in)
{
    if (in->size >= 0 && !in->memory && !in->zipped) {
        int descriptor = fcntl(in->descriptor, F_DUPFD_CLOEXEC, 0);
        FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
        if (!file && descriptor >= 0)
            (void)close(descriptor);
        return file;
    }
    FILE *copy = tmpfile();
    char piece[COPIED_BYTES];
    for (size_t size = 0; copy && (size = input_read(in, piece, sizeof piece)) > 0;) {
        if (fwrite(piece, 1, size, copy) < size) {
            (void)fclose(copy);
            return NULL;
        }
    }
    return copy;
}

/* Takes ".npy" off a member's name, and returns whether the member is an array. */
static bool name_array(zip_member *member)
{
    char *extension = strrchr(member->name, '.');
    if (!extension || strcmp(extension, ".npy") != 0)
        return false;
    *extension = '\0';
    return true;
}

static void list_array(listing *list, const zip_member *array)
{
    const char *name = array->name;
    excerpt shown = excerpt_of(name, strchr(name, '\0'));
    size_t used = strlen(list->names);
    if (used + 2 * sizeof shown.text < sizeof list->names)
        (void)snprintf(list->names + used, sizeof list->names - used, "%s%s", used ? ", " : "", shown.text);
    else if (strcmp(list->names + used - 3, "...") != 0)
        (void)snprintf(list->names + used, sizeof list->names - used, ", ...");
    if (list->arrays++ == 0)
        list->first = *array;
    list->sparse_parts += strcmp(name, "format") == 0 || strcmp(name, "shape") == 0 || strcmp(name, "data") == 0;
}

/* Moves to the array that has this name, and lists the arrays that it passes. With NULL it lists them all. */
static bool find_array(reading *job, zip_archive *archive, const char *name, zip_member *member, listing *passed)
{
    int moved = crout_zip_move(archive, true, member);
    for (; moved > 0; moved = crout_zip_move(archive, false, member)) {
        if (!name_array(member))
            continue;
        if (name && strcmp(member->name, name) == 0)
            return true;
        list_array(passed, member);
    }
    return moved < 0 && bad_file(job, 0, DAMAGED);
}

static bool choose_array(reading *job, zip_archive *archive, zip_member *member)
{
    listing list = {0};
    if (find_array(job, archive, job->array_name, member, &list))
        return true;
    if (list.arrays == 0)
        return bad_file(job, 0, "the zip archive holds no .npy file");
    if (job->array_name)
        return bad_file(job, 0, "it has no array of that name, only %s", list.names);
    if (list.sparse_parts == SPARSE_PARTS)
        return bad_file(job, 0,
                        "it is a SciPy sparse matrix; convert it with "
                        "scipy.io.mmwrite('A.mtx', scipy.sparse.load_npz('A.npz'))");
    if (list.arrays > 1)
        return bad_file(job, 0, "it holds several arrays (%s); choose one after a colon, as in FILE.npz:%s", list.names,
                        excerpt_of(list.first.name, strchr(list.first.name, '\0')).text);
    return reading_ok(job) && find_array(job, archive, list.first.name, member, &list);
}

static ssize_t read_member(const input *in, void *to, size_t size)
{
    int count = crout_zip_read(in->archive, to, (unsigned)size);
    return count < 0 ? bad_file(in->job, 0, DAMAGED) : count;
}

static void read_array(reading *job, zip_archive *archive, int64_t archive_bytes)
{
    zip_member member;
    if (!choose_array(job, archive, &member))
        return;
    if (member.size / MAX_DEFLATE_RATIO > archive_bytes || !crout_zip_start(archive)) {
        bad_file(job, 0, DAMAGED ", or not compressed as NumPy does it");
        return;
    }
    input array = {.job = job, .read_piece = read_member, .archive = archive, .size = member.size};
    if (input_start(&array))
        read_npy(&array);
    input_close(&array);
}

void read_npz(input *in)
{
    FILE *file = open_for_seeking(in);
    if (!file) {
        bad_file(in->job, 0, "it can't be opened as an archive: %s", strerror(errno));
        return;
    }
    int64_t archive_bytes = fseeko(file, 0, SEEK_END) == 0 ? ftello(file) : 0;
    zip_archive *archive = crout_zip_open(file);
    if (!archive) {
        bad_file(in->job, 0, DAMAGED);
        return;
    }
    read_array(in->job, archive, archive_bytes);
    crout_zip_close(archive);
}
#else
void read_npz(input *in)
{
    bad_file(in->job, 0,
             "it is a NumPy .npz archive, and this crout was built without minizip, which reads those; "
             "unzip it, and name one of the .npy files inside");
}
#endif
