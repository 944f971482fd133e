#include "gpu_names.h"

#include "comm_kernels.h"

static enum work_class kernel_class(struct str name)
{
    if (str_starts(name, "__amd_rocclr_copy") || str_starts(name, "__amd_rocclr_fill"))
        return CLASS_MEMORY;
    return is_comm_kernel(name) ? CLASS_COMM : CLASS_COMPUTE;
}

struct event gpu_work(enum kind kind, struct escaped name)
{
    struct event e = event_of(kind);
    e.name = name;
    e.class = kind == KIND_KERNEL ? kernel_class(name.bytes) : event_class(&e);
    return e;
}

bool gpu_is_wait(struct escaped call)
{
    const struct str name = call.bytes;
    return str_has(name, "Synchronize") || str_starts(name, "synchronizeS") ||
           str_starts(name, "synchronizeD") ||
           ((str_starts(name, "ur") || str_starts(name, "pi")) &&
            str_choice(str_from(name, 2), "QueueFinish|EventWait|EventsWait") >= 0);
}

/* A call that is named after its kernel or operator, as XLA's are, may hold any word. */
static bool is_vendors_call(struct str call)
{
    return str_starts(call, "cu") || str_starts(call, "hip") || str_starts(call, "ur") ||
           str_starts(call, "piext") || str_starts(call, "AscendCL@aclrt");
}

/* Memory that comes and goes in a stream's order makes nobody wait, and has no action. */
static const char *memory_action(struct str call)
{
    const bool frees = str_has(call, "Free");
    if ((!frees && !str_has(call, "lloc")) || !is_vendors_call(call) ||
        str_has_any(call, "Async|AddressFree|Allocation"))
        return NULL;
    return frees ? "free" : "allocate";
}

static const char *event_action_of(struct str call)
{
    if (str_has(call, "EventRecord") || str_is(call, "recordEvent"))
        return "record";
    if (str_has(call, "WaitEvent") || str_has(call, "waitOnEvent"))
        return "wait";
    return str_has(call, "EventQuery") || str_has(call, "ueryEvent") ? "poll" : NULL;
}

/* Level Zero's calls lie inside the runtime call that has the same action. */
static const char *action_of(struct str call)
{
    if (str_starts(call, "ze"))
        return NULL;
    /* The commonest by far. */
    if (str_ends(call, "LaunchKernel"))
        return "kernel";
    if (str_has(call, "Capture") && (str_has(call, "BeginCapture") || str_has(call, "EndCapture")))
        return str_has(call, "Begin") ? "capture" : "capture-end";
    if (str_has(call, "Graph"))
        return str_has(call, "Launch") ? "graph" : NULL;
    if (str_has(call, "Launch"))
        return !str_has(call, "HostFunc") && (str_has(call, "Kernel") || str_ends(call, "Launch"))
                   ? "kernel"
                   : NULL;
    /* MTIA spells its calls as "enqueueCommand memcpyHtoDAsync", "recordEvent" and so on. */
    if (str_has(call, "emcpy"))
        return "copy";
    if (str_has(call, "emset") || str_ends(call, "USMFill"))
        return "memset";
    if (str_has(call, "Event"))
        return event_action_of(call);
    if (str_has(call, "StreamQuery"))
        return "poll";
    return str_starts(call, "runFunction") ? "kernel" : memory_action(call);
}

bool gpu_starts_work(struct escaped call)
{
    return str_choice(str_of(action_of(call.bytes)), "kernel|copy|memset|graph") >= 0;
}

static void put_action(struct buf *extra, struct str call)
{
    const struct str action = str_of(action_of(call));
    put_word(extra, F_ACTION, action.p);
    put_flag(extra, F_ASYNC, str_is(action, "copy") && str_has(call, "Async"));
    /* HIP documents that these synchronize the device. CUDA's frees only may. */
    if (str_is(action, "free") && str_choice(call, "hipFree|hipHostFree|hipFreeHost") >= 0)
        put_word(extra, F_SYNC, "device");
}

void put_call_facts(struct buf *extra, const struct event *call)
{
    const struct str name = call->name.bytes;
    if (call->kind == KIND_API)
        put_action(extra, name);
    else
        put_word(extra, F_SYNC,
                 str_has_any(name, "Stream|Queue")        ? "stream"
                 : str_has(name, "Event")                 ? "event"
                 : str_has_any(name, "Device|Ctx|Thread") ? "device"
                                                          : NULL);
}

void gpu_classify_call(struct event *call, struct buf *extra)
{
    call->kind = gpu_is_wait(call->name) ? KIND_FENCE : KIND_API;
    if (call->kind == KIND_FENCE)
        put_word(extra, F_CAUSE, "user");
    put_call_facts(extra, call);
}

bool gpu_is_profilers_stall(struct escaped overhead)
{
    return str_has_any(overhead.bytes,
                       "Buffer Request|Buffer_Request|Flush|Instrumentation|Resource");
}

struct str cuda_call_name(struct str name)
{
    struct str stem = name;
    while (stem.n && is_digit(stem.p[stem.n - 1]))
        stem.n--;
    return name.n - stem.n >= 4 && str_ends(stem, "_v") ? str_without_suffix(stem, "_v") : name;
}

struct escaped amd_kernel_name(struct escaped name)
{
    name = escaped_without_suffix(name, " [clone .kd]");
    name = escaped_without_suffix(name, " (.kd)");
    return escaped_without_suffix(name, ".kd");
}

void put_triple(struct buf *b, const char *key, int64_t x, int64_t y, int64_t z)
{
    const int64_t sizes[] = {x, y, z};
    if (x == NONE || y == NONE || z == NONE)
        return;
    put_key(b, key);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        buf_char(b, i ? ',' : '[');
        buf_int(b, sizes[i]);
    }
    buf_char(b, ']');
}
