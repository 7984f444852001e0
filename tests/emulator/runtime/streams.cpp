// Streams and events. Work runs as soon as it can, so usually before the call returns. A host function runs on a thread
// of its own and holds up its stream. Streams that were held up then take turns, one step each.
#include "state.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace emulator {
namespace {

struct Record {
    bool has_passed;
    std::chrono::steady_clock::time_point time;
};

// These are never destroyed, because contexts may use them while the process exits.
auto &busy = *new std::vector<std::shared_ptr<Pending>>();
auto &destroyed_streams = *new std::vector<cudaStream_t>();
auto *const legacy_streams = new CUstream_st[MAX_DEVICES]();

void run_what_can_run()
{
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (const auto &pending : busy)
            if (!pending->empty() && pending->front()()) {
                pending->pop_front();
                has_moved = true;
            }
    }
    busy.erase(std::remove_if(busy.begin(), busy.end(), [](const auto &pending) { return pending->empty(); }),
               busy.end());
}

template <class Condition> bool has_come(Condition holds)
{
    const std::lock_guard lock(runtime_lock);
    run_what_can_run();
    return holds();
}

template <class Condition> cudaError_t wait_for(Condition holds)
{
    while (!has_come(holds))
        std::this_thread::yield();
    return cudaSuccess;
}

cudaError_t append(CUstream_st &stream, Work work)
{
    if (stream.capture)
        return add_node(stream, std::move(work));
    if (stream.pending->empty())
        busy.push_back(stream.pending);
    stream.pending->push_back(std::move(work));
    run_what_can_run();
    return cudaSuccess;
}

bool is_built_in(cudaStream_t stream)
{
    return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

void require_alive(int device, unsigned long long context_id, const char *what)
{
    if (context_id == 0 || context_id != context_of(device).id)
        fail("%s was used after it had been destroyed, or its device reset", what);
}

CUstream_st &built_in_stream(cudaStream_t handle)
{
    thread_local CUstream_st *const per_thread_streams = new CUstream_st[MAX_DEVICES]();
    int device = 0;
    use_context(&device);
    CUstream_st &stream = (handle == cudaStreamPerThread ? per_thread_streams : legacy_streams)[device];
    if (!stream.pending)
        stream = {device, next_id(), 0, std::make_shared<Pending>(), nullptr, {}};
    return stream;
}

// Gives the stream's pending work, unless it is in a capture.
cudaError_t look_at(cudaStream_t handle, std::shared_ptr<Pending> *pending)
{
    const std::lock_guard lock(runtime_lock);
    *pending = resolve(handle).pending;
    return forbid_capture(resolve(handle));
}

} // namespace

CUstream_st &resolve(cudaStream_t handle)
{
    if (is_built_in(handle))
        return built_in_stream(handle);
    require_alive(handle->device, handle->context_id, "a stream");
    return *handle;
}

cudaError_t enqueue(cudaStream_t handle, Work work)
{
    const std::lock_guard lock(runtime_lock);
    int device = 0;
    if (const cudaError_t error = use_context(&device); error != cudaSuccess)
        return error;
    CUstream_st &stream = resolve(handle);
    return stream.device == device ? append(stream, std::move(work)) : noted(cudaErrorInvalidResourceHandle);
}

} // namespace emulator

using namespace emulator;

struct CUevent_st {
    int device;
    unsigned long long context_id;
    bool is_timed;
    std::shared_ptr<Record> record; // the last one, if that was outside a capture
    unsigned long long capture_id;  // or else that of its capture, and the nodes that it stands for
    Nodes nodes;
};

// ---- Streams ----

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    *least = 0;
    *greatest = -5;
    return cudaSuccess;
}

// As in CUDA, a new stream gets the handle of the last one that was destroyed, whose work may still be pending.
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned, int)
{
    const std::lock_guard lock(runtime_lock);
    int device = 0;
    if (const cudaError_t error = use_context(&device); error != cudaSuccess)
        return error;
    if (destroyed_streams.empty())
        destroyed_streams.push_back(new CUstream_st());
    *stream = destroyed_streams.back();
    destroyed_streams.pop_back();
    **stream = {device, next_id(), context_of(device).id, std::make_shared<Pending>(), nullptr, {}};
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    const std::lock_guard lock(runtime_lock);
    if (is_built_in(stream))
        return noted(cudaErrorInvalidResourceHandle);
    resolve(stream).context_id = 0;
    destroyed_streams.push_back(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id)
{
    const std::lock_guard lock(runtime_lock);
    *id = resolve(stream).id;
    return forbid_capture(resolve(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    std::shared_ptr<Pending> pending;
    const cudaError_t error = look_at(stream, &pending);
    return error != cudaSuccess || has_come([&] { return pending->empty(); }) ? error : cudaErrorNotReady;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    std::shared_ptr<Pending> pending;
    const cudaError_t error = look_at(stream, &pending);
    return error != cudaSuccess ? error : wait_for([&] { return pending->empty(); });
}

cudaError_t cudaDeviceSynchronize()
{
    int device = 0;
    const cudaError_t error = use_context(&device);
    return error != cudaSuccess ? error : wait_for([] { return busy.empty(); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    const std::lock_guard lock(runtime_lock);
    const auto has_returned = std::make_shared<std::atomic<bool>>(false);
    return append(resolve(stream), [=, has_started = false]() mutable {
        if (!std::exchange(has_started, true))
            std::thread([=] {
                function(data);
                *has_returned = true;
            }).detach();
        return has_returned->load();
    });
}

// ---- Events ----

static cudaError_t check_event(cudaEvent_t event, int device)
{
    if (event)
        require_alive(event->device, event->context_id, "an event");
    return noted(event && event->device == device ? cudaSuccess : cudaErrorInvalidResourceHandle);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    const std::lock_guard lock(runtime_lock);
    int device = 0;
    const cudaError_t error = use_context(&device);
    if (error == cudaSuccess)
        *event = new CUevent_st{device, context_of(device).id, !(flags & cudaEventDisableTiming), nullptr, 0, {}};
    return error;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    const std::lock_guard lock(runtime_lock);
    const cudaError_t error = check_event(event, event ? event->device : 0);
    delete event;
    return error;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle)
{
    const std::lock_guard lock(runtime_lock);
    CUstream_st &stream = resolve(handle);
    if (const cudaError_t error = check_event(event, stream.device); error != cudaSuccess)
        return error;
    event->record = stream.capture ? nullptr : std::make_shared<Record>();
    event->capture_id = stream.capture ? stream.capture->capture_id : 0;
    event->nodes = stream.last_nodes;
    if (stream.capture)
        return noted(stream.capture->is_invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess);
    return append(stream, [record = event->record] {
        *record = {true, std::chrono::steady_clock::now()};
        return true;
    });
}

static cudaError_t join_capture(CUstream_st &stream, const CUevent_st &event)
{
    cudaGraph_t capture = running_capture(event.capture_id);
    if (!capture)
        return noted(cudaErrorInvalidValue);
    if (stream.capture && stream.capture != capture) {
        capture->is_invalidated = stream.capture->is_invalidated = true;
        return noted(cudaErrorStreamCaptureMerge);
    }
    if (!std::exchange(stream.capture, capture))
        capture->streams.push_back(&stream);
    stream.last_nodes.insert(event.nodes.begin(), event.nodes.end());
    return noted(capture->is_invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned)
{
    const std::lock_guard lock(runtime_lock);
    CUstream_st &stream = resolve(handle);
    if (const cudaError_t error = check_event(event, stream.device); error != cudaSuccess)
        return error;
    if (event->capture_id)
        return join_capture(stream, *event);
    if (!event->record)
        return cudaSuccess;
    if (forbid_capture(stream) != cudaSuccess)
        return noted(cudaErrorStreamCaptureIsolation);
    return append(stream, [record = event->record] { return record->has_passed; });
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    const std::lock_guard lock(runtime_lock);
    if (const cudaError_t error = check_event(event, event ? event->device : 0); error != cudaSuccess)
        return error;
    return has_come([=] { return !event->record || event->record->has_passed; }) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    cudaError_t error = cudaErrorNotReady;
    wait_for([&] { return (error = cudaEventQuery(event)) != cudaErrorNotReady; });
    return error;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    const std::lock_guard lock(runtime_lock);
    if (!start || !end || !start->is_timed || !end->is_timed || !start->record || !end->record)
        return noted(cudaErrorInvalidResourceHandle);
    if (!start->record->has_passed || !end->record->has_passed)
        return cudaErrorNotReady;
    *milliseconds = std::chrono::duration<float, std::milli>(end->record->time - start->record->time).count();
    return cudaSuccess;
}
