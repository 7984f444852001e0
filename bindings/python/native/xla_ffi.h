/* What crout uses of the binary interface between XLA and a foreign function, in version 0.3. It is declared here so
 * that the package builds without JAX. Later minor versions only add to the ends of these structs. */
#ifndef CROUT_PYTHON_XLA_FFI_H
#define CROUT_PYTHON_XLA_FFI_H

#include <cstddef>
#include <cstdint>

namespace xla {

constexpr int MAJOR_VERSION = 0, MINOR_VERSION = 3;

struct error;
struct context;

enum error_code : int { INVALID_ARGUMENT = 3, RESOURCE_EXHAUSTED = 8, INTERNAL = 13 };
enum data_type : int { S32 = 4, F32 = 11, F64 = 12, C64 = 15, C128 = 18 };

struct extension {
    static constexpr int METADATA = 1;
    size_t size;
    int type;
    extension *next;
};

/* Nearly every struct starts like this. */
struct header {
    size_t size;
    extension *extensions = nullptr;
};

struct version {
    header head;
    int major, minor;
};

/* XLA calls a function with this extension once, to learn about it. */
struct metadata_request {
    extension base;
    struct answer {
        size_t size;
        version wanted;
        uint32_t traits;
    } * metadata;
};

struct buffer {
    header head;
    data_type type;
    void *data;
    int64_t rank;
    const int64_t *shape;
};

struct buffer_list {
    header head;
    int64_t count;
    const int *kinds;
    const buffer *const *buffers;
};

struct array_attribute {
    data_type type;
    size_t count;
    const void *data;
};

struct attribute_list {
    header head;
    int64_t count;
    const int *kinds;
    const void *names;
    const void *const *values;
};

struct error_request {
    header head;
    const char *message;
    error_code code;
};

template <class Answer> struct query {
    header head;
    context *of;
    Answer answer;
};

struct allocation {
    header head;
    context *of;
    size_t bytes, alignment;
    void *memory;
};

struct deallocation {
    header head;
    context *of;
    size_t bytes;
    void *memory;
};

struct destruction {
    header head;
    error *unwanted;
};

struct function_table {
    header head;
    version offered;
    const void *internal;
    error *(*create_error)(error_request *);
    const void *describe_error;
    void (*destroy_error)(destruction *);
    const void *register_handler;
    error *(*get_stream)(query<void *> *);
    const void *types_and_state[4];
    error *(*allocate)(allocation *);
    error *(*deallocate)(deallocation *);
    const void *threads_futures_and_runs[6];
    error *(*get_device)(query<int32_t> *);
};

struct call_frame {
    header head;
    const function_table *table;
    context *of;
    int stage;
    buffer_list arguments, results;
    attribute_list attributes;
};

} // namespace xla

#endif
