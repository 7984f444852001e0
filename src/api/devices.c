#include "api/context.h"
#include "base/error.h"
#include "cpu/cpu.h"

const char *crout_version(void)
{
    return CROUT_VERSION;
}

int crout_gpu_count(void)
{
    return cuda_device_count();
}

int crout_default_gpu(void)
{
    int device = cuda_default_device();
    return device == CROUT_CPU ? 0 : device;
}

crout_status require_device(int device)
{
    if (device == CROUT_CPU)
        return CROUT_OK;
    if (device < 0)
        return fail(CROUT_BAD_ARGUMENT, "device is %d; use CROUT_CPU or a GPU's number, from 0", device);
    return cuda_require_device(device);
}

crout_status crout_describe_device(int device, crout_device_info *info)
{
    if (!info)
        return fail(CROUT_BAD_ARGUMENT, "info is NULL");
    *info = (crout_device_info){0};
    crout_status status = require_device(device);
    if (status != CROUT_OK)
        return status;
    return device == CROUT_CPU ? cpu_describe(info) : cuda_describe(device, info);
}
