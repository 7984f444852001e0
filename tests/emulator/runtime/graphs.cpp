// Stream capture, graphs and their user objects. A replay runs the nodes by depth, so parallel branches take turns.
#include "state.h"

#include <algorithm>
#include <utility>

struct CUgraphExec_st {
    CUgraph_st graph;
};

struct CUuserObject_st {
    std::shared_ptr<void> reference;
};

namespace emulator {
namespace {

auto &captures = *new std::vector<cudaGraph_t>();
thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

bool leads_to_origin(const CUgraph_st &graph)
{
    Nodes reached = graph.streams.front()->last_nodes;
    for (size_t node = graph.nodes.size(); node-- > 0;)
        if (reached.count(node))
            reached.insert(graph.nodes[node].dependencies.begin(), graph.nodes[node].dependencies.end());
    return reached.size() == graph.nodes.size();
}

} // namespace

cudaError_t add_node(CUstream_st &stream, Work work)
{
    std::vector<Node> &nodes = stream.capture->nodes;
    if (stream.capture->is_invalidated)
        return noted(cudaErrorStreamCaptureInvalidated);
    size_t depth = 0;
    for (const size_t before : stream.last_nodes)
        depth = std::max(depth, nodes[before].depth + 1);
    nodes.push_back({std::move(work), std::exchange(stream.last_nodes, {nodes.size()}), depth});
    return cudaSuccess;
}

cudaGraph_t running_capture(unsigned long long id)
{
    const auto found =
        std::find_if(captures.begin(), captures.end(), [=](auto each) { return each->capture_id == id; });
    return found == captures.end() ? nullptr : *found;
}

cudaError_t forbid_capture(CUstream_st &stream)
{
    if (!stream.capture)
        return cudaSuccess;
    stream.capture->is_invalidated = true;
    return noted(cudaErrorStreamCaptureUnsupported);
}

cudaError_t check_unsafe_call()
{
    const std::lock_guard lock(runtime_lock);
    for (const cudaGraph_t capture : captures)
        if (thread_mode != cudaStreamCaptureModeRelaxed && capture->mode != cudaStreamCaptureModeRelaxed)
            return forbid_capture(*capture->streams.front());
    return cudaSuccess;
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode)
{
    int device = 0;
    std::swap(thread_mode, *mode);
    return use_context(&device);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode)
{
    const std::lock_guard lock(runtime_lock);
    CUstream_st &stream = resolve(handle);
    if (!handle || handle == cudaStreamLegacy || stream.capture)
        return noted(cudaErrorStreamCaptureUnsupported);
    captures.push_back(stream.capture = new CUgraph_st{next_id(), mode, false, {&stream}, {}, {}});
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph)
{
    const std::lock_guard lock(runtime_lock);
    CUstream_st &origin = resolve(handle);
    *graph = nullptr;
    if (!origin.capture || origin.capture->streams.front() != &origin)
        return noted(cudaErrorInvalidValue);
    std::unique_ptr<CUgraph_st> capture(origin.capture);
    const cudaError_t error = capture->is_invalidated     ? cudaErrorStreamCaptureInvalidated
                              : leads_to_origin(*capture) ? cudaSuccess
                                                          : cudaErrorStreamCaptureUnjoined;
    for (const cudaStream_t stream : std::exchange(capture->streams, {})) {
        stream->capture = nullptr;
        stream->last_nodes.clear();
    }
    captures.erase(std::find(captures.begin(), captures.end(), capture.get()));
    if (error == cudaSuccess)
        *graph = capture.release();
    return noted(error);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status, unsigned long long *id,
                                     cudaGraph_t *graph, void *, void *, size_t *)
{
    const std::lock_guard lock(runtime_lock);
    const cudaGraph_t capture = resolve(stream).capture;
    *status = !capture                  ? cudaStreamCaptureStatusNone
              : capture->is_invalidated ? cudaStreamCaptureStatusInvalidated
                                        : cudaStreamCaptureStatusActive;
    if (*status == cudaStreamCaptureStatusActive && id)
        *id = capture->capture_id;
    if (*status == cudaStreamCaptureStatusActive && graph)
        *graph = capture;
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status)
{
    return cudaStreamGetCaptureInfo(stream, status, nullptr, nullptr, nullptr, nullptr, nullptr);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long)
{
    *executable = new CUgraphExec_st{*graph};
    std::vector<Node> &nodes = (*executable)->graph.nodes;
    std::stable_sort(nodes.begin(), nodes.end(), [](const Node &a, const Node &b) { return a.depth < b.depth; });
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream)
{
    for (const Node &node : executable->graph.nodes)
        if (const cudaError_t error = enqueue(stream, node.work); error != cudaSuccess)
            return error;
    // This step keeps the user objects until the replay is over.
    return enqueue(stream, [kept = executable->graph.user_objects] { return true; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable)
{
    delete executable;
    return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, void *, size_t *count)
{
    *count = graph->nodes.size();
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    delete graph;
    return cudaSuccess;
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy, unsigned, unsigned)
{
    *object = new CUuserObject_st{{data, destroy}};
    return cudaSuccess;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned)
{
    delete object;
    return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned, unsigned)
{
    const std::lock_guard lock(runtime_lock);
    graph->user_objects.push_back(object->reference);
    return cudaSuccess;
}
