/* Each CUDA graph gets a queue of its own, so that no replay shares scratch memory with other work, and no capture
 * holds on to side streams that other work needs.
 *
 * The graph owns its queue through a CUDA user object, which its clones and executable graphs inherit. The object's
 * destructor may make no CUDA call, so it only marks the queue, and a later call on any thread frees it. */
#include "base/error.h"
#include "base/memory.h"
#include "cuda/runtime/queue.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct graph_record {
    cuda_queue *queue;
    unsigned long long capture_id;
    bool is_given;         /* the graph holds the user object */
    atomic_bool has_ended; /* no graph, executable graph or pending launch uses the queue any more */
    struct graph_record *next;
} graph_record;

static pthread_mutex_t records_lock = PTHREAD_MUTEX_INITIALIZER;
static graph_record *records;
static atomic_int ended_count;

static void CUDART_CB mark_ended(void *record)
{
    atomic_store(&((graph_record *)record)->has_ended, true);
    atomic_fetch_add(&ended_count, 1);
}

static graph_record *unlist_ended(void)
{
    graph_record *ended = NULL;
    (void)pthread_mutex_lock(&records_lock);
    for (graph_record **place = &records, *record; (record = *place);) {
        if (atomic_load(&record->has_ended)) {
            *place = record->next;
            record->next = ended;
            ended = record;
            atomic_fetch_sub(&ended_count, 1);
        } else {
            place = &record->next;
        }
    }
    (void)pthread_mutex_unlock(&records_lock);
    return ended;
}

void cuda_free_ended_graphs(void)
{
    /* A forked child has no driver, and may have inherited the lock while it was held. */
    if (atomic_load(&ended_count) == 0 || !has_driver())
        return;
    for (graph_record *record = unlist_ended(), *next; record; record = next) {
        next = record->next;
        close_queue(record->queue);
        host_release(record);
    }
}

static bool was_captured_by(const graph_record *record, const cuda_queue *capturer)
{
    return record->queue->verdict == capturer->verdict;
}

size_t bytes_in_graphs(const cuda_queue *capturer)
{
    size_t bytes = 0;
    (void)pthread_mutex_lock(&records_lock);
    for (const graph_record *record = records; record; record = record->next)
        bytes += was_captured_by(record, capturer) ? record->queue->base.scratch.held : 0;
    (void)pthread_mutex_unlock(&records_lock);
    return bytes;
}

static cuda_queue *find_queue(const cuda_queue *capturer, unsigned long long capture_id)
{
    (void)pthread_mutex_lock(&records_lock);
    const graph_record *record = records;
    while (record && !(was_captured_by(record, capturer) && record->is_given && record->capture_id == capture_id))
        record = record->next;
    cuda_queue *found = record ? record->queue : NULL;
    (void)pthread_mutex_unlock(&records_lock);
    return found;
}

/* If this fails, the record counts as ended. */
static cudaError_t give_to_graph(graph_record *record, cudaGraph_t graph)
{
    (void)pthread_mutex_lock(&records_lock);
    record->next = records;
    records = record;
    (void)pthread_mutex_unlock(&records_lock);

    cudaUserObject_t object = NULL;
    cudaError_t error = cudaUserObjectCreate(&object, record, mark_ended, 1, cudaUserObjectNoDestructorSync);
    if (error == cudaSuccess)
        error = cudaGraphRetainUserObject(graph, object, 1, 0);
    record->is_given = error == cudaSuccess;
    if (object)
        (void)cudaUserObjectRelease(object, 1);
    else
        mark_ended(record);
    return error;
}

static cudaError_t describe_capture(cudaStream_t stream, unsigned long long *id, cudaGraph_t *graph)
{
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
#if CUDART_VERSION >= 13000
    cudaError_t error = cudaStreamGetCaptureInfo(stream, &status, id, graph, NULL, NULL, NULL);
#else
    cudaError_t error = cudaStreamGetCaptureInfo_v2(stream, &status, id, graph, NULL, NULL);
#endif
    return error == cudaSuccess && status != cudaStreamCaptureStatusActive ? cudaErrorStreamCaptureInvalidated : error;
}

crout_status queue_for_capture(cuda_queue *capturer, cudaStream_t stream, cuda_queue **found)
{
    unsigned long long id = 0;
    cudaGraph_t graph = NULL;
    cudaError_t error = describe_capture(stream, &id, &graph);
    if (error != cudaSuccess)
        return cuda_failure(error, "looking at the capture");
    if ((*found = find_queue(capturer, id)))
        return CROUT_OK;

    cuda_free_ended_graphs();
    graph_record *record = host_allocate_zeroed(sizeof *record);
    crout_status status =
        record ? open_graph_queue(capturer, found) : fail(CROUT_NO_MEMORY, "not enough host memory to capture a graph");
    if (!record || status != CROUT_OK) {
        host_release(record);
        return status;
    }
    record->queue = *found;
    record->capture_id = id;
    error = give_to_graph(record, graph);
    return error == cudaSuccess ? CROUT_OK : cuda_failure(error, "giving a graph its scratch memory");
}
