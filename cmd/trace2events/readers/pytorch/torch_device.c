#include "torch_device.h"

#include "readers/aiu/aiu_torch.h"
#include "readers/common/gpu_names.h"
#include "torch_collective.h"

enum kind kind_of_kernel(const struct slice *slice)
{
    /* PyTorch's kernels have a correlation id, and a kernel's name has its parameters. */
    if (!str_is(slice->cat.bytes, "Kernel") || str_has(slice->name.bytes, "(") ||
        json_get(slice->args, "correlation"))
        return KIND_KERNEL;
    const struct str name =
        str_from(slice->name.bytes, str_starts(slice->name.bytes, "hip") ? 3 : 0);
    return str_starts(name, "Memcpy")   ? KIND_COPY
           : str_starts(name, "Memset") ? KIND_MEMSET
                                        : KIND_KERNEL;
}

static void put_collective(struct buf *extra, struct buf *scratch, const struct json *args)
{
    const struct collective c = collective_of_params(args);
    put_int(extra, F_BYTES, collective_bytes(&c));
    put_escaped(extra, F_COLLECTIVE, json_string(args, "Collective name"));
    put_int(extra, F_COMM_SIZE, c.members);
    put_escaped(extra, F_COMM_GROUP, group_of_params(args, scratch));
    put_partner(extra, &c);
    /* A send and its receive are numbered apart. */
    if (!is_point_to_point(c.operation) && !json_get(args, "Src Rank") &&
        !json_get(args, "Dst Rank"))
        put_escaped(extra, F_MATCH, json_string(args, "Seq"));
}

static void place_on_device(struct event *e, const struct slice *slice)
{
    const int64_t labelled_stream = parse_int(str_after(slice->tid_label.bytes, "stream "));
    e->ts = slice->ts;
    e->dur = slice->dur;
    e->device =
        or_else(json_int(slice->args, "device"), or_else(slice->pid == -1 ? NONE : slice->pid, 0));
    e->stream = or_else(json_int(slice->args, "stream"), or_else(labelled_stream, slice->tid));
    e->corr = correlation_of(slice);
}

static void add_capitalized(struct buf *b, struct str word)
{
    if (word.n)
        buf_char(b,
                 (char)(word.p[0] >= 'a' && word.p[0] <= 'z' ? word.p[0] - 'a' + 'A' : word.p[0]));
    buf_add(b, str_from(word, 1));
}

/* PyTorch's CUPTI monitor calls every copy "Memcpy". This is the name that Kineto would give it. */
static struct escaped copy_name(struct buf *name, const struct slice *slice)
{
    if (!str_is(slice->name.bytes, "Memcpy") || !json_string(slice->args, "copy kind").n)
        return slice->name;
    buf_set(name, str_of("Memcpy "));
    buf_add(name, json_string(slice->args, "copy kind").bytes);
    buf_text(name, " (");
    add_capitalized(name, json_string(slice->args, "src kind").bytes);
    buf_text(name, " -> ");
    add_capitalized(name, json_string(slice->args, "dst kind").bytes);
    buf_char(name, ')');
    return buf_escaped(name);
}

/* ROCm says only "Host" of host memory, and a copy between host buffers always blocks. */
static void put_route(struct buf *extra, struct str name)
{
    const struct str direction = str_head(str_from(name, strlen("Memcpy ")), strlen("DtoD"));
    const bool is_pageable = !str_is(direction, "DtoD") && str_has(name, "Pageable");
    put_flag(extra, F_PAGEABLE, is_pageable);
    put_flag(extra, F_DIRECT,
             !is_pageable && (str_is(direction, "DtoD") || str_is(direction, "PtoP") ||
                              (str_has(name, "Pinned") && !str_is(direction, "HtoH"))));
}

struct event device_work(struct worker *worker, const struct slice *slice, enum kind kind)
{
    struct event e =
        gpu_work(kind, kind == KIND_COPY ? copy_name(&worker->name, slice) : slice->name);
    place_on_device(&e, slice);
    if (kind == KIND_KERNEL && json_get(slice->args, "Collective name")) {
        e.class = CLASS_COMM;
        put_collective(&worker->extra, &worker->name, slice->args);
    } else if (kind != KIND_KERNEL) {
        put_int(&worker->extra, F_BYTES,
                or_else(json_int(slice->args, "bytes"), json_int(slice->args, "size")));
    }
    if (kind == KIND_COPY)
        put_route(&worker->extra, e.name.bytes);
    aiu_adjust(&e, slice, worker);
    const struct escaped op = json_string(slice->args, "op_name");
    put_escaped(&worker->extra, F_OP, op.n ? op : NO_ESCAPED);
    slice_put_args(worker, slice, "correlation|device|stream|bytes");
    return e;
}

/* A cuda_sync record tells what the call with its correlation id waited for. */
static void put_sync(struct buf *extra, const struct slice *slice)
{
    static const char *const words[] = {"device", "stream", "event", "wait"};
    const int32_t which =
        str_choice(slice->name.bytes, "Context Sync|Stream Sync|Event Sync|Stream Wait Event");
    const int64_t stream = json_int(slice->args, "wait_on_stream"),
                  corr = json_int(slice->args, "wait_on_cuda_event_record_corr_id");
    put_word(extra, F_SYNC, which < 0 ? NULL : words[which]);
    if (stream >= 0 && stream < UINT32_MAX && corr > 0) {
        put_int(extra, F_RECORD_STREAM, stream);
        put_int(extra, F_RECORD_CORR, corr);
    }
}

static struct event beside_work(struct worker *worker, const struct slice *slice)
{
    struct event e = event_of(KIND_OTHER);
    e.name = slice->name;
    place_on_device(&e, slice);
    put_escaped(&worker->extra, F_CAT, slice->cat);
    return e;
}

struct event device_record(struct worker *worker, const struct slice *slice)
{
    const struct event e = beside_work(worker, slice);
    if (str_is(slice->cat.bytes, "cuda_sync"))
        put_sync(&worker->extra, slice);
    slice_put_args(worker, slice, "correlation|device|stream");
    return e;
}

struct event device_counters(struct worker *worker, const struct slice *slice)
{
    const struct event e = beside_work(worker, slice);
    if (slice->args) {
        put_key(&worker->extra, F_COUNTERS);
        buf_json(&worker->extra, slice->args);
    }
    return e;
}
