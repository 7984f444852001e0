#include "cpu/cgroup.h"

#include "base/scalar.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool list_has(const char *list, const char *word)
{
    for (;; list++) {
        size_t length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
        list += length;
        if (!*list)
            return false;
    }
}

/* The first or second number in a file, or 0 if it has none there, as with "max". */
static int64_t number_in(const char *folder, const char *name, bool second)
{
    char path[PATH_MAX], text[64] = "", *rest = NULL;
    FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (!file)
        return 0;
    int64_t first = fgets(text, sizeof text, file) ? strtoll(text, &rest, 10) : 0;
    (void)fclose(file);
    return second && rest ? strtoll(rest, NULL, 10) : first;
}

static int64_t quota_of_folder(const char *folder, bool version_2)
{
    int64_t time = number_in(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", false);
    int64_t period = time > 0 ? number_in(folder, version_2 ? "cpu.max" : "cpu.cfs_period_us", version_2) : 0;
    return period > 0 ? (time - 1) / period + 1 : INT_MAX;
}

/* A mount shows the groups from `root` down, so the search goes from `group` up to that. */
static int64_t quota_in_mount(const char *mount_point, const char *root, const char *group, bool version_2)
{
    size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(group, root, hidden) != 0 || (group[hidden] != '/' && group[hidden] != '\0'))
        return INT_MAX;
    char folder[PATH_MAX];
    const char *below = strcmp(group, "/") == 0 ? "" : group + hidden;
    if (strncmp(below, "/../", 4) == 0 || snprintf(folder, sizeof folder, "%s%s", mount_point, below) >= PATH_MAX)
        return INT_MAX;
    int64_t quota = quota_of_folder(folder, version_2);
    for (char *slash; (slash = strrchr(folder + strlen(mount_point), '/'));) {
        *slash = '\0';
        quota = smaller(quota, quota_of_folder(folder, version_2));
    }
    return quota;
}

/* mountinfo writes a space or a backslash in a path as a backslash and three octal digits. */
static char *unescaped(char *path)
{
    for (char *at = path; (at = strchr(at, '\\')) && strspn(at + 1, "01234567") >= 3; at++) {
        *at = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
        memmove(at + 1, at + 4, strlen(at + 4) + 1);
    }
    return path;
}

/* Takes the field after `skipped` others off a line, or returns NULL. */
static char *next_field(char **line, int skipped)
{
    while (skipped-- > 0)
        (void)strsep(line, " ");
    return strsep(line, " \n");
}

/* A line is "ID PARENT DEVICE ROOT MOUNT-POINT ... - TYPE SOURCE OPTIONS". */
static int64_t quota_of_group(const char *mounts_file, const char *group, bool version_2)
{
    FILE *mounts = fopen(mounts_file, "re");
    if (!mounts)
        return INT_MAX;
    int64_t quota = INT_MAX;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, mounts) > 0;) {
        char *head = line, *tail = strstr(line, " - ");
        const char *type = next_field(&tail, 2), *options = next_field(&tail, 1);
        char *root = next_field(&head, 3), *mount_point = next_field(&head, 0);
        if (options && mount_point && strcmp(type, version_2 ? "cgroup2" : "cgroup") == 0 &&
            (version_2 || list_has(options, "cpu")))
            quota = smaller(quota, quota_in_mount(unescaped(mount_point), unescaped(root), group, version_2));
    }
    free(line);
    (void)fclose(mounts);
    return quota;
}

/* A line is "NUMBER:CONTROLLERS:GROUP", and version 2 names no controllers. */
int cgroup_cpu_quota(const char *groups_file, const char *mounts_file)
{
    FILE *groups = fopen(groups_file, "re");
    if (!groups)
        return INT_MAX;
    int64_t quota = INT_MAX;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, groups) > 0;) {
        char *rest = line;
        (void)strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (group && (!*controllers || list_has(controllers, "cpu")))
            quota = smaller(quota, quota_of_group(mounts_file, group, !*controllers));
    }
    free(line);
    (void)fclose(groups);
    return (int)quota;
}
