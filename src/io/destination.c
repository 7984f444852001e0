#include "io/destination.h"

#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_DRAFT_NAMES = 1000, NEW_FILE_MODE = 0666 };

/* Writes to `to` the path of `name` in the folder of `path`. `to` may be `path`. */
static bool beside(char to[PATH_MAX], const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    size_t folder = slash && *name != '/' ? (size_t)(slash + 1 - path) : 0, length = strlen(name);
    if (folder + length >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memmove(to, path, folder);
    memcpy(to + folder, name, length + 1);
    return true;
}

/* /dev/stdout and /dev/fd/N lead into /proc. They stand for a file that is open already, perhaps for appending. */
static bool lies_in_proc(const char *path)
{
    char folder[PATH_MAX];
    struct statfs system;
    return beside(folder, path, ".") && statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* Sets d->target. Unlike realpath, this function also follows a link to a file that doesn't exist yet. */
static bool follow_links(destination *d)
{
    char link[PATH_MAX];
    if (!beside(d->target, "", d->name))
        return false;
    for (int followed = 0; followed < MAX_LINKS; followed++) {
        ssize_t length = readlink(d->target, link, sizeof link - 1);
        d->direct = length >= 0 && lies_in_proc(d->target);
        if (length < 0 || d->direct)
            return true;
        link[length] = '\0';
        if (!beside(d->target, d->target, link))
            return false;
    }
    errno = ELOOP;
    return false;
}

/* Gives the draft an unused name, and creates the draft if it is not open yet. */
static bool name_draft(destination *d, mode_t mode)
{
    static atomic_uint drafts;
    char name[48], open_file[32];
    bool unnamed = d->descriptor >= 0;
    (void)snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", d->descriptor);
    for (int tries = 0; tries < MAX_DRAFT_NAMES; tries++) {
        (void)snprintf(name, sizeof name, ".crout-%ld-%u.part", (long)getpid(), atomic_fetch_add(&drafts, 1));
        if (!beside(d->draft, d->target, name))
            break;
        if (!unnamed)
            d->descriptor = open(d->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (unnamed ? linkat(AT_FDCWD, open_file, AT_FDCWD, d->draft, AT_SYMLINK_FOLLOW) == 0 : d->descriptor >= 0)
            return true;
        if (errno != EEXIST)
            break;
    }
    d->draft[0] = '\0';
    return false;
}

/* Where the file system has O_TMPFILE the draft has no name, so that even a kill leaves nothing behind. */
static bool open_draft(destination *d, const struct stat *old)
{
    char folder[PATH_MAX];
    mode_t mode = old ? old->st_mode & ACCESSPERMS : NEW_FILE_MODE;
    if (old && faccessat(AT_FDCWD, d->target, W_OK, AT_EACCESS) != 0)
        return false;
    if (access("/proc/self/fd", X_OK) == 0 && beside(folder, d->target, "."))
        d->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    if (d->descriptor < 0 && !name_draft(d, mode))
        return false;
    /* The old owner is kept where that is allowed. If the group can't be kept, the umask narrows the mode. */
    if (old &&
        (fchown(d->descriptor, old->st_uid, old->st_gid) == 0 || fchown(d->descriptor, (uid_t)-1, old->st_gid) == 0))
        (void)fchmod(d->descriptor, mode);
    return true;
}

crout_status destination_open(destination *d, const char *name)
{
    *d = (destination){.name = name, .descriptor = -1};
    struct stat old;
    bool exists = stat(name, &old) == 0;
    if ((!exists && errno != ENOENT) || !follow_links(d))
        return cannot_write(name);
    d->direct |= exists && !S_ISREG(old.st_mode);
    if (d->direct)
        d->descriptor = open(name, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
    return (d->direct ? d->descriptor >= 0 : open_draft(d, exists ? &old : NULL)) ? CROUT_OK : cannot_write(name);
}

crout_status destination_close(destination *d, crout_status status)
{
    if (status == CROUT_OK && !d->direct && !d->draft[0] && !name_draft(d, 0))
        status = cannot_write(d->name);
    /* A network file system may report a full disk only now. */
    if (close(d->descriptor) != 0 && status == CROUT_OK)
        status = cannot_write(d->name);
    if (status == CROUT_OK && !d->direct && rename(d->draft, d->target) != 0)
        status = cannot_write(d->name);
    if (status != CROUT_OK && d->draft[0])
        (void)unlink(d->draft);
    return status;
}
