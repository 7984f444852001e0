/* Preloaded into crout-mpi: a machine of three GPUs, of which crout can't run on the one in UNUSABLE_GPU.
 * Each rank says which GPU it chose, and then works on the CPU. */
#include <crout_lapack.h>
#include <stdio.h>
#include <stdlib.h>

int crout_gpu_count(void)
{
    return 3;
}

crout_status crout_describe_device(int device, crout_device_info *info)
{
    const char *unusable = getenv("UNUSABLE_GPU");
    *info = (crout_device_info){0};
    return unusable && device == strtol(unusable, NULL, 10) ? CROUT_NO_DEVICE : CROUT_OK;
}

crout_status crout_lapack_set_device(int device)
{
    (void)fprintf(stderr, "chose GPU %d\n", device);
    return CROUT_OK;
}
