// The emulated device's properties, and errors.
#include "state.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace emulator {
namespace {

thread_local cudaError_t last_error;

int from_environment(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text && *text ? int(strtol(text, nullptr, 10)) : otherwise;
}

Device describe_device()
{
    Device made;
    made.count = std::min(from_environment("CROUT_EMULATOR_DEVICES", 1), MAX_DEVICES);
    made.capability = from_environment("CROUT_EMULATOR_CAPABILITY", 90);
    made.multiprocessors = from_environment("CROUT_EMULATOR_MULTIPROCESSORS", 8);
    made.granted_multiprocessors = from_environment("CROUT_EMULATOR_GRANTED_MULTIPROCESSORS", made.multiprocessors);
    made.is_for_data_centres = made.capability == 80 || made.capability == 90 || made.capability == 100;
    const int most_in_cluster = made.capability < 90 ? 1 : made.is_for_data_centres ? 16 : 8;
    made.largest_cluster = std::min(made.granted_multiprocessors, most_in_cluster);
    made.shared_bytes = (made.capability < 80        ? 64
                         : !made.is_for_data_centres ? 99
                         : made.capability == 80     ? 163
                                                     : 227)
                        << 10;
    made.memory_bytes = size_t(from_environment("CROUT_EMULATOR_MEGABYTES", 2048)) << 20;
    made.driver_version = from_environment("CROUT_EMULATOR_DRIVER", CUDART_VERSION);
    made.reversed = from_environment("CROUT_EMULATOR_REVERSED", 0);
    made.reads_any_memory = from_environment("CROUT_EMULATOR_READS_ANY_MEMORY", 0);
    made.old_devices = from_environment("CROUT_EMULATOR_OLD_DEVICES", 0);
    return made;
}

int attribute_of(const cudaDeviceProp &properties, cudaDeviceAttr attribute)
{
    switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return properties.maxThreadsPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlock: return int(properties.sharedMemPerBlock);
    case cudaDevAttrWarpSize: return properties.warpSize;
    case cudaDevAttrMaxPitch: return int(properties.memPitch);
    case cudaDevAttrMultiProcessorCount: return properties.multiProcessorCount;
    case cudaDevAttrL2CacheSize: return properties.l2CacheSize;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return properties.maxThreadsPerMultiProcessor;
    case cudaDevAttrComputeCapabilityMajor: return properties.major;
    case cudaDevAttrComputeCapabilityMinor: return properties.minor;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return int(properties.sharedMemPerMultiprocessor);
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return int(properties.sharedMemPerBlockOptin);
    case cudaDevAttrClusterLaunch: return properties.clusterLaunch;
    case cudaDevAttrComputeMode: return cudaComputeModeDefault;
    case cudaDevAttrPageableMemoryAccess: return device().reads_any_memory;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return device().is_for_data_centres ? 2 : 32;
    case cudaDevAttrClockRate: return 1980000;
    case cudaDevAttrMemoryClockRate: return 2619000;
    }
    fail("no device attribute %d", attribute);
}

} // namespace

const Device &device()
{
    static const Device described = describe_device();
    return described;
}

cudaError_t noted(cudaError_t error)
{
    if (error != cudaSuccess)
        last_error = error;
    return error;
}

cudaError_t check_device(int number)
{
    return noted(is_forked_child()                                        ? cudaErrorInitializationError
                 : device().driver_version / 1000 < CUDART_VERSION / 1000 ? cudaErrorInsufficientDriver
                 : device().count == 0                                    ? cudaErrorNoDevice
                 : number < 0 || number >= device().count                 ? cudaErrorInvalidDevice
                                                                          : cudaSuccess);
}

bool is_old(int number)
{
    return device().old_devices >> number & 1;
}

int capability()
{
    return device().capability;
}

void require_capability(int least, const char *feature)
{
    if (device().capability < least)
        fail("%s needs compute capability %d.%d", feature, least / 10, least % 10);
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaGetLastError()
{
    return std::exchange(last_error, cudaSuccess);
}

cudaError_t cudaPeekAtLastError()
{
    return last_error;
}

const char *cudaGetErrorString(cudaError_t error)
{
    switch (error) {
    case cudaSuccess: return "no error";
    case cudaErrorInvalidValue: return "invalid argument";
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorInvalidConfiguration: return "invalid grid or block size";
    case cudaErrorInvalidPitchValue: return "invalid pitch";
    case cudaErrorNoDevice: return "no device";
    case cudaErrorInvalidDevice: return "invalid device number";
    case cudaErrorInvalidResourceHandle: return "invalid handle";
    case cudaErrorInvalidClusterSize: return "invalid cluster size";
    case cudaErrorInitializationError: return "initialization error";
    case cudaErrorNoKernelImageForDevice: return "no kernel image for the device";
    case cudaErrorStreamCaptureUnsupported: return "not permitted while a stream is capturing";
    case cudaErrorStreamCaptureInvalidated: return "the capture was invalidated";
    case cudaErrorStreamCaptureMerge: return "two captures would be merged";
    case cudaErrorStreamCaptureUnjoined: return "the capture has unjoined work";
    case cudaErrorStreamCaptureIsolation: return "a dependency would cross the capture's boundary";
    default: return "unknown error";
    }
}

const char *cudaGetErrorName(cudaError_t error)
{
    return cudaGetErrorString(error);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = device().count;
    return check_device(0);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int number)
{
    *properties = {};
    snprintf(properties->name, sizeof properties->name, "Emulated GPU");
    properties->totalGlobalMem = device().memory_bytes;
    properties->sharedMemPerBlock = 48 << 10;
    properties->sharedMemPerBlockOptin = device().shared_bytes;
    properties->sharedMemPerMultiprocessor = device().shared_bytes + (device().capability >= 80 ? 1024 : 0);
    properties->memPitch = INT32_MAX;
    properties->major = is_old(number) ? 6 : device().capability / 10;
    properties->minor = is_old(number) ? 1 : device().capability % 10;
    properties->multiProcessorCount = device().multiprocessors;
    properties->warpSize = WARP;
    properties->maxThreadsPerBlock = MAX_THREADS;
    properties->maxThreadsPerMultiProcessor = device().is_for_data_centres ? 2048
                                              : device().capability >= 80  ? 1536
                                                                           : 1024;
    properties->memoryBusWidth = 5120;
    properties->cooperativeLaunch = 1;
    properties->regsPerBlock = properties->regsPerMultiprocessor = 65536;
    properties->l2CacheSize = 4 << 20;
    properties->clusterLaunch = device().capability >= 90;
    properties->asyncEngineCount = 2;
    return check_device(number);
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int number)
{
    cudaDeviceProp properties;
    const cudaError_t error = cudaGetDeviceProperties(&properties, number);
    *value = attribute_of(properties, attribute);
    return error;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = device().driver_version;
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    *version = CUDART_VERSION;
    return cudaSuccess;
}
