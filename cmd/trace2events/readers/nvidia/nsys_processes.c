/* The processes of a session, each of which is a source. */
#include "nsys_session.h"

int64_t nsys_process_key(int64_t global_id)
{
    return or_else(global_id, 0) >> NSYS_ID_BITS;
}

struct nsys_process *nsys_process_of(struct nsys_session *s, int64_t global_id)
{
    bool is_new;
    struct nsys_process *p = map_intern(&s->processes, IDS(nsys_process_key(global_id)), &is_new);
    if (is_new) {
        *p = (struct nsys_process){host_events_open(source_open(s->path, s->format)),
                                   nsys_process_key(global_id) & NSYS_ID_MASK, NONE, NONE,
                                   sorter_new()};
        put_int(&p->host.source->facts, F_PROCESS, p->pid);
    }
    return p;
}

struct nsys_process *nsys_find_process(const struct nsys_session *s, int64_t global_id)
{
    return map_find(&s->processes, IDS(nsys_process_key(global_id)));
}

struct nsys_process *nsys_meet_thread(struct nsys_session *s, int64_t global_tid)
{
    struct nsys_process **p = map_intern(&s->threads, IDS(global_tid), NULL);
    if (!*p)
        *p = nsys_process_of(s, global_tid);
    return *p;
}

struct nsys_process *nsys_find_thread(const struct nsys_session *s, int64_t global_tid)
{
    struct nsys_process *const *p = map_find(&s->threads, IDS(global_tid));
    return p ? *p : NULL;
}

struct event nsys_on_thread(const struct nsys_process *p, int64_t global_tid, struct str name)
{
    struct event e = event_of(KIND_OTHER);
    e.pid = p->pid;
    e.tid = global_tid & NSYS_ID_MASK;
    e.name = source_name(p->host.source, name);
    return e;
}
