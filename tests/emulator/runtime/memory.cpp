// Device, managed and pinned memory: poisoned when new, fenced by guard pages, and known to the copies that touch it.
#include "state.h"

#include <algorithm>
#include <map>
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
    unsigned long long id;
};

auto &allocations = *new std::map<const void *, Allocation>();
size_t bytes_held_on[MAX_DEVICES];

size_t rounded(size_t bytes, size_t step)
{
    return (bytes + step - 1) / step * step;
}

Allocation holding(const void *pointer)
{
    const std::lock_guard lock(runtime_lock);
    auto after = allocations.upper_bound(pointer);
    if (after != allocations.begin())
        if (const Allocation &found = (--after)->second; pointer < found.start + found.bytes)
            return found;
    return {nullptr, 0, cudaMemoryTypeUnregistered, -2, false, 0};
}

cudaError_t allocate(void **memory, size_t bytes, cudaMemoryType type)
{
    *memory = nullptr;
    int number;
    if (const cudaError_t error = use_context(&number); error != cudaSuccess || bytes == 0)
        return error;
    if (const cudaError_t error = check_unsafe_call(); error != cudaSuccess)
        return error;
    const std::lock_guard lock(runtime_lock);
    const bool on_device = type == cudaMemoryTypeDevice;
    const bool fits = bytes <= device().memory_bytes - (on_device ? bytes_held_on[number] : 0);
    char *start = fits ? map_guarded(rounded(bytes, ALIGNMENT)) : nullptr;
    if (!start)
        return noted(cudaErrorMemoryAllocation);
    poison(start, rounded(bytes, ALIGNMENT));
    allocations[start] = {start, bytes, type, number, false, next_id()};
    bytes_held_on[number] += on_device ? bytes : 0;
    *memory = start;
    return cudaSuccess;
}

void discard(const Allocation &found)
{
    const std::lock_guard lock(runtime_lock);
    allocations.erase(found.start);
    bytes_held_on[found.device] -= found.type == cudaMemoryTypeDevice ? found.bytes : 0;
    if (found.registered)
        return;
    if (!is_poison(found.start + found.bytes, found.start + rounded(found.bytes, ALIGNMENT)))
        fail("something wrote past the end of an allocation of %zu bytes", found.bytes);
    unmap_guarded(found.start, rounded(found.bytes, ALIGNMENT));
}

cudaError_t release(void *memory, bool on_host, bool registered)
{
    if (is_forked_child())
        fail("a forked child freed memory that belongs to its parent's driver");
    if (const cudaError_t error = check_unsafe_call(); error != cudaSuccess)
        return error;
    if (const cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess || !memory)
        return error;
    const Allocation found = holding(memory);
    if (found.start != memory || (found.type == cudaMemoryTypeHost) != on_host || found.registered != registered)
        return noted(cudaErrorInvalidValue);
    discard(found);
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

void free_memory_of(int device)
{
    for (const auto &[start, allocation] : std::map(allocations))
        if (allocation.device == device)
            discard(allocation);
}

CUresult get_pointer_attributes(unsigned count, CUpointer_attribute *names, void **values, CUdeviceptr pointer)
{
    const Allocation found = holding(reinterpret_cast<const void *>(pointer));
    const unsigned type = !found.start                       ? 0
                          : found.type == cudaMemoryTypeHost ? CU_MEMORYTYPE_HOST
                                                             : CU_MEMORYTYPE_DEVICE;
    for (unsigned i = 0; i < count; i++)
        switch (names[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *static_cast<unsigned *>(values[i]) = type; break;
        case CU_POINTER_ATTRIBUTE_BUFFER_ID: *static_cast<unsigned long long *>(values[i]) = found.id; break;
        case CU_POINTER_ATTRIBUTE_IS_MANAGED:
            *static_cast<bool *>(values[i]) = found.type == cudaMemoryTypeManaged;
            break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *static_cast<int *>(values[i]) = found.device; break;
        }
    return CUDA_SUCCESS;
}

bool is_poison(const char *from, const char *to)
{
    return from == to || (*from == char(0xff) && memcmp(from, from + 1, to - from - 1) == 0);
}

} // namespace emulator

using namespace emulator;

// clang-format off
cudaError_t cudaMalloc(void **memory, size_t bytes) { return allocate(memory, bytes, cudaMemoryTypeDevice); }
cudaError_t cudaMallocManaged(void **memory, size_t bytes, unsigned) { return allocate(memory, bytes, cudaMemoryTypeManaged); }
cudaError_t cudaMallocHost(void **memory, size_t bytes) { return allocate(memory, bytes, cudaMemoryTypeHost); }
cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned) { return cudaMallocHost(memory, bytes); }
cudaError_t cudaFree(void *memory) { return release(memory, false, false); }
cudaError_t cudaFreeHost(void *memory) { return release(memory, true, false); }
cudaError_t cudaHostUnregister(void *memory) { return release(memory, true, true); }
// clang-format on

cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned)
{
    int number = 0;
    if (const cudaError_t error = use_context(&number); error != cudaSuccess)
        return error;
    if (holding(memory).start)
        return noted(cudaErrorHostMemoryAlreadyRegistered);
    const std::lock_guard lock(runtime_lock);
    allocations[memory] = {static_cast<char *>(memory), bytes, cudaMemoryTypeHost, number, true, next_id()};
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    const std::lock_guard lock(runtime_lock);
    int number = 0;
    if (const cudaError_t error = use_context(&number); error != cudaSuccess)
        return error;
    *total_bytes = device().memory_bytes;
    *free_bytes = *total_bytes - bytes_held_on[number];
    return cudaSuccess;
}

// A copy with pageable memory is over when it returns.
cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream)
{
    if (width == 0 || height == 0)
        return cudaSuccess;
    if (width > std::min(to_pitch, from_pitch))
        return noted(cudaErrorInvalidPitchValue);
    const bool within = kind == cudaMemcpyDeviceToDevice;
    if (!is_reachable(to, to_pitch, width, height, within || kind == cudaMemcpyHostToDevice) ||
        !is_reachable(from, from_pitch, width, height, within || kind == cudaMemcpyDeviceToHost))
        return noted(cudaErrorInvalidValue);
    const cudaError_t error = enqueue(stream, [=] {
        for (size_t line = 0; line < height; line++)
            memmove(static_cast<char *>(to) + line * to_pitch, static_cast<const char *>(from) + line * from_pitch,
                    width);
        return true;
    });
    return error != cudaSuccess || (holding(to).start && holding(from).start) ? error : cudaStreamSynchronize(stream);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream)
{
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind)
{
    const cudaError_t error = cudaMemcpyAsync(to, from, bytes, kind, nullptr);
    return error != cudaSuccess ? error : cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream)
{
    if (bytes > 0 && !is_reachable(to, bytes, bytes, 1, true))
        return noted(cudaErrorInvalidValue);
    return enqueue(stream, [=] {
        memset(to, value, bytes);
        return true;
    });
}

cudaError_t cudaMemset(void *to, int value, size_t bytes)
{
    return cudaMemsetAsync(to, value, bytes, nullptr);
}
