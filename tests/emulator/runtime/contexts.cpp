// Each device's context, the thread's current one, and the functions of the driver API.
#include "cuda/runtime/driver_symbol.h"
#include "state.h"

#include <atomic>
#include <pthread.h>
#include <string_view>

namespace emulator {
namespace {

CUctx_st contexts[MAX_DEVICES];
thread_local CUcontext current;
bool forked;

int current_device()
{
    return current ? int(current - contexts) : 0;
}

CUresult get_context(CUcontext *context)
{
    *context = current;
    return CUDA_SUCCESS;
}

CUresult set_context(CUcontext context)
{
    current = context;
    return CUDA_SUCCESS;
}

CUresult get_context_id(CUcontext context, unsigned long long *id)
{
    const std::lock_guard lock(runtime_lock);
    if (!context && !(context = current))
        return CUDA_ERROR_INVALID_CONTEXT;
    *id = context->id;
    return context->is_active ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult get_context_device(CUdevice *device)
{
    *device = current_device();
    return current ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult get_stream_context(CUstream stream, CUcontext *context)
{
    const std::lock_guard lock(runtime_lock);
    *context = &contexts[resolve(stream).device];
    return CUDA_SUCCESS;
}

CUresult get_primary_context_state(CUdevice device, unsigned *flags, int *is_active)
{
    const std::lock_guard lock(runtime_lock);
    *flags = 0;
    *is_active = contexts[device].is_active;
    return CUDA_SUCCESS;
}

} // namespace

std::recursive_mutex runtime_lock;

unsigned long long next_id()
{
    static std::atomic<unsigned long long> last;
    return ++last;
}

bool is_forked_child()
{
    static const int watches = pthread_atfork(nullptr, nullptr, [] { forked = true; });
    return watches == 0 && forked;
}

CUctx_st &context_of(int device)
{
    return contexts[device];
}

cudaError_t use_context(int *device)
{
    return cudaSetDevice(*device = current_device());
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaGetDevice(int *number)
{
    return check_device(*number = current_device());
}

cudaError_t cudaSetDevice(int number)
{
    if (const cudaError_t error = check_device(number); error != cudaSuccess)
        return error;
    const std::lock_guard lock(runtime_lock);
    current = &contexts[number];
    if (!current->is_active)
        *current = {true, next_id()};
    return cudaSuccess;
}

cudaError_t cudaDeviceReset()
{
    if (const cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess)
        return error;
    const std::lock_guard lock(runtime_lock);
    free_memory_of(current_device());
    *current = {};
    return cudaSuccess;
}

void *driver_symbol(const char *name)
{
    const std::pair<std::string_view, void *> functions[] = {
        {"cuCtxGetCurrent", reinterpret_cast<void *>(get_context)},
        {"cuCtxSetCurrent", reinterpret_cast<void *>(set_context)},
        {"cuCtxGetId", reinterpret_cast<void *>(get_context_id)},
        {"cuCtxGetDevice", reinterpret_cast<void *>(get_context_device)},
        {"cuStreamGetCtx", reinterpret_cast<void *>(get_stream_context)},
        {"cuDevicePrimaryCtxGetState", reinterpret_cast<void *>(get_primary_context_state)},
        {"cuPointerGetAttributes", reinterpret_cast<void *>(get_pointer_attributes)}};
    for (const auto &[known, function] : functions)
        if (known == name)
            return function;
    return nullptr;
}
