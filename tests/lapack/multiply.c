/* usage: crout-lapack-multiply M N K [no-system | LIBRARY...]
 * Loads the libraries privately, multiplies two matrices of ones with cblas_dgemm, and prints an entry. */
#include "crout.h"
#include "routines.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool hides_libraries;

void *dlopen(const char *file, int mode)
{
    __typeof__(dlopen) *next = __extension__(__typeof__(dlopen) *) dlsym(RTLD_NEXT, "dlopen");
    return hides_libraries && !(mode & RTLD_NOLOAD) ? NULL : next(file, mode);
}

/* These three stand in for the library's, which would start the driver. */
int crout_default_gpu(void)
{
    const char *current = getenv("CURRENT_GPU");
    return current ? (int)strtol(current, NULL, 10) : 0;
}

int crout_gpu_count(void)
{
    if (getenv("CURRENT_GPU"))
        return crout_default_gpu() + 1;
    (void)fputs("no GPU\n", stderr);
    return 0;
}

crout_status crout_estimate_rates(crout_context *context, int device, crout_rates *rates)
{
    (void)context;
    const char *f64 = device == CROUT_CPU ? "1e11" : getenv("GPU_F64_RATE"), *link = getenv("GPU_LINK_RATE");
    *rates = (crout_rates){.f32_operations = 1e13,
                           .f64_operations = f64 ? strtod(f64, NULL) : 1e13,
                           .transfer_bytes = link && device != CROUT_CPU ? strtod(link, NULL) : 1e13};
    return CROUT_OK;
}

int main(int count, char **words)
{
    hides_libraries = count == 5 && strcmp(words[4], "no-system") == 0;
    for (int i = 4; i < count && !hides_libraries; i++)
        if (!dlopen(words[i], RTLD_NOW | RTLD_LOCAL))
            return 1;
    int m = (int)strtol(words[1], NULL, 10), n = (int)strtol(words[2], NULL, 10), k = (int)strtol(words[3], NULL, 10);
    static double ones[1 << 20], c[1 << 20];
    for (int i = 0; i < k * (m > n ? m : n); i++)
        ones[i] = 1;
    cblas_dgemm(102, 111, 111, m, n, k, 1, ones, m, ones, k, 0, c, m);
    printf("%g\n", c[0]);
    return 0;
}
