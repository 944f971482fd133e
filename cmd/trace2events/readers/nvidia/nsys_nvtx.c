#include "nsys_nvtx.h"

#include "nsys_mpi.h"

static bool is_range(const struct nsys_nvtx *n)
{
    return nvtx_is_pushed(n) || n->type == NVTX_START_END || n->type == NVTX_IMPORTED_START_END;
}

static const char *domain_of(const struct nsys_session *s, const struct nsys_nvtx *n)
{
    char *const *name = map_find(&s->domains, IDS(nsys_process_key(n->global_tid), n->domain));
    return name ? *name : NULL;
}

static void take_event(struct nsys_session *s, const struct nsys_nvtx *n, struct str text)
{
    const char *domain = domain_of(s, n);
    if (nvtx_is_pushed(n) && str_is(str_of(domain), MPI_DOMAIN)) {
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
    if (!is_range(n) && !nvtx_is_mark(n)) {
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
