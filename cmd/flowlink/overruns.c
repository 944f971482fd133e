/*
 * A stream runs its kernels in turn. Neighbours may overlap, but one that outlasts many later
 * launches has a wrong end: profilers write such times when a buffer overflows or a clock jumps.
 */
#include "links.h"

enum { IMPOSSIBLE_FROM = 32, MOST_STREAMS = 1 << 16 };

/* The kernel of a stream that ends last so far. */
struct runner {
    int64_t at, end, corr, outlasted;
};

void overruns_see(struct links *l, struct source *s, int64_t index)
{
    const struct pending work = *pending_at(s, index);
    bool is_new;
    /* A collective may share a hardware queue with the kernels that it overlaps. */
    if (work.kind != KIND_KERNEL || work.class == CLASS_COMM || work.ts == NONE ||
        work.stream == NONE || work.state == CAME_LINKED)
        return;
    if (l->streams.values.n == MOST_STREAMS)
        map_free(&l->streams);
    l->streams.value_size = sizeof(struct runner);
    struct runner *runner = map_intern(&l->streams, IDS(s->src, work.device, work.stream), &is_new);
    if (is_new || work.end >= runner->end) {
        *runner = (struct runner){index, work.end, work.corr, 0};
        return;
    }
    /* The branches of one graph run side by side. */
    if ((work.corr && work.corr == runner->corr) || ++runner->outlasted < IMPOSSIBLE_FROM ||
        runner->at < s->work.first)
        return;
    struct pending *impossible = pending_at(s, runner->at);
    impossible->is_impossible = true;
    put_word(buf_clear(&l->patch), F_SUSPECT, "outlasts many later kernels on its own stream");
    hold_patch(&l->hold, impossible->line_id, buf_str(&l->patch));
    *runner = (struct runner){index, work.end, work.corr, 0};
}
