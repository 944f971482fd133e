#include "piece.h"

static uint64_t hash_if_any(struct str text)
{
    return text.p ? str_hash(text, 0) | 1 : 0;
}

struct piece piece_of(const struct event *e, int64_t line_id)
{
    const struct str key = event_string(e, F_MATCH).bytes;
    const bool is_comm = e->class == CLASS_COMM;
    return (struct piece){.line_id = line_id,
                          .src = e->src,
                          .device = or_else(e->device, 0),
                          .ts = e->ts,
                          .dur = event_dur(e),
                          .order = or_else(event_time(e, F_LAUNCH_TS), e->ts),
                          .name = str_hash(e->name.bytes, 0),
                          .key = hash_if_any(key),
                          .process_group = hash_if_any(event_string(e, F_COMM_GROUP).bytes),
                          .operation = is_comm ? event_operation(e) : OPERATION_UNKNOWN,
                          .comm_size = event_int(e, F_COMM_SIZE),
                          .is_comm = is_comm,
                          .is_suspect = is_suspect(e),
                          .has_dur = e->dur != NONE,
                          .states_operation = is_comm && event_has(e, F_COLLECTIVE),
                          .is_alone = key.p && !key.n};
}

static int by_device(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    return a->src != b->src ? compare64(a->src, b->src) : compare64(a->device, b->device);
}

void sort_group(struct piece *group, size_t count)
{
    qsort(group, count, sizeof *group, by_device);
}
