#include "io/zip.h"

#include <minizip/unzip.h>

static voidpf already_open(voidpf unused, const void *file, int mode)
{
    (void)unused, (void)mode;
    return (voidpf)file;
}

zip_archive *crout_zip_open(FILE *file)
{
    zlib_filefunc64_def functions;
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = already_open;
    return unzOpen2_64(file, &functions);
}

void crout_zip_close(zip_archive *archive)
{
    (void)unzClose(archive);
}

int crout_zip_move(zip_archive *archive, bool to_first, zip_member *found)
{
    unz_file_info64 info;
    *found = (zip_member){0};
    int result = to_first ? unzGoToFirstFile(archive) : unzGoToNextFile(archive);
    if (result == UNZ_OK)
        result = unzGetCurrentFileInfo64(archive, &info, found->name, sizeof found->name - 1, NULL, 0, NULL, 0);
    if (result != UNZ_OK)
        return result == UNZ_END_OF_LIST_OF_FILE ? 0 : -1;
    found->size = (int64_t)info.uncompressed_size;
    return found->size >= 0 ? 1 : -1;
}

bool crout_zip_start(zip_archive *archive)
{
    int method = 0;
    return unzOpenCurrentFile2(archive, &method, NULL, 0) == UNZ_OK && (method == 0 || method == Z_DEFLATED);
}

int crout_zip_read(zip_archive *archive, void *to, unsigned size)
{
    int count = unzReadCurrentFile(archive, to, size);
    /* minizip tests the checksum when a member is closed. */
    return count > 0 ? count : count == 0 && unzCloseCurrentFile(archive) == UNZ_OK ? 0 : -1;
}
