#include "nsys_session.h"

#include "nsys_gpus.h"
#include "nsys_mpi.h"
#include "nsys_nvtx.h"
#include "nsys_stalls.h"
#include "nsys_streams.h"
#include "nsys_syncs.h"
#include "readers/common/gpu_names.h"
#include "readers/common/sampling.h"

struct nsys_session nsys_open(const char *path, const char *format)
{
    return (struct nsys_session){.path = path,
                                 .format = format,
                                 .epoch_ns = NONE,
                                 .stand_ins_from = INT64_MAX,
                                 .latest_nvtx = NONE,
                                 .processes = MAP_OF(struct nsys_process),
                                 .threads = MAP_OF(struct nsys_process *),
                                 .domains = MAP_OF(char *),
                                 .gpus = nsys_gpus_new(),
                                 .mpi = nsys_mpi_new(),
                                 .late_nvtx = sorter_new(),
                                 .stalls = sorter_new(),
                                 .syncs = sorter_new()};
}

static struct str work_name(const struct nsys_work *w)
{
    if (w->kind == KIND_KERNEL)
        return w->kernel;
    return str_of(w->kind == KIND_COPY     ? nsys_copy_name(w->copy.kind)
                  : w->kind == KIND_MEMSET ? "[CUDA memset]"
                                           : "[CUDA graph]");
}

static void put_work_details(struct buf *extra, const struct nsys_work *w)
{
    put_int(extra, F_BYTES, w->bytes);
    if (w->kind == KIND_COPY)
        put_copy_facts(extra, w->copy);
    const size_t mark = put_object(extra, F_ARGS);
    put_triple(extra, "grid", w->grid[0], w->grid[1], w->grid[2]);
    put_triple(extra, "block", w->block[0], w->block[1], w->block[2]);
    put_int(extra, "registers", w->registers);
    put_int(extra, "static_shared", w->static_shared);
    put_int(extra, "dynamic_shared", w->dynamic_shared);
    put_int(extra, "context", w->at.context);
    put_int(extra, "graph", w->graph);
    put_int(extra, "graph_node", w->graph_node);
    put_object_end(extra, mark);
}

void nsys_take_work(struct nsys_session *s, const struct nsys_work *w)
{
    struct nsys_process *p = nsys_process_of(s, w->at.global_pid);
    const int64_t device = or_else(w->at.device, 0);
    nsys_use_device(s, p, device);
    struct event e = gpu_work(w->kind, source_name(p->host.source, work_name(w)));
    e.ts = w->start;
    e.dur = duration_between(w->start, w->end);
    e.device = device;
    e.stream = w->at.stream;
    e.corr = w->at.corr;
    put_word(buf_clear(&s->extra), F_STREAM_ROLE, nsys_stream_role(s, p->pid, &w->at));
    put_work_details(&s->extra, w);
    source_emit(p->host.source, e, buf_str(&s->extra));
}

void nsys_take_call(struct nsys_session *s, const struct nsys_call *call)
{
    struct nsys_process *p = nsys_meet_thread(s, call->global_tid);
    struct event e = nsys_on_thread(p, call->global_tid, cuda_call_name(call->name));
    e.ts = call->start;
    e.dur = duration_between(call->start, call->end);
    e.corr = call->corr;
    nsys_note_call(s, p, &e);
    host_call(&p->host, e, NO_STR);
}

void nsys_name_thread(struct nsys_process *p, int64_t global_tid, struct str name)
{
    struct event track = nsys_on_thread(p, global_tid, name);
    track.kind = KIND_TRACK;
    source_emit(p->host.source, track, NO_STR);
}

static void close_process(const struct nsys_session *s, struct nsys_process *p)
{
    struct source *source = p->host.source;
    sampling_finish(p->samples, source);
    /* An export with --ts-normalize has wall-clock times already. */
    if (s->epoch_ns == NONE)
        source_set_private_clock(source);
    else if (source->first_ns < s->epoch_ns / 2)
        source->base_ns = s->epoch_ns;
    put_int(&source->facts, F_RANK, p->rank);
    put_int(&source->facts, F_WORLD_SIZE, p->world_size);
    source->is_partial |= s->is_partial;
    host_events_close(&p->host);
}

void nsys_close(struct nsys_session *s)
{
    nsys_finish_nvtx(s);
    nsys_join_mpi(s);
    nsys_join_syncs(s);
    nsys_finish_stalls(s);
    if (!s->processes.values.n) {
        warning("%s: there are no CUDA or NVTX events; profile with: nsys profile -t cuda,nvtx",
                s->path);
        nsys_process_of(s, 0);
    }
    map_each (struct nsys_process, p, &s->processes)
        close_process(s, p);
    map_free(&s->processes);
    map_free(&s->threads);
    paged_map_free(&s->streams);
    nsys_gpus_free(s->gpus);
    buf_free(&s->extra);
}
