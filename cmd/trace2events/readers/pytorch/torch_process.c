#include "torch_process.h"

#include "readers/common/sampling.h"

/* Of c10::DeviceType. */
enum { TYPE_CPU = 0, TYPE_CUDA = 1 };

static bool is_tracked(int64_t device)
{
    return device >= 0 && device < MOST_DEVICES;
}

/* Elsewhere every listed device has its record from the start. */
static bool describes_on_use(const struct torch_process *p)
{
    return p->properties->is_rocm || p->is_one_of_many;
}

static void describe(struct torch_process *p, int64_t device)
{
    if (p->is_described[device] || !describes_on_use(p) || !p->properties->devices.n)
        return;
    p->is_described[device] = true;
    properties_describe(p->properties, p->source, device);
}

void process_note_work(struct torch_process *p, struct worker *worker, int64_t device)
{
    if (is_tracked(device) && !p->works_on[device] && worker_in_order(worker)) {
        p->works_on[device] = true;
        describe(p, device);
    }
}

static void put_address(struct buf *b, int64_t address)
{
    if (address == NONE)
        return;
    put_key(b, F_ADDRESS);
    buf_printf(b, "\"0x%" PRIx64 "\"", (uint64_t)address);
}

void process_take_memory(struct torch_process *p, struct worker *worker, const struct slice *slice,
                         struct event *e)
{
    const int64_t type = json_int(slice->args, "Device Type"),
                  device = json_int(slice->args, "Device Id");
    /* The AIU's profiler reports the allocator's traffic again, as CUDA's and with totals of its
     * own. */
    const bool is_echo = p->properties->is_aiu && type == TYPE_CUDA;
    e->device = type == TYPE_CPU || device < 0 || is_echo ? NONE : device;
    put_int(&worker->extra, F_BYTES, json_int(slice->args, "Bytes"));
    put_address(&worker->extra, json_int(slice->args, "Addr"));
    if (!is_echo) {
        put_int(&worker->extra, F_ALLOCATED_BYTES, json_int(slice->args, "Total Allocated"));
        put_int(&worker->extra, F_RESERVED_BYTES, json_int(slice->args, "Total Reserved"));
    }
    slice_put_args(worker, slice, "Bytes");
    if (!describes_on_use(p) || !is_tracked(e->device)) {
        worker_emit(worker, p->source, e);
    } else if (worker_in_order(worker)) {
        p->allocates_on[e->device] = true;
        held_add(&p->allocations,
                 &(struct held_event){KEY(0, 0, 0), p->source, *e, buf_str(&worker->extra)});
    }
}

bool process_take_collective(struct torch_process *p, struct worker *worker,
                             const struct slice *slice, const struct event *e)
{
    const struct collective c = collective_of_operator(slice);
    if (!c.operation || !is_span(e->ts, e->dur) || !worker_in_order(worker))
        return false;
    if (str_starts(e->name.bytes, "gloo:")) {
        source_meet(p->source, e);
        gloo_hold(&p->gloo, e, &c, buf_str(&worker->extra));
        worker->extra.n = 0;
        return true;
    }
    if (str_starts(e->name.bytes, "c10d::"))
        gloo_take_operator(&p->gloo, slice, &c);
    comm_take_operator(&p->comm, slice, &c, &worker->name);
    return false;
}

/* A metric is the event's name, with an empty key; in the first version it was the key. */
bool process_take_counters(struct torch_process *p, struct worker *worker,
                           const struct slice *slice)
{
    const int64_t device = slice->pid_label.p
                               ? parse_leading_int(str_after(slice->pid_label.bytes, "GPU "))
                               : slice->pid;
    if (device < 0 || !worker_in_order(worker))
        return device >= 0;
    if (!p->samples)
        p->samples = sorter_new();
    json_each_member (key, slice->args)
        sampling_add(p->samples, device, slice->ts, key->text.n ? json_text(key) : slice->name,
                     parse_real(json_text(key + 1).bytes));
    return true;
}

/*
 * ROCm's allocator counts the visible GPUs from 0, and its tracer all the host's processors. The
 * trace does not relate the two, but both count in one order.
 */
static void number_as_work(const struct torch_process *p, int64_t numbers[MOST_DEVICES])
{
    int64_t workers[MOST_DEVICES];
    size_t working = 0, allocating = 0;
    for (int64_t device = 0; device < MOST_DEVICES; device++) {
        numbers[device] = device;
        allocating += p->allocates_on[device];
        if (p->works_on[device])
            workers[working++] = device;
    }
    if (!p->properties->is_rocm || !working || !allocating)
        return;
    if (working != allocating)
        warning("%s: memory was allocated on %zu GPUs and work ran on %zu; ROCm numbers the two "
                "apart, so the allocations keep PyTorch's numbers",
                p->source->path, allocating, working);
    for (size_t device = 0, next = 0; working == allocating && device < MOST_DEVICES; device++)
        if (p->allocates_on[device])
            numbers[device] = workers[next++];
}

void process_finish(struct torch_process *p)
{
    int64_t numbers[MOST_DEVICES];
    number_as_work(p, numbers);
    for (int64_t device = 0; device < MOST_DEVICES; device++) {
        if (p->works_on[device])
            describe(p, device);
        if (p->allocates_on[device])
            describe(p, numbers[device]);
    }
    for (struct held_event held; held_next(&p->allocations, &held);) {
        held.event.device = numbers[held.event.device];
        source_emit(p->source, held.event, held.extra);
    }
    if (p->samples)
        sampling_finish(p->samples, p->source);
    comm_finish(&p->comm, &p->log);
    gloo_finish(&p->gloo, p->source, &p->log);
    log_free(&p->log);
}
