// Kernel launches, with the limits that the device sets on them.
#include "state.h"

#include <algorithm>
#include <map>

namespace emulator {
namespace {

constexpr int DEFAULT_SHARED_BYTES = 48 << 10, PORTABLE_CLUSTER = 8;
constexpr size_t SHARED_ALIGNMENT = 1024, SHARED_MAPPING = 256 << 10;

struct Limits {
    int shared_bytes = DEFAULT_SHARED_BYTES;
    bool large_clusters = false;
};

// Each context has its own, so a reset brings back the defaults.
Limits &limits_of(const void *kernel)
{
    static auto &limits = *new std::map<std::pair<unsigned long long, const void *>, Limits>();
    int number = 0;
    use_context(&number);
    return limits[{context_of(number).id, kernel}];
}

cudaError_t check_kernel_image()
{
    int number = 0;
    const cudaError_t error = use_context(&number);
    return error == cudaSuccess && is_old(number) ? noted(cudaErrorNoKernelImageForDevice) : error;
}

int largest_cluster(const void *kernel)
{
    return std::min(device().largest_cluster, limits_of(kernel).large_clusters ? MAX_BLOCKS : PORTABLE_CLUSTER);
}

const cudaLaunchAttribute *find_attribute(const cudaLaunchConfig_t &config, cudaLaunchAttributeID id)
{
    for (unsigned i = 0; i < config.numAttrs; i++)
        if (config.attrs[i].id == id)
            return &config.attrs[i];
    return nullptr;
}

int cluster_size_of(const cudaLaunchConfig_t &config)
{
    const cudaLaunchAttribute *given = find_attribute(config, cudaLaunchAttributeClusterDimension);
    return given ? int(given->val.clusterDim.x) : 1;
}

uint64_t volume(dim3 extent)
{
    return uint64_t(extent.x) * extent.y * extent.z;
}

cudaError_t check_launch(const cudaLaunchConfig_t &config, const void *kernel)
{
    const dim3 grid = config.gridDim;
    if (volume(grid) == 0 || grid.y > 65535 || grid.z > 65535 || volume(config.blockDim) - 1 >= MAX_THREADS)
        return cudaErrorInvalidConfiguration;
    if (config.dynamicSmemBytes > size_t(limits_of(kernel).shared_bytes))
        return cudaErrorInvalidValue;
    if (find_attribute(config, cudaLaunchAttributeProgrammaticStreamSerialization) && device().capability < 90)
        return cudaErrorNotSupported;
    if (find_attribute(config, cudaLaunchAttributeCooperative))
        return volume(grid) > uint64_t(std::min(device().granted_multiprocessors, MAX_BLOCKS))
                   ? cudaErrorCooperativeLaunchTooLarge
                   : cudaSuccess;
    const int size = cluster_size_of(config);
    return size < 1 || size > largest_cluster(kernel) || grid.x % size != 0 ? cudaErrorInvalidClusterSize : cudaSuccess;
}

// Dynamic shared memory lies against a guard page, as near as its alignment allows, with poison on both sides.
void prepare_block(int rank, uint64_t number)
{
    Block &block = cluster.blocks[rank];
    block.rank = rank;
    block.index = {unsigned(number % gridDim.x), unsigned(number / gridDim.x % gridDim.y),
                   unsigned(number / gridDim.x / gridDim.y)};
    if (!block.shared_end)
        block.shared_end = map_guarded(SHARED_MAPPING) + SHARED_MAPPING;
    const size_t padded = (cluster.shared_bytes + SHARED_ALIGNMENT - 1) & -SHARED_ALIGNMENT;
    block.shared = block.shared_end - padded;
    poison(block.shared - SHARED_ALIGNMENT, padded + SHARED_ALIGNMENT);
    std::fill_n(block.barriers, NAMED_BARRIERS, Meeting{});
}

void check_shared_bounds(const Block &block)
{
    if (!is_poison(block.shared - SHARED_ALIGNMENT, block.shared) ||
        !is_poison(block.shared + cluster.shared_bytes, block.shared_end))
        fail("block %u wrote outside its %zu bytes of dynamic shared memory", block.index.x, cluster.shared_bytes);
}

struct alignas(ARGUMENT_ALIGNMENT) ArgumentBlock {
    char bytes[ARGUMENT_ALIGNMENT];
};

struct Launch {
    dim3 grid, block;
    int cluster_size;
    size_t shared_bytes;
    bool is_dependent;
    void (*body)(void *);
    std::vector<ArgumentBlock> arguments;
};

void run(Launch &launch)
{
    gridDim = launch.grid;
    blockDim = launch.block;
    cluster.size = launch.cluster_size;
    cluster.shared_bytes = launch.shared_bytes;
    cluster.launched_early = launch.is_dependent;
    cluster.body = launch.body;
    cluster.arguments = launch.arguments.data();

    const uint64_t clusters = volume(gridDim) / cluster.size;
    for (uint64_t i = 0; i < clusters; i++) {
        for (int rank = 0; rank < cluster.size; rank++)
            prepare_block(rank, (device().reversed ? clusters - 1 - i : i) * cluster.size + rank);
        run_cluster();
        std::for_each_n(cluster.blocks, cluster.size, check_shared_bounds);
        cluster.deferred.clear();
    }
}

} // namespace

cudaError_t launch(const cudaLaunchConfig_t &config, const void *kernel, void (*body)(void *), const void *arguments,
                   size_t argument_bytes)
{
    const std::lock_guard lock(runtime_lock);
    if (const cudaError_t error = check_launch(config, kernel); error != cudaSuccess)
        return noted(error);
    Launch made{
        config.gridDim, config.blockDim,
        // A cooperative grid runs all at once, as a cluster does.
        find_attribute(config, cudaLaunchAttributeCooperative) ? int(config.gridDim.x) : cluster_size_of(config),
        config.dynamicSmemBytes, find_attribute(config, cudaLaunchAttributeProgrammaticStreamSerialization) != nullptr,
        body, std::vector<ArgumentBlock>(argument_bytes / ARGUMENT_ALIGNMENT + 1)};
    memcpy(made.arguments.data(), arguments, argument_bytes);
    return enqueue(config.stream, [made]() mutable {
        run(made);
        return true;
    });
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel)
{
    const std::lock_guard lock(runtime_lock);
    *attributes = {0, 0, MAX_THREADS, 32, device().capability, device().capability, limits_of(kernel).shared_bytes};
    return check_kernel_image();
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value)
{
    const std::lock_guard lock(runtime_lock);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        if (value < 0 || value > device().shared_bytes)
            return noted(cudaErrorInvalidValue);
        limits_of(kernel).shared_bytes = value;
    }
    if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed)
        limits_of(kernel).large_clusters = value;
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, const void *kernel, const cudaLaunchConfig_t *)
{
    const std::lock_guard lock(runtime_lock);
    *size = largest_cluster(kernel);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, const void *kernel, const cudaLaunchConfig_t *config)
{
    const std::lock_guard lock(runtime_lock);
    const int size = cluster_size_of(*config);
    *clusters = size <= largest_cluster(kernel) ? device().multiprocessors / size : 0;
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *, int threads, size_t shared_bytes)
{
    *blocks = std::min(MAX_THREADS / threads, device().shared_bytes / std::max(int(shared_bytes), 1));
    return cudaSuccess;
}
