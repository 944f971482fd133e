/*
 * A stream runs its kernels in turn. Neighbours may overlap, but one that outlasts many later
 * launches has a wrong end: profilers write such times when a buffer overflows or a clock jumps.
 */
#include "links.h"

enum { SUSPECT_FROM = 32 };

/* The kernel of a stream that ends last so far. */
struct longest_kernel {
    struct id_queue_head head;
    int64_t index, end, corr, outlasted;
};

void overruns_see(struct links *l, struct source *s, const struct event *e, int64_t index)
{
    /* A collective may share a hardware queue with the kernels that it overlaps. */
    if (e->kind != KIND_KERNEL || e->class == CLASS_COMM || e->ts == NONE || e->stream == NONE)
        return;
    /* Each context of a device numbers its streams for itself. */
    const int64_t context = parse_leading_int(str_after(e->args, "\"context\":")),
                  stream = (int64_t)str_hash(IDS(s->src, e->device, context, e->stream), 0);
    l->longest_kernels.entry_size = sizeof(struct longest_kernel);
    struct longest_kernel *longest =
        id_queue_intern(&l->longest_kernels, stream, &(struct longest_kernel){.end = NONE});
    const struct longest_kernel before = *longest;
    const bool ends_inside = event_end_ts(e) < before.end;
    /* The branches of one graph run side by side. */
    if (ends_inside && ((or_else(e->corr, 0) && e->corr == before.corr) ||
                        ++longest->outlasted < SUSPECT_FROM || before.index < s->work.first))
        return;
    *longest = (struct longest_kernel){before.head, index, event_end_ts(e), e->corr, 0};
    if (!ends_inside)
        return;
    struct held_work *suspect = work_at(s, before.index);
    suspect->is_suspect = true;
    wait_search_doubt(s->waits, suspect->work_id);
    put_word(buf_clear(&l->patch), F_SUSPECT, "outlasts many later kernels on its own stream");
    hold_patch(&l->hold, suspect->line_id, buf_str(&l->patch));
}
