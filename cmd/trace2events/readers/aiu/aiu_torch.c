/*
 * IBM's AIU (Spyre) as PyTorch's profiler records it. A real capture may name no device, so each
 * event is recognised by its own shape.
 *
 *   {"cat":"kernel","name":"/tmp/cache/inductor-spyre/sdsc_fused_mm_0_434j/bundle.mlir",...}
 *   -> {"kind":"kernel",...,"name":"sdsc_fused_mm_0_434j","path":"/tmp/cache/..."}
 */
#include "aiu_torch.h"

enum { ALLOCATOR_THREAD = 400 };

static void adjust_kernel(struct event *e, const struct slice *slice, struct worker *worker)
{
    if (str_starts(e->name.bytes, "/") || str_starts(e->name.bytes, "inductor-spyre/")) {
        /* The path is cut at 127 characters, often inside the folder that names the kernel. */
        const struct escaped folder =
            escaped_before(escaped_after(e->name, "inductor-spyre/"), "/");
        put_escaped(&worker->extra, F_PATH, folder.n ? e->name : NO_ESCAPED);
        e->name = folder.n ? folder : e->name;
    }
    const struct escaped index = json_string(slice->args, "fn_idx");
    if (index.p && str_has(e->name.bytes, "[N]")) {
        buf_set(&worker->name, str_before(e->name.bytes, "[N]"));
        buf_add(&worker->name, index.bytes);
        buf_add(&worker->name, str_after(e->name.bytes, "[N]"));
        e->name = buf_escaped(&worker->name);
    }
    if (json_get(slice->args, "coll_group") && !json_get(slice->args, "Collective name")) {
        e->class = CLASS_COMM;
        put_escaped(&worker->extra, F_COLLECTIVE, json_string(slice->args, "coll_group"));
        put_int(&worker->extra, F_BYTES, json_int(slice->args, "coll_bytes"));
    }
}

void aiu_adjust(struct event *e, const struct slice *slice, struct worker *worker)
{
    if (e->kind == KIND_KERNEL) {
        adjust_kernel(e, slice, worker);
    } else if (e->kind == KIND_API && str_starts(e->name.bytes, "aiu") &&
               str_has(e->name.bytes, "ScheduleWait")) {
        e->kind = KIND_FENCE;
        put_word(&worker->extra, F_CAUSE, "runtime");
    } else if (e->kind == KIND_API && str_is(e->name.bytes, "aiuLaunchDMOControlBlocks")) {
        /* The runtime starts a copy to the host only once the kernels before it have ended. */
        put_word(&worker->extra, F_SYNC, "device");
    } else if (slice->tid == ALLOCATOR_THREAD && e->corr == NONE &&
               (e->kind == KIND_MEMSET || str_starts(e->name.bytes, "Memory ("))) {
        e->kind = KIND_ALLOC;
        e->class = CLASS_NONE;
    }
}
