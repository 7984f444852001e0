#include "xla.h"

#include "call.h"
#include "running_calls.h"
#include "xla_ffi.h"

#include <cstring>

namespace {

/* The one attribute is an array of 64-bit words. The letters of the forms follow these. */
enum word { OPERATION, FLAGS, STRICT, CHECK, RCOND_BITS, FORMS };

/* XLA refuses to promise more, though its pools give the 256 bytes that the library checks for. */
constexpr size_t SCRATCH_ALIGNMENT = 16;

xla::error *failure(const xla::call_frame &frame, xla::error_code code, const char *message)
{
    xla::error_request request = {{sizeof request}, message, code};
    return frame.table->create_error(&request);
}

bool succeeded(const xla::call_frame &frame, xla::error *error)
{
    xla::destruction request = {{sizeof request}, error};
    if (error)
        frame.table->destroy_error(&request);
    return !error;
}

/* XLA takes most of the card for its pool, so scratch memory comes from there. */
void *allocate(size_t bytes, int, void *, void *user_data)
{
    const auto &frame = *(const xla::call_frame *)user_data;
    xla::allocation request = {{sizeof request}, frame.of, bytes, SCRATCH_ALIGNMENT, nullptr};
    return succeeded(frame, frame.table->allocate(&request)) ? request.memory : nullptr;
}

void release(void *memory, size_t bytes, int, void *, void *user_data)
{
    const auto &frame = *(const xla::call_frame *)user_data;
    xla::deallocation request = {{sizeof request}, frame.of, bytes, memory};
    (void)succeeded(frame, frame.table->deallocate(&request));
}

crout_type type_of(xla::data_type type)
{
    switch (type) {
    case xla::F32: return CROUT_F32;
    case xla::F64: return CROUT_F64;
    case xla::C64: return CROUT_C64;
    case xla::C128: return CROUT_C128;
    case xla::S32: return CROUT_I32;
    default: throw std::invalid_argument("an array has a type that crout doesn't compute in");
    }
}

/* Buffers are packed, and row-major. */
void add_layouts(std::vector<layout> &layouts, const xla::buffer_list &list, int device)
{
    for (int64_t i = 0; i < list.count; i++) {
        const xla::buffer &buffer = *list.buffers[i];
        std::vector<int64_t> shape(buffer.shape, buffer.shape + buffer.rank), strides(shape.size(), 1);
        for (size_t axis = shape.size(); axis > 1; axis--)
            strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
        layouts.push_back({buffer.data, type_of(buffer.type), device, shape, strides});
    }
}

crout_status execute(xla::call_frame &frame, int device, void *stream)
{
    const auto &attribute = *(const xla::array_attribute *)frame.attributes.values[0];
    const auto *words = (const int64_t *)attribute.data;
    request asked = {(operation)words[OPERATION], (unsigned)words[FLAGS], {}, {}, nullptr};
    std::memcpy(&asked.alpha.re, &words[RCOND_BITS], sizeof(double));

    std::vector<layout> layouts;
    add_layouts(layouts, frame.arguments, device);
    add_layouts(layouts, frame.results, device);
    batch work(std::string(words + FORMS, words + attribute.count), layouts);

    const crout_allocator pool = {allocate, release, &frame, {}};
    begin_call();
    crout_status status = run_batch(
        asked, work, {{device, words[STRICT], words[CHECK]}, stream, device == CROUT_CPU ? nullptr : &pool, false});
    end_call();
    return status;
}

template <bool ON_GPU> xla::error *handle(xla::call_frame *frame)
{
    if (xla::extension *first = frame->head.extensions; first && first->type == xla::extension::METADATA) {
        auto &answer = *((xla::metadata_request *)first)->metadata;
        answer.wanted = {{sizeof answer.wanted}, xla::MAJOR_VERSION, xla::MINOR_VERSION};
        answer.traits = 0;
        return nullptr;
    }
    xla::query<void *> stream = {{sizeof stream}, frame->of, nullptr};
    xla::query<int32_t> device = {{sizeof device}, frame->of, CROUT_CPU};
    if (xla::error *error = ON_GPU ? frame->table->get_stream(&stream) : nullptr)
        return error;
    if (xla::error *error = ON_GPU ? frame->table->get_device(&device) : nullptr)
        return error;
    try {
        crout_status status = execute(*frame, device.answer, stream.answer);
        xla::error_code code = status == CROUT_BAD_ARGUMENT ? xla::INVALID_ARGUMENT
                               : status == CROUT_NO_MEMORY  ? xla::RESOURCE_EXHAUSTED
                                                            : xla::INTERNAL;
        return is_failure(status) ? failure(*frame, code, crout_last_error()) : nullptr;
    } catch (const std::exception &problem) {
        return failure(*frame, xla::INVALID_ARGUMENT, problem.what());
    }
}

} // namespace

nanobind::capsule xla_handler(bool on_gpu)
{
    return nanobind::capsule((void *)(on_gpu ? handle<true> : handle<false>));
}
