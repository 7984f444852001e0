#include "api/context.h"
#include "base/error.h"

#include <limits.h>
#include <string.h>

static bool *switch_for(crout_context *context, crout_setting setting)
{
    switch (setting) {
    case CROUT_SETTING_STRICT: return &context->settings.strict;
    case CROUT_SETTING_MIXED: return &context->settings.mixed;
    case CROUT_SETTING_PORTABLE: return &context->settings.portable;
    default: return NULL;
    }
}

static crout_status unknown(crout_setting setting)
{
    return fail(CROUT_BAD_ARGUMENT, "setting %d is not one of crout_setting", (int)setting);
}

static crout_status require_range(crout_setting setting, int64_t value, int64_t least, int64_t most)
{
    if (value >= least && value <= most)
        return CROUT_OK;
    return fail(CROUT_BAD_ARGUMENT, "value is %lld, but setting %d goes from %lld to %lld", (long long)value,
                (int)setting, (long long)least, (long long)most);
}

static crout_status require_profile(int64_t value)
{
    if (value == CROUT_PROFILE_NONE || value == CROUT_PROFILE_SM75 || value == CROUT_PROFILE_SM80 ||
        value == CROUT_PROFILE_SM89 || value == CROUT_PROFILE_SM100 || value == CROUT_PROFILE_SM120)
        return CROUT_OK;
    return fail(CROUT_BAD_ARGUMENT, "value is %lld, but setting %d is 0, 75, 80, 89, 100 or 120", (long long)value,
                CROUT_SETTING_PROFILE);
}

crout_status crout_set(crout_context *context, crout_setting setting, int64_t value)
{
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;
    crout_status status = CROUT_OK;
    bool *on = switch_for(context, setting);
    if (on) {
        if ((status = require_range(setting, value, 0, 1)) == CROUT_OK)
            *on = value;
    } else if (setting == CROUT_SETTING_DEVICE) {
        status = require_range(setting, value, CROUT_AUTO, INT_MAX);
        if (status == CROUT_OK && (value == CROUT_AUTO || (status = require_device((int)value)) == CROUT_OK))
            context->device = (int)value;
    } else if (setting == CROUT_SETTING_CHECK) {
        if ((status = require_range(setting, value, CHECK_HOST_DATA, 1)) == CROUT_OK)
            context->check = (int)value;
    } else if (setting == CROUT_SETTING_GPU_MEMORY) {
        if ((status = require_range(setting, value, 0, INT64_MAX)) == CROUT_OK)
            context->gpu_memory = (size_t)value;
    } else if (setting == CROUT_SETTING_PROFILE) {
        if ((status = require_profile(value)) == CROUT_OK)
            context->settings.profile = (int)value;
    } else {
        status = unknown(setting);
    }
    return status;
}

crout_status crout_get(crout_context *context, crout_setting setting, int64_t *value)
{
    if (!value)
        return fail(CROUT_BAD_ARGUMENT, "value is NULL");
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;
    const bool *on = switch_for(context, setting);
    if (on)
        *value = *on;
    else if (setting == CROUT_SETTING_DEVICE)
        *value = context->device;
    else if (setting == CROUT_SETTING_CHECK)
        *value = context->check;
    else if (setting == CROUT_SETTING_GPU_MEMORY)
        *value = (int64_t)context->gpu_memory;
    else if (setting == CROUT_SETTING_PROFILE)
        *value = context->settings.profile;
    else
        return unknown(setting);
    return CROUT_OK;
}

crout_status crout_set_stream(crout_context *context, void *stream)
{
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;
    context->newest_stream = stream;
    int owner = cuda_device_of_stream(stream);
    if (owner != CROUT_AUTO)
        return cuda_set_stream(context_gpu(context, owner), stream);
    context->shared_stream = stream;
    crout_status status = CROUT_OK;
    for (int device = 0; device < context->gpu_end; device++) {
        crout_status own = cuda_set_stream(&context->gpus[device], stream);
        status = own == CROUT_OK ? status : own;
    }
    return status;
}

crout_status crout_set_progress(crout_context *context, crout_progress callback, void *user_data)
{
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;
    context->listener = (progress){.callback = callback, .user_data = user_data};
    return CROUT_OK;
}

crout_status crout_set_allocator(crout_context *context, const crout_allocator *allocator)
{
    static const crout_allocator none;
    if (allocator && (!allocator->allocate || !allocator->release))
        return fail(CROUT_BAD_ARGUMENT, "the allocator needs both an allocate and a release function");
    if (allocator && memcmp(allocator->reserved, none.reserved, sizeof none.reserved) != 0)
        return fail(CROUT_BAD_ARGUMENT, "the allocator's reserved words must be zero");
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;
    context->allocator = allocator ? *allocator : none;
    return CROUT_OK;
}

progress context_progress(crout_context *context)
{
    context = context_or_default(context);
    return context ? context->listener : (progress){0};
}

void context_shrink_blocks(crout_context *context, int64_t block)
{
    if ((context = context_or_default(context)))
        context->settings.shrunk_block = block;
}
