// Device and pinned memory: poisoned when new, fenced by guard pages, and known to the copies that touch it.
#include "machine.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <sys/mman.h>

namespace emulator {
namespace {

constexpr size_t PAGE = 4096, ALIGNMENT = 256;

struct Allocation {
    char *start;
    size_t bytes;
    cudaMemoryType type;
    int device;
    bool registered; // the caller's own memory
};

std::mutex guard;
auto &allocations = *new std::map<const void *, Allocation>();
size_t device_bytes_held;

size_t rounded(size_t bytes, size_t step)
{
    return (bytes + step - 1) / step * step;
}

Allocation holding(const void *pointer)
{
    const std::lock_guard lock(guard);
    auto after = allocations.upper_bound(pointer);
    if (after != allocations.begin())
        if (const Allocation &found = (--after)->second; pointer < found.start + found.bytes)
            return found;
    return {nullptr, 0, cudaMemoryTypeUnregistered, -2, false};
}

cudaError_t allocate(void **memory, size_t bytes, cudaMemoryType type)
{
    *memory = nullptr;
    int number;
    if (const cudaError_t error = cudaGetDevice(&number); error != cudaSuccess || bytes == 0)
        return error;
    const std::lock_guard lock(guard);
    const bool on_device = type == cudaMemoryTypeDevice;
    const bool fits = bytes <= device().memory_bytes - (on_device ? device_bytes_held : 0);
    char *start = fits ? map_guarded(rounded(bytes, ALIGNMENT)) : nullptr;
    if (!start)
        return noted(cudaErrorMemoryAllocation);
    poison(start, rounded(bytes, ALIGNMENT));
    allocations[start] = {start, bytes, type, number, false};
    device_bytes_held += on_device ? bytes : 0;
    *memory = start;
    return cudaSuccess;
}

cudaError_t release(void *memory, cudaMemoryType type, bool registered)
{
    if (!memory)
        return cudaSuccess;
    const Allocation found = holding(memory);
    if (found.start != memory || found.type != type || found.registered != registered)
        return noted(cudaErrorInvalidValue);
    const std::lock_guard lock(guard);
    allocations.erase(memory);
    device_bytes_held -= type == cudaMemoryTypeDevice ? found.bytes : 0;
    if (registered)
        return cudaSuccess;
    if (!is_poison(found.start + found.bytes, found.start + rounded(found.bytes, ALIGNMENT)))
        fail("something wrote past the end of an allocation of %zu bytes", found.bytes);
    unmap_guarded(found.start, rounded(found.bytes, ALIGNMENT));
    return cudaSuccess;
}

bool is_reachable(const void *pointer, size_t pitch, size_t width, size_t height, bool must_be_known)
{
    const Allocation found = holding(pointer);
    if (!found.start)
        return !must_be_known;
    return static_cast<const char *>(pointer) + (height - 1) * pitch + width <= found.start + found.bytes;
}

} // namespace

char *map_guarded(size_t bytes)
{
    const size_t usable = rounded(bytes, PAGE);
    void *mapping = mmap(nullptr, usable + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return nullptr;
    char *start = static_cast<char *>(mapping) + PAGE;
    return mprotect(start, usable, PROT_READ | PROT_WRITE) == 0 ? start + usable - bytes : nullptr;
}

void unmap_guarded(char *memory, size_t bytes)
{
    const size_t usable = rounded(bytes, PAGE);
    munmap(memory + bytes - usable - PAGE, usable + 2 * PAGE);
}

bool is_poison(const char *from, const char *to)
{
    return from == to || (*from == char(0xff) && memcmp(from, from + 1, to - from - 1) == 0);
}

} // namespace emulator

using namespace emulator;

// clang-format off
cudaError_t cudaMalloc(void **memory, size_t bytes) { return allocate(memory, bytes, cudaMemoryTypeDevice); }
cudaError_t cudaMallocAsync(void **memory, size_t bytes, cudaStream_t) { return cudaMalloc(memory, bytes); }
cudaError_t cudaMallocHost(void **memory, size_t bytes) { return allocate(memory, bytes, cudaMemoryTypeHost); }
cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned) { return cudaMallocHost(memory, bytes); }
cudaError_t cudaFree(void *memory) { return release(memory, cudaMemoryTypeDevice, false); }
cudaError_t cudaFreeAsync(void *memory, cudaStream_t) { return cudaFree(memory); }
cudaError_t cudaFreeHost(void *memory) { return release(memory, cudaMemoryTypeHost, false); }
cudaError_t cudaHostUnregister(void *memory) { return release(memory, cudaMemoryTypeHost, true); }
// clang-format on

cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned)
{
    if (holding(memory).start)
        return noted(cudaErrorHostMemoryAlreadyRegistered);
    const std::lock_guard lock(guard);
    allocations[memory] = {static_cast<char *>(memory), bytes, cudaMemoryTypeHost, 0, true};
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned)
{
    *on_device = on_host;
    return noted(holding(on_host).type == cudaMemoryTypeHost ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer)
{
    const Allocation found = holding(pointer);
    void *same = const_cast<void *>(pointer);
    *attributes = {found.type, found.device, found.start ? same : nullptr,
                   found.type != cudaMemoryTypeDevice ? same : nullptr};
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    const std::lock_guard lock(guard);
    *total_bytes = device().memory_bytes;
    *free_bytes = *total_bytes - device_bytes_held;
    return cudaSuccess;
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind)
{
    if (width == 0 || height == 0)
        return cudaSuccess;
    if (width > std::min(to_pitch, from_pitch))
        return noted(cudaErrorInvalidPitchValue);
    const bool within = kind == cudaMemcpyDeviceToDevice;
    if (!is_reachable(to, to_pitch, width, height, within || kind == cudaMemcpyHostToDevice) ||
        !is_reachable(from, from_pitch, width, height, within || kind == cudaMemcpyDeviceToHost))
        return noted(cudaErrorInvalidValue);
    for (size_t line = 0; line < height; line++)
        memmove(static_cast<char *>(to) + line * to_pitch, static_cast<const char *>(from) + line * from_pitch, width);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t)
{
    return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind)
{
    return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t)
{
    return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, cudaStream_t)
{
    if (width == 0 || height == 0)
        return cudaSuccess;
    if (width > pitch || !is_reachable(to, pitch, width, height, true))
        return noted(cudaErrorInvalidValue);
    for (size_t line = 0; line < height; line++)
        memset(static_cast<char *>(to) + line * pitch, value, width);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream)
{
    return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset(void *to, int value, size_t bytes)
{
    return cudaMemsetAsync(to, value, bytes, nullptr);
}
