#include "nsys_gpus.h"

#include "readers/common/sampling.h"

/* Each GPU has a type of samples, whose id ends in the GPU's. */
enum { GPU_IN_TYPE = 0xff };

struct gpu {
    struct nsys_gpu facts;
    char *name;
    struct nsys_process *owner; /* who has its metrics, as `owners_device` */
    int64_t owners_device;
};

struct nsys_gpus {
    struct map by_id;
    struct map listed;     /* (pid, device) -> id */
    struct map by_default; /* device -> id, or NONE if several GPUs claim the number */
    struct map used;       /* (src, device) */
};

struct nsys_gpus *nsys_gpus_new(void)
{
    struct nsys_gpus *g = xzalloc(sizeof *g);
    *g = (struct nsys_gpus){MAP_OF(struct gpu), MAP_OF(int64_t), MAP_OF(int64_t), MAP_OF(char)};
    return g;
}

void nsys_gpus_free(struct nsys_gpus *g)
{
    map_each (struct gpu, gpu, &g->by_id)
        free(gpu->name);
    map_free(&g->by_id);
    map_free(&g->listed);
    map_free(&g->by_default);
    map_free(&g->used);
    free(g);
}

void nsys_add_gpu(struct nsys_session *s, const struct nsys_gpu *facts, struct str name)
{
    bool is_new;
    struct gpu *gpu = map_intern(&s->gpus->by_id, IDS(facts->id), &is_new);
    if (!is_new)
        return;
    *gpu = (struct gpu){.facts = *facts, .name = str_copy(name)};
    int64_t *id = map_intern(&s->gpus->by_default, IDS(facts->default_device), &is_new);
    *id = is_new ? facts->id : NONE;
}

void nsys_map_device(struct nsys_session *s, int64_t pid, int64_t device, int64_t gpu)
{
    if (gpu != NONE)
        *(int64_t *)map_intern(&s->gpus->listed, IDS(pid, device), NULL) = gpu;
}

static int64_t gpu_behind(const struct nsys_gpus *g, int64_t pid, int64_t device)
{
    const int64_t *id = map_find(&g->listed, IDS(pid, device));
    if (!id)
        id = map_find(&g->by_default, IDS(device));
    return id ? or_else(*id, device) : device;
}

static void describe(struct source *source, int64_t device, const struct gpu *gpu,
                     struct buf *extra)
{
    struct event record = event_of(KIND_DEVICE);
    record.device = device;
    record.name = source_name(source, str_of(gpu->name));
    put_int(extra, F_CORES, gpu->facts.cores);
    put_real(extra, F_CLOCK_MHZ, gpu->facts.clock_hz / 1e6);
    put_int(extra, F_MEMORY_BYTES, gpu->facts.memory_bytes);
    if (gpu->facts.bytes_per_second > 0)
        put_real(extra, F_PEAK_GBPS, gpu->facts.bytes_per_second / 1e9);
    source_emit(source, record, buf_str(extra));
}

static void assign(struct nsys_session *s, struct nsys_process *p, int64_t device, int64_t id)
{
    struct gpu *gpu = map_intern(&s->gpus->by_id, IDS(id), NULL);
    map_intern(&s->gpus->used, IDS(p->host.source->id, device), NULL);
    if (!gpu->owner) {
        gpu->owner = p;
        gpu->owners_device = device;
    }
    if (gpu->name)
        describe(p->host.source, device, gpu, buf_clear(&s->extra));
}

static bool is_used(const struct nsys_session *s, const struct nsys_process *p, int64_t device)
{
    return map_find(&s->gpus->used, IDS(p->host.source->id, device)) != NULL;
}

void nsys_use_device(struct nsys_session *s, struct nsys_process *p, int64_t device)
{
    if (!is_used(s, p, device))
        assign(s, p, device, gpu_behind(s->gpus, p->pid, device));
}

/* A GPU that ran no traced work keeps its own number, unless that stands for another one. */
static struct nsys_process *adopt(struct nsys_session *s, int64_t id)
{
    struct nsys_process *p = map_at(&s->processes, 0);
    if (!p || is_used(s, p, id))
        p = nsys_process_of(s, 0);
    assign(s, p, id, id);
    return p;
}

void nsys_take_metric(struct nsys_session *s, int64_t type, int64_t ts, struct str name,
                      double value)
{
    const int64_t id = type & GPU_IN_TYPE;
    const struct gpu *gpu = map_intern(&s->gpus->by_id, IDS(id), NULL);
    const struct nsys_process *p = gpu->owner ? gpu->owner : adopt(s, id);
    /* Clocks above 2.1 GHz overflow the 32 bits that they were stored in. */
    sampling_add(p->samples, gpu->owners_device, ts, source_name(p->host.source, name),
                 value < 0 && str_has(name, "Clock") ? value + 4294967296.0 : value);
}
