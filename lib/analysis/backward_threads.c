#include "analysis/backward_threads.h"

static const char *const pass_names[PASS_COUNT] = {NULL, "forward", "backward", "optimizer"};

/* No trace says who called backward(). The better evidence wins. */
enum evidence { NO_EVIDENCE, CAME_FIRST, RAN_FORWARD, MARKS_STEPS };

/* Far more than any machine has; they bound the memory. */
enum { MOST_PROCESSES = 1 << 13, MOST_THREADS = 32 };

/* A thread's first deed settles what it is for: the caller of backward() runs CPU nodes itself. */
struct known_thread {
    int64_t tid;
    bool is_worker;
};

struct backward_threads_process {
    int64_t src, pid, waiter;
    int64_t backward_until; /* an operator before this may be recomputed for the backward pass */
    enum evidence evidence;
    size_t thread_count;
    struct known_thread threads[MOST_THREADS];
};

enum pass event_pass(const struct event *e)
{
    const struct str name = event_string(e, F_PASS).bytes;
    for (enum pass pass = PASS_FORWARD; name.p && pass < PASS_COUNT; pass++)
        if (str_is(name, pass_names[pass]))
            return pass;
    return PASS_NONE;
}

const char *pass_name(enum pass pass)
{
    return pass_names[pass];
}

static struct backward_threads_process *process_of(struct backward_threads *h, int64_t src,
                                                   int64_t pid)
{
    struct backward_threads_process **recent = &h->recent[(uint64_t)src % COUNT(h->recent)];
    bool is_new;
    if (*recent && (*recent)->src == src && (*recent)->pid == pid)
        return *recent;
    if (h->processes.values.n == MOST_PROCESSES)
        backward_threads_free(h);
    h->processes.value_size = sizeof **recent;
    *recent = map_intern(&h->processes, IDS(src, pid), &is_new);
    if (is_new)
        **recent = (struct backward_threads_process){
            .src = src, .pid = pid, .waiter = NONE, .backward_until = NONE};
    return *recent;
}

static struct known_thread *known(struct backward_threads_process *p, int64_t tid)
{
    for (size_t i = 0; i < p->thread_count; i++)
        if (p->threads[i].tid == tid)
            return &p->threads[i];
    return NULL;
}

static void remember(struct backward_threads_process *p, int64_t tid, bool is_worker)
{
    if (!known(p, tid) && p->thread_count < MOST_THREADS)
        p->threads[p->thread_count++] = (struct known_thread){tid, is_worker};
}

static void see_backward(struct backward_threads_process *p, const struct event *e)
{
    p->backward_until = max64(p->backward_until, event_end_ts(e));
    if (p->evidence >= RAN_FORWARD && e->tid != NONE && e->tid != p->waiter)
        remember(p, e->tid, true);
}

void backward_threads_see(struct backward_threads *h, const struct event *e, enum pass pass)
{
    struct backward_threads_process *p = process_of(h, e->src, e->pid);
    if (pass == PASS_BACKWARD)
        see_backward(p, e);
    if (e->ts <= p->backward_until || e->tid == NONE)
        return;
    const enum evidence evidence = e->kind == KIND_RANGE && event_flag(e, F_MARKS_STEP)
                                       ? MARKS_STEPS
                                   : event_has(e, F_SEQUENCE) ? RAN_FORWARD
                                                              : CAME_FIRST;
    struct known_thread *thread = known(p, e->tid);
    if (thread && (evidence == MARKS_STEPS || pass == PASS_OPTIMIZER))
        thread->is_worker = false;
    if (thread && thread->is_worker)
        return;
    if (evidence >= RAN_FORWARD)
        remember(p, e->tid, false);
    if (evidence > p->evidence || (evidence == p->evidence && evidence != CAME_FIRST)) {
        p->evidence = evidence;
        p->waiter = e->tid;
    }
}

int64_t backward_threads_waiter(struct backward_threads *h, int64_t src, int64_t pid)
{
    return process_of(h, src, pid)->waiter;
}

bool backward_threads_is_worker(struct backward_threads *h, int64_t src, int64_t pid, int64_t tid)
{
    const struct known_thread *thread = known(process_of(h, src, pid), tid);
    return thread && thread->is_worker;
}

void backward_threads_free(struct backward_threads *h)
{
    map_free(&h->processes);
    *h = (struct backward_threads){0};
}
