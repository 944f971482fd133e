#include "waits.h"

#include "analysis/waits/waits.h"

struct wait_search {
    struct activity activity;
    struct call_log log;
    struct host_thread *marking; /* of a source with no device: the thread that marks its steps */
    bool is_host_only;
    bool was_searched; /* by an earlier flowlink, which saw at least as much */
};

struct wait_search *wait_search_new(int64_t src, const struct event *source)
{
    struct wait_search *s = xzalloc(sizeof *s);

    activity_start(&s->activity, src);
    s->is_host_only = event_flag(source, F_HOST_ONLY);
    s->was_searched = event_flag(source, F_HAS_WAITS);
    return s;
}

bool wait_search_wants(const struct event *e)
{
    return call_log_wants(e);
}

void wait_search_see(struct wait_search *s, const struct event *e)
{
    if (s->was_searched || !call_log_wants(e))
        return;
    /* With no device, a thread counts for as much as it runs operators. */
    struct host_thread *worker = s->is_host_only && e->kind == KIND_OP && !event_flag(e, F_FRAME)
                                     ? activity_thread(&s->activity, e->pid, e->tid)
                                     : NULL;
    if (worker)
        worker->launches++;
    if (s->is_host_only && e->kind == KIND_RANGE && event_flag(e, F_MARKS_STEP))
        s->marking = activity_thread(&s->activity, e->pid, e->tid);
    call_log_see(&s->log, &s->activity, e);
}

int64_t wait_search_add_work(struct wait_search *s, const struct event *work)
{
    s->was_searched |= event_has(work, F_WORK_ID);
    return s->was_searched ? NONE : activity_add_work(&s->activity, work, s->activity.work.end);
}

void wait_search_link(struct wait_search *s, int64_t work_id, struct launching_call call)
{
    if (work_id != NONE)
        activity_link(&s->activity, work_id,
                      (struct launch){call.ts, call.dur, call.pid, call.tid, call.waiting_tid,
                                      call.issuing_tid, call.is_async});
}

void wait_search_doubt(struct wait_search *s, int64_t work_id)
{
    if (work_id != NONE)
        work_edit(&s->activity, work_id)->is_suspect = true;
}

/* A thread that marks the steps and does no work hands it to a pool, and waits for that. */
static void join_pool(struct wait_search *s)
{
    if (s->marking && !s->marking->launches)
        map_each (struct host_thread, thread, &s->activity.threads)
            if (thread->launches && thread->pid == s->marking->pid)
                threads_unite(thread, s->marking);
}

static void write_waits(struct activity *a, struct hold *hold)
{
    struct buf lines = {0};

    wait_write_facts(&lines, a);
    for (struct str rest = buf_str(&lines), line; str_split(&rest, '\n', &line) && line.n;)
        hold_append(hold, (struct str){line.p, line.n + 1}, false);
    for (int64_t i = 0; i < a->waits.end; i++) {
        const struct wait wait = *ARRAY_GET(struct wait, &a->waits, i);
        wait_write(buf_clear(&lines), a, &wait);
        hold_append(hold, buf_str(&lines), false);
    }
    buf_free(&lines);
}

/* A source that is too large gets no waits, and the graph refuses it for the same reason. */
void wait_search_finish(struct wait_search *s, const struct event *source, struct hold *hold)
{
    if (!s->was_searched && !s->activity.is_too_large) {
        join_pool(s);
        activity_finish(&s->activity, source);
        waits_infer(&s->activity, &s->log);
        write_waits(&s->activity, hold);
    }
    call_log_free(&s->log);
    activity_free(&s->activity);
    free(s);
}
