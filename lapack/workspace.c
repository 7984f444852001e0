#include "workspace.h"

#include "settings.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Fresh pages cost more than the copy into them, so this much is kept for the next call. */
enum { MAX_KEPT_BYTES = 256 << 20 };

static pthread_key_t key;
static bool has_key;

static void free_spare(workspace *w)
{
    if (w->spare)
        (void)munmap(w->spare, w->spare_bytes);
    w->spare = NULL;
    w->spare_bytes = 0;
}

static void free_workspace(void *data)
{
    workspace *w = data;
    crout_context_free(w->context);
    free_spare(w);
    free(w);
}

static void make_key(void)
{
    has_key = pthread_key_create(&key, free_workspace) == 0;
}

static bool make_context(crout_context **context)
{
    /* LAPACK neither scales nor refines. */
    return crout_context_create(CROUT_AUTO, context) == CROUT_OK &&
           crout_set(*context, CROUT_SETTING_CHECK, 0) == CROUT_OK &&
           crout_set(*context, CROUT_SETTING_STRICT, environment()->strict) == CROUT_OK &&
           crout_set(*context, CROUT_SETTING_GPU_MEMORY, environment()->gpu_memory) == CROUT_OK;
}

workspace *own_workspace(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, make_key);
    workspace *w = has_key ? pthread_getspecific(key) : NULL;
    if (w || !has_key || !(w = calloc(1, sizeof *w)))
        return w;
    if (make_context(&w->context) && pthread_setspecific(key, w) == 0)
        return w;
    free_workspace(w);
    return NULL;
}

/* Linux grants more than it has, and kills the program when it is used. Half is left for crout's own work. */
static bool can_spare(size_t bytes)
{
    static const char label[] = "MemAvailable:";
    FILE *file = bytes > MAX_KEPT_BYTES ? fopen("/proc/meminfo", "re") : NULL;
    if (!file)
        return true;
    bool enough = true;
    for (char line[128]; fgets(line, sizeof line, file);)
        if (strncmp(line, label, strlen(label)) == 0)
            enough = bytes / 1024 <= strtoull(line + strlen(label), NULL, 10) / 2;
    (void)fclose(file);
    return enough;
}

crout_view take_spare(workspace *w, crout_view a)
{
    size_t bytes = (size_t)a.rows * (size_t)a.cols * crout_type_size(a.type);
    if (bytes > w->spare_bytes) {
        free_spare(w);
        void *made = can_spare(bytes) ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                      : MAP_FAILED;
        if (made != MAP_FAILED) {
            (void)madvise(made, bytes, MADV_HUGEPAGE);
            w->spare = made;
            w->spare_bytes = bytes;
        }
    }
    return crout_view_by_cols(w->spare, a.type, 0, a.rows, a.cols);
}

void release_spare(workspace *w)
{
    if (w->spare_bytes > MAX_KEPT_BYTES)
        free_spare(w);
}
