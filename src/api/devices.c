#include "api/context.h"
#include "base/error.h"
#include "cpu/cpu.h"
#include "dispatch/cost_model.h"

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

crout_status crout_estimate_rates(crout_context *context, int device, crout_rates *rates)
{
    if (!rates)
        return fail(CROUT_BAD_ARGUMENT, "rates is NULL");
    *rates = (crout_rates){0};
    crout_status status = (context = context_or_default(context)) ? require_device(device) : CROUT_NO_MEMORY;
    if (status != CROUT_OK)
        return status;
    device_speeds speeds = device == CROUT_CPU ? cpu_speeds() : cuda_speeds(device, context->settings);
    rates->f32_operations = speeds.products.in_single;
    rates->f64_operations = speeds.products.in_double;
    rates->transfer_bytes = device == CROUT_CPU ? INFINITY : staged_bytes_per_second(&speeds);
    return CROUT_OK;
}

crout_status crout_describe_kernels(crout_context *context, int device, crout_kernel_info *info)
{
    if (!info)
        return fail(CROUT_BAD_ARGUMENT, "info is NULL");
    *info = (crout_kernel_info){0};
    if (device < 0)
        return fail(CROUT_BAD_ARGUMENT, "device is %d; use a GPU's number, from 0", device);
    crout_status status = (context = context_or_default(context)) ? require_device(device) : CROUT_NO_MEMORY;
    return status == CROUT_OK ? cuda_describe_kernels(device, context->settings, info) : status;
}

const char *crout_gpu_notice(void)
{
    return cuda_notice();
}
