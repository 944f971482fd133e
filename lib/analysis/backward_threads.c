#include "analysis/backward_threads.h"

static const char *const pass_names[PASS_COUNT] = {NULL, "forward", "backward", "optimizer"};

/* No trace says who called backward(). The better evidence wins. */
enum evidence { NO_EVIDENCE, CAME_FIRST, RAN_FORWARD, MARKS_STEPS };

/* A thread's first deed settles what it is for: the caller of backward() runs CPU nodes itself. */
struct known_thread {
    struct id_queue_head head;
    bool is_worker;
};

struct process {
    struct id_queue_head head;
    int64_t waiter;
    int64_t backward_until; /* an operator before this may be recomputed for the backward pass */
    enum evidence evidence;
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

/* Two pairs are as unlikely to give one key as two texts one hash of 64 bits. */
static int64_t key_of(int64_t outer, int64_t inner)
{
    return (int64_t)((uint64_t)outer * 0x9e3779b97f4a7c15U + (uint64_t)inner);
}

static struct process *process_of(struct backward_threads *h, int64_t src, int64_t pid)
{
    static const struct process blank = {.waiter = NONE, .backward_until = NONE};
    h->processes.entry_size = sizeof blank;
    return id_queue_intern(&h->processes, key_of(src, pid), &blank);
}

static struct known_thread *known(struct backward_threads *h, int64_t src, int64_t pid, int64_t tid)
{
    const int64_t index = id_queue_find(&h->threads, key_of(key_of(src, pid), tid));
    return index == NONE ? NULL : ARRAY_EDIT(struct known_thread, &h->threads.entries, index);
}

static void remember(struct backward_threads *h, const struct event *e, bool is_worker)
{
    h->threads.entry_size = sizeof(struct known_thread);
    id_queue_intern(&h->threads, key_of(key_of(e->src, e->pid), e->tid),
                    &(struct known_thread){.is_worker = is_worker});
}

/* Whether a thread outside the backward pass could be the one that calls it. */
static bool may_wait(struct backward_threads *h, const struct event *e, enum pass pass,
                     enum evidence evidence)
{
    struct known_thread *thread = known(h, e->src, e->pid, e->tid);
    if (thread && (evidence == MARKS_STEPS || pass == PASS_OPTIMIZER))
        thread->is_worker = false;
    if (thread)
        return !thread->is_worker;
    if (evidence >= RAN_FORWARD)
        remember(h, e, false);
    return true;
}

void backward_threads_see(struct backward_threads *h, const struct event *e, enum pass pass)
{
    if (e->class == CLASS_COMM)
        return;
    struct process *entry = process_of(h, e->src, e->pid);
    if (pass == PASS_BACKWARD)
        entry->backward_until = max64(entry->backward_until, event_end_ts(e));
    const struct process p = *entry;
    if (e->tid == NONE || (e->tid == p.waiter && p.evidence == MARKS_STEPS))
        return;
    if (pass == PASS_BACKWARD && p.evidence >= RAN_FORWARD && e->tid != p.waiter)
        remember(h, e, true);
    if (e->ts <= p.backward_until)
        return;
    const enum evidence evidence = e->kind == KIND_RANGE && event_flag(e, F_MARKS_STEP)
                                       ? MARKS_STEPS
                                   : event_has(e, F_SEQUENCE) ? RAN_FORWARD
                                                              : CAME_FIRST;
    if (may_wait(h, e, pass, evidence) &&
        (evidence > p.evidence || (evidence == p.evidence && evidence != CAME_FIRST))) {
        entry = process_of(h, e->src, e->pid);
        entry->evidence = evidence;
        entry->waiter = e->tid;
    }
}

int64_t backward_threads_waiter(struct backward_threads *h, int64_t src, int64_t pid)
{
    return process_of(h, src, pid)->waiter;
}

bool backward_threads_is_worker(struct backward_threads *h, int64_t src, int64_t pid, int64_t tid)
{
    const struct known_thread *thread = known(h, src, pid, tid);
    return thread && thread->is_worker;
}

void backward_threads_free(struct backward_threads *h)
{
    id_queue_free(&h->processes);
    id_queue_free(&h->threads);
    *h = (struct backward_threads){0};
}
