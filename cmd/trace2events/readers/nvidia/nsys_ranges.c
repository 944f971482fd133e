#include "nsys_ranges.h"

void nsys_set_span(struct nsys_session *s, int64_t system_start, int64_t duration)
{
    /* On a machine that has just started, the two clocks cannot be told apart. */
    if (is_span(system_start, duration) && system_start > 2 * duration + 1000000000)
        s->stand_ins_from = system_start;
}

bool nsys_nvtx_has_end(const struct nsys_session *s, int64_t end)
{
    return end != NONE && end < s->stand_ins_from;
}

void nsys_note_nvtx_time(struct nsys_session *s, int64_t start, int64_t end)
{
    if (start < s->stand_ins_from)
        s->latest_nvtx = max64(s->latest_nvtx, nsys_nvtx_has_end(s, end) ? end : start);
}

void nsys_emit_range(struct nsys_session *s, const struct nsys_nvtx *n, struct str text)
{
    struct nsys_process *p = nsys_meet_thread(s, n->global_tid);
    struct event e = nsys_on_thread(p, n->global_tid, text);
    e.ts = n->start;
    e.dur = duration_between(n->start, n->end);
    if (nvtx_is_mark(n)) {
        host_mark(&p->host, e, buf_str(&s->extra));
        return;
    }
    if (!nsys_nvtx_has_end(s, n->end)) {
        warning_counted("%s: the range '%.*s' was never closed; it ends with the last NVTX event",
                        s->path, SHOW(e.name));
        e.ts = min64(e.ts, s->latest_nvtx);
        e.dur = duration_between(e.ts, s->latest_nvtx);
        put_flag(&s->extra, F_UNCLOSED, true);
    }
    /* A range that ends on another thread is on neither, and owns no launch. */
    if (n->end_global_tid != NONE && n->end_global_tid != n->global_tid) {
        put_int(&s->extra, F_START_TID, e.tid);
        put_int(&s->extra, F_END_TID, n->end_global_tid & NSYS_ID_MASK);
        e.tid = NONE;
    }
    host_range(&p->host, e, nvtx_is_pushed(n) ? RANGE_PUSHED : RANGE_STARTED, buf_str(&s->extra));
}
