#include "host_log.h"

enum { RECENT_ENTRIES = 256 };

static void spool_recent(struct host_log *log)
{
    pthread_mutex_lock(&log->lock);
    if (log->recent.n)
        spool_add(&log->earlier, (struct str){(const char *)log->recent.at,
                                              log->recent.n * sizeof *log->recent.at});
    log->recent.n = 0;
    pthread_mutex_unlock(&log->lock);
}

void log_add(struct host_log *log, struct worker *worker, const struct event *e)
{
    if (!is_span(e->ts, event_dur(e)))
        return;
    pthread_mutex_lock(&log->lock);
    vec_push(&log->recent, (struct logged){e->ts, event_dur(e), e->pid, e->tid, e->corr});
    const size_t count = log->recent.n;
    pthread_mutex_unlock(&log->lock);
    /* Only the main thread may spool, so now and then another thread leaves an event to it. */
    const bool is_due = worker->out ? count % RECENT_ENTRIES == 0 : count >= RECENT_ENTRIES;
    if (is_due && worker_in_order(worker))
        spool_recent(log);
}

bool log_next(struct host_log *log, uint64_t *at, struct logged *entry)
{
    if (!*at)
        spool_recent(log);
    if (*at == log->earlier.size)
        return false;
    memcpy(entry, spool_peek(&log->earlier, *at, sizeof *entry).p, sizeof *entry);
    *at += sizeof *entry;
    return true;
}

void log_free(struct host_log *log)
{
    pthread_mutex_destroy(&log->lock);
    free(log->recent.at);
    spool_free(&log->earlier);
}
