/* Native.call, the one native method. A Java array can be held in place only by stopping the garbage collector for
 * every thread, so arrays are held just long enough to copy them, and the library works on the copies. */
#include "operations.h"
#include "running_calls.h"
#include "stack.h"

#include <stdlib.h>
#include <string.h>

typedef struct operand {
    jarray array;      /* NULL for a direct buffer or the library's own memory */
    crout_view within; /* the entries in the array, but for `data` */
    jlong offset;      /* of the first entry, in bytes */
    jlong role;
} operand;

typedef struct copying {
    crout_view from, to;
    crout_status status;
} copying;

static const char no_memory[] = "not enough host memory to call the library";

/* How the call ended. The message is kept here, since copying results out may replace the library's. */
typedef struct outcome {
    crout_status status;
    char message[1024];
} outcome;

static bool failed(const outcome *ending)
{
    return ending->status >= CROUT_BAD_ARGUMENT;
}

static void note(outcome *ending, crout_status status, const char *message)
{
    if (status == CROUT_OK || failed(ending))
        return;
    ending->status = status;
    *stpncpy(ending->message, message ? message : crout_last_error(), sizeof ending->message - 1) = 0;
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *machine, void *reserved)
{
    (void)machine, (void)reserved;
    /* The JVM exits without waiting for daemon threads. Handlers run in reverse, so this one precedes the BLAS's. */
    (void)atexit(end_running_calls);
    return JNI_VERSION_1_8;
}

/* Returns false if there is no memory for the library's stack. */
static bool run_in_library(void (*work)(void *), void *argument)
{
    begin_call();
    bool ran = run_on_large_stack(work, argument);
    end_call();
    return ran;
}

static void copy(void *asked)
{
    copying *c = asked;
    c->status = crout_copy(NULL, c->from, c->to);
}

static void transfer(JNIEnv *env, const operand *each, crout_view staged, bool to_array, outcome *ending)
{
    char *entries = (*env)->GetPrimitiveArrayCritical(env, each->array, NULL);
    if (!entries) {
        note(ending, CROUT_NO_MEMORY, no_memory);
        return;
    }
    crout_view within = each->within;
    within.data = entries + each->offset;
    within.flags = staged.flags = 0;
    copying c = {to_array ? staged : within, to_array ? within : staged, CROUT_OK};
    bool ran = run_in_library(copy, &c);
    (*env)->ReleasePrimitiveArrayCritical(env, each->array, entries, to_array ? 0 : JNI_ABORT);
    note(ending, ran ? c.status : CROUT_NO_MEMORY, ran ? NULL : no_memory);
}

/* Allocates a packed buffer for an array's entries, in their order, so that the copy is a straight one. */
static crout_view make_buffer(crout_view like, outcome *ending)
{
    bool by_rows = llabs(like.col_stride) <= llabs(like.row_stride);
    crout_view shape = by_rows ? like : crout_transposed(like), buffer = {.device = CROUT_CPU};
    note(ending, crout_allocate(CROUT_CPU, (crout_type)like.type, shape.rows, shape.cols, like.count, &buffer), NULL);
    buffer.flags = like.flags;
    return by_rows ? buffer : crout_transposed(buffer);
}

/* `words` are as Call.java writes them. Returns the view for the library. */
static crout_view take_operand(JNIEnv *env, const jlong *words, jobject memory, operand *each, outcome *ending)
{
    crout_view view = crout_view_by_rows(NULL, (crout_type)words[0], (uint64_t)words[1], words[2], words[3]);
    view = crout_with_strides(crout_batch(view, words[4]), words[5], words[6], words[7]);
    *each = (operand){NULL, crout_on_device(view, (int)words[8]), words[9], words[10]};

    if (!(each->role & NATIVE(IN_ARRAY))) {
        view = each->within;
        view.data = address((memory ? (intptr_t)(*env)->GetDirectBufferAddress(env, memory) : 0) + each->offset);
        return view;
    }
    each->array = memory;
    view = make_buffer(view, ending);
    if (!failed(ending) && (each->role & NATIVE(READ)))
        transfer(env, each, view, false, ending);
    return view;
}

/* Returns the status and then the message as bytes, since a message may hold a path that isn't UTF-8. */
static jbyteArray encode(JNIEnv *env, const outcome *ending)
{
    jsize length = (jsize)strlen(ending->message);
    jbyteArray bytes = (*env)->ExceptionCheck(env) ? NULL : (*env)->NewByteArray(env, 1 + length);
    if (bytes) {
        (*env)->SetByteArrayRegion(env, bytes, 0, 1, &(jbyte){(jbyte)ending->status});
        (*env)->SetByteArrayRegion(env, bytes, 1, length, (const jbyte *)ending->message);
    }
    return bytes;
}

JNIEXPORT jbyteArray JNICALL Java_crout_Native_call(JNIEnv *env, jclass owner, jint kind, jint flags,
                                                    jlongArray settings, jlong stream, jdoubleArray factors, jint count,
                                                    jlongArray words, jobjectArray memories, jlongArray handle)
{
    (void)owner;
    request r = {.kind = (operation)kind, .flags = (unsigned)flags, .stream = stream};
    jlong all_words[NATIVE(MAX_OPERANDS) * NATIVE(OPERAND_WORDS)];
    (*env)->GetLongArrayRegion(env, settings, 0, NATIVE(SETTINGS), r.settings);
    (*env)->GetDoubleArrayRegion(env, factors, 0, 4, (jdouble *)r.factors);
    (*env)->GetLongArrayRegion(env, words, 0, (jsize)(count * NATIVE(OPERAND_WORDS)), all_words);
    (*env)->GetLongArrayRegion(env, handle, 0, 1, &r.handle);

    outcome ending = {CROUT_OK, ""};
    operand operands[NATIVE(MAX_OPERANDS)] = {{0}};
    for (jint i = 0; i < count && !failed(&ending); i++) {
        jobject memory = (*env)->GetObjectArrayElement(env, memories, i);
        r.views[i] = take_operand(env, &all_words[i * NATIVE(OPERAND_WORDS)], memory, &operands[i], &ending);
    }
    if (!failed(&ending)) {
        bool ran = run_in_library(perform, &r);
        note(&ending, ran ? r.status : CROUT_NO_MEMORY, ran ? NULL : no_memory);
    }
    for (jint i = 0; i < count; i++) {
        if (!operands[i].array)
            continue;
        if (!failed(&ending) && (operands[i].role & NATIVE(WRITTEN)))
            transfer(env, &operands[i], r.views[i], true, &ending);
        crout_free(r.views[i]);
    }
    if (!(*env)->ExceptionCheck(env))
        (*env)->SetLongArrayRegion(env, handle, 0, 1, &r.handle);
    return ending.status == CROUT_OK ? NULL : encode(env, &ending);
}
