#include "xla_tasks.h"

#include "spill/dictionary.h"

enum pool_role { INSTRUCTION, QUEUED, STARTED, STOPPED };

/* An instruction's text is its name. */
struct pool_event {
    enum pool_role role;
    int64_t ts, dur, tid, task;
};

/* Instructions are known by their number in the dictionary of names; NONE is none. */
struct pool_thread {
    struct id_queue_head head;
    int64_t instruction, until; /* what it works for, and up to when */
    int64_t task_ts;            /* the start of a task that has run no instruction of its own */
};

struct task {
    struct id_queue_head head;
    int64_t instruction;
};

struct pool_sweep {
    struct source *source;
    struct dictionary names;
    struct id_queue threads, tasks;
    struct buf name, extra;
};

void tasks_see(struct xla_tasks *p, const struct xla_event *e)
{
    const struct escaped instruction = member_string(e->stats, "hlo_op");
    const int32_t mark =
        str_starts(e->name.bytes, "ThreadpoolListener::")
            ? str_choice(str_after(e->name.bytes, "::"), "Record|StartRegion|StopRegion")
            : -1;
    if (mark < 0 && !instruction.n)
        return;
    const enum pool_role role = (enum pool_role)(QUEUED + mark);
    const struct pool_event event = {role, e->ts, e->dur, e->line_id,
                                     member_int(e->stats, role == QUEUED ? "_p" : "_c")};
    if (!p->events)
        p->events = sorter_new();
    sorter_add(p->events, KEY(e->ts, 0, 0), BYTES(event), instruction.bytes);
}

static void emit_task(struct pool_sweep *s, const struct pool_thread *thread, int64_t end)
{
    struct event e = event_of(KIND_OP);
    e.ts = thread->task_ts;
    e.dur = end - e.ts;
    e.pid = 0;
    e.tid = thread->head.id;
    e.name = as_escaped(dictionary_text(&s->names, thread->instruction, &s->name));
    put_escaped(buf_clear(&s->extra), F_HLO_OP, e.name);
    source_emit(s->source, e, buf_str(&s->extra));
}

static int64_t instruction_of_task(struct pool_sweep *s, int64_t task)
{
    const int64_t index = task == NONE ? NONE : id_queue_find(&s->tasks, task);
    return index == NONE ? NONE : ARRAY_GET(struct task, &s->tasks.entries, index)->instruction;
}

static void take(struct pool_sweep *s, const struct pool_event *e, struct str name)
{
    int64_t index = id_queue_find(&s->threads, e->tid);
    if (index == NONE)
        index = id_queue_add(&s->threads, e->tid,
                             &(struct pool_thread){.instruction = NONE, .task_ts = NONE});
    struct pool_thread thread = *ARRAY_GET(struct pool_thread, &s->threads.entries, index);
    if (e->ts > thread.until)
        thread.instruction = NONE;
    if (e->role == INSTRUCTION) {
        thread = (struct pool_thread){thread.head, dictionary_intern(&s->names, name, NULL),
                                      e->ts + e->dur, NONE};
    } else if (e->role == QUEUED) {
        if (thread.instruction != NONE && e->task != NONE)
            id_queue_add(&s->tasks, e->task, &(struct task){.instruction = thread.instruction});
    } else if (e->role == STARTED) {
        thread =
            (struct pool_thread){thread.head, instruction_of_task(s, e->task), INT64_MAX, e->ts};
    } else {
        if (thread.instruction != NONE && thread.task_ts != NONE)
            emit_task(s, &thread, e->ts);
        thread.instruction = NONE;
    }
    *ARRAY_EDIT(struct pool_thread, &s->threads.entries, index) = thread;
}

void tasks_finish(struct xla_tasks *p, struct source *source)
{
    struct pool_sweep s = {.source = source,
                           .threads.entry_size = sizeof(struct pool_thread),
                           .tasks.entry_size = sizeof(struct task)};
    for (const struct item *item; p->events && (item = sorter_next(p->events));)
        take(&s, item->data, item->text);
    sorter_free(p->events);
    dictionary_free(&s.names);
    id_queue_free(&s.threads);
    id_queue_free(&s.tasks);
    buf_free(&s.name);
    buf_free(&s.extra);
}
