#include "nsys_stalls.h"

/* nsys lists with its own time some that CUPTI reports of the driver, or under no name. */
static bool is_profilers_own(struct str name)
{
    return name.n && !str_has_any(name, "Unknown|Compil|JIT|Loading|Command Buffer");
}

void nsys_take_overhead(struct nsys_session *s, const struct nsys_call *overhead)
{
    if (is_profilers_own(overhead->name) && overhead->end > overhead->start)
        sorter_add(s->stalls, KEY(0, 0, 0), BYTES(*overhead), overhead->name);
}

/* A thread with no events is the profiler's own or an idle one, and its stalls delay nothing. */
void nsys_finish_stalls(struct nsys_session *s)
{
    for (const struct item *item; (item = sorter_next(s->stalls));) {
        const struct nsys_call *stall = item->data;
        const struct nsys_process *p = nsys_find_thread(s, stall->global_tid);
        if (!p)
            continue;
        struct event e = nsys_on_thread(p, stall->global_tid, item->text);
        e.ts = stall->start;
        e.dur = duration_between(stall->start, stall->end);
        put_word(buf_clear(&s->extra), F_CAT, "overhead");
        put_flag(&s->extra, F_OVERHEAD, true);
        source_emit(p->host.source, e, buf_str(&s->extra));
    }
    sorter_free(s->stalls);
}
