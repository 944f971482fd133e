#include "nsys_nvtx.h"

#include "nsys_mpi.h"

void nsys_set_span(struct nsys_session *s, int64_t system_start, int64_t duration)
{
    /* On a machine that has just started, the two clocks cannot be told apart. */
    if (is_span(system_start, duration) && system_start > 2 * duration + 1000000000)
        s->stand_ins_from = system_start;
}

static bool is_mark(const struct nsys_nvtx *n)
{
    return n->type == NVTX_MARK || n->type == NVTX_IMPORTED_MARK;
}

static bool is_pushed(const struct nsys_nvtx *n)
{
    return n->type == NVTX_PUSH_POP || n->type == NVTX_IMPORTED_PUSH_POP;
}

static bool is_range(const struct nsys_nvtx *n)
{
    return is_pushed(n) || n->type == NVTX_START_END || n->type == NVTX_IMPORTED_START_END;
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

static const char *domain_of(const struct nsys_session *s, const struct nsys_nvtx *n)
{
    char *const *name = map_find(&s->domains, IDS(nsys_process_key(n->global_tid), n->domain));
    return name ? *name : NULL;
}

void nsys_emit_range(struct nsys_session *s, const struct nsys_nvtx *n, struct str text)
{
    struct nsys_process *p = nsys_meet_thread(s, n->global_tid);
    struct event e = nsys_on_thread(p, n->global_tid, text);
    e.ts = n->start;
    e.dur = duration_between(n->start, n->end);
    if (is_mark(n)) {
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
    host_range(&p->host, e, is_pushed(n) ? RANGE_PUSHED : RANGE_STARTED, buf_str(&s->extra));
}

static void take_event(struct nsys_session *s, const struct nsys_nvtx *n, struct str text)
{
    const char *domain = domain_of(s, n);
    if (is_pushed(n) && str_is(str_of(domain), MPI_DOMAIN)) {
        const struct nsys_mpi_call call = nsys_mpi_call_of(n->start, n->end, n->global_tid);
        nsys_take_mpi_call(s, &call, text);
    } else {
        put_word(buf_clear(&s->extra), F_DOMAIN, domain);
        nsys_emit_range(s, n, text);
    }
}

static void take_name(struct nsys_session *s, const struct nsys_nvtx *n, struct str text)
{
    if (n->type == NVTX_DOMAIN) {
        char **name =
            map_intern(&s->domains, IDS(nsys_process_key(n->global_tid), n->domain), NULL);
        free(*name);
        *name = str_copy(text);
    } else if (n->type == NVTX_THREAD_NAME && str_starts(text, "MPI Rank ")) {
        /* nsys names the thread so. In older sessions nothing else tells the rank. */
        struct nsys_process *p = nsys_meet_thread(s, n->global_tid);
        p->rank = or_else(p->rank, parse_int(str_after(text, "MPI Rank ")));
    }
}

void nsys_take_nvtx(struct nsys_session *s, const struct nsys_nvtx *n, struct str text)
{
    nsys_note_nvtx_time(s, n->start, n->end);
    if (!is_range(n) && !is_mark(n)) {
        take_name(s, n, text);
    } else if ((is_range(n) && !nsys_nvtx_has_end(s, n->end)) ||
               (n->domain > 0 && !domain_of(s, n))) {
        /* The last time, or the domain's name, may be yet to come. */
        nsys_meet_thread(s, n->global_tid);
        sorter_add(s->late_nvtx, KEY(0, 0, 0), BYTES(*n), text);
    } else {
        take_event(s, n, text);
    }
}

void nsys_finish_nvtx(struct nsys_session *s)
{
    for (const struct item *item; (item = sorter_next(s->late_nvtx));)
        take_event(s, item->data, item->text.n ? item->text : NO_STR);
    sorter_free(s->late_nvtx);
    map_each (char *, name, &s->domains)
        free(*name);
    map_free(&s->domains);
}
