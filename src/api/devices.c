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
    return 0;
}

crout_status require_device(int device)
{
    if (device == CROUT_CPU)
        return CROUT_OK;
    if (device < 0)
        return fail(CROUT_BAD_ARGUMENT, "device is %d; use CROUT_CPU or a GPU's number, from 0", device);
    int count = cuda_device_count();
    if (count == 0)
        return fail(CROUT_NO_DEVICE, "there is no GPU %d: %s", device, crout_last_error());
    if (device >= count)
        return fail(CROUT_NO_DEVICE, "there is no GPU %d: the numbers go from 0 to %d", device, count - 1);
    return CROUT_OK;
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
