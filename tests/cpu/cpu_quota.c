/* Reading the CPU quota from mock files of control groups. */
#include "support/harness.h"

#include "cpu/cgroup.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* In `mounts`, @ stands for the folder that holds the files. */
typedef struct machine {
    const char *name;
    int quota;
    const char *groups, *mounts;
    const char *files[6][2];
} machine;

#define VERSION_2 "30 24 0:26 / @/cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define VERSION_1(root) "37 36 0:33 " root " @/cpu rw - cgroup cgroup rw,cpuacct,cpu\n"
#define PERIOD(folder)                                                                                                 \
    {                                                                                                                  \
        folder "/cpu.cfs_period_us", "100000\n"                                                                        \
    }

static const machine machines[] = {
    {"a container", 2, "0::/\n", VERSION_2, {{"cg/cpu.max", "200000 100000\n"}}},
    {"no limit", INT_MAX, "0::/\n", VERSION_2, {{"cg/cpu.max", "max 100000\n"}}},
    {"a fraction", 3, "0::/\n", VERSION_2, {{"cg/cpu.max", "125000 50000\n"}}},
    {"less than one", 1, "0::/\n", VERSION_2, {{"cg/cpu.max", "1000 100000\n"}}},
    {"a tighter parent",
     3,
     "0::/a/b/c\n",
     VERSION_2,
     {{"cg/a/b/c/cpu.max", "max 100000\n"},
      {"cg/a/b/cpu.max", "800000 100000\n"},
      {"cg/a/cpu.max", "300000 100000\n"},
      {"cg/other/cpu.max", "100000 100000\n"},
      {"cpu.max", "100000 100000\n"}}},
    {"a tighter child",
     2,
     "0::/a/b:c\n",
     VERSION_2,
     {{"cg/a/b:c/cpu.max", "200000 100000\n"}, {"cg/a/cpu.max", "300000 100000\n"}}},
    {"a space in the path",
     4,
     "0::/\n",
     "30 24 0:26 / @/c\\040g rw - cgroup2 none rw\n",
     {{"c g/cpu.max", "400000 100000\n"}}},
    {"outside the namespace", INT_MAX, "0::/../a\n", VERSION_2, {{"cg/cpu.max", "200000 100000\n"}}},
    {"version 1 in a container",
     2,
     "4:cpuset:/x\n3:cpuacct,cpu:/docker/a\n",
     VERSION_1("/docker/a"),
     {{"cpu/cpu.cfs_quota_us", "150000\n"}, PERIOD("cpu")}},
    {"version 1 beside 2, nested",
     5,
     "3:cpuacct,cpu:/a/b\n0::/\n",
     VERSION_2 VERSION_1("/"),
     {{"cpu/a/b/cpu.cfs_quota_us", "-1\n"},
      PERIOD("cpu/a/b"),
      {"cpu/a/cpu.cfs_quota_us", "500000\n"},
      PERIOD("cpu/a")}},
    {"another group's mount",
     INT_MAX,
     "3:cpu:/docker/ab\n",
     VERSION_1("/docker/a"),
     {{"cpu/cpu.cfs_quota_us", "100000\n"}, PERIOD("cpu")}},
    {"another controller",
     INT_MAX,
     "3:cpuset:/\n",
     VERSION_1("/"),
     {{"cpu/cpu.cfs_quota_us", "100000\n"}, PERIOD("cpu")}},
    {"a period of zero", INT_MAX, "0::/\n", VERSION_2, {{"cg/cpu.max", "100000 0\n"}}},
    {"a vast quota", INT_MAX, "0::/\n", VERSION_2, {{"cg/cpu.max", "99999999999999999999 1000\n"}}},
    {"damaged lines", 2, "\n0\n0:\n0::/", "\n - \n1 2 - cgroup2\n" VERSION_2, {{"cg/cpu.max", "200000 100000"}}},
    {"no files", INT_MAX, NULL, NULL, {{NULL, NULL}}},
};

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void *folder)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* Returns the file's path. Without any text, no file is made. */
static const char *make_file(const char *folder, const char *name, const char *text)
{
    char *path = case_memory(PATH_MAX);
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
    if (!text)
        return path;
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    if (!file)
        abandon_case("a mock file can't be made");
    for (; *text; text++)
        *text == '@' ? fputs(folder, file) : fputc(*text, file);
    fclose(file);
    return path;
}

TEST(quotas_are_read_from_control_groups, ON_CPU)
{
    FOR_EACH (i, machines) {
        const machine *m = &machines[i];
        if (!begin_case(1, "%s", m->name))
            continue;
        char *folder = case_memory(PATH_MAX);
        snprintf(folder, PATH_MAX, "%s/crout-cgroup-XXXXXX", P_tmpdir);
        if (!mkdtemp(folder))
            abandon_case("a folder can't be made");
        at_case_end(remove_folder, folder);
        for (int f = 0; m->files[f][0]; f++)
            make_file(folder, m->files[f][0], m->files[f][1]);
        int quota = cgroup_cpu_quota(make_file(folder, "groups", m->groups), make_file(folder, "mounts", m->mounts));
        expect(quota == m->quota, "the quota is %d, not %d", quota, m->quota);
    }
}
