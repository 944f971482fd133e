#include "forwards.h"

/* Many steps of any model. The backward operators of older ones have long run. */
enum { FORWARDS_KEPT = 1 << 18 };

struct forward {
    struct id_queue_head head;
    int64_t tid;
    int64_t other_thread; /* the index of the latest with this number on another thread, or NONE */
    uint64_t modules_at;
    uint32_t modules_length;
    bool is_recomputed;
};

static struct forward forward_at(struct forwards *f, int64_t index)
{
    return *ARRAY_GET(struct forward, &f->operators.entries, index);
}

/* Operators that record nothing repeat the number of the next that does, so the latest counts. */
void forwards_add(struct forwards *f, struct forward_operator op, struct str modules)
{
    struct array *kept = &f->operators.entries;
    f->operators.entry_size = sizeof(struct forward);
    int64_t other = id_queue_find(&f->operators, op.sequence);
    if (other != NONE && forward_at(f, other).tid == op.tid)
        other = forward_at(f, other).other_thread;
    const struct forward added = {.tid = op.tid,
                                  .other_thread = other,
                                  .modules_at = f->modules.size,
                                  .modules_length = (uint32_t)modules.n,
                                  .is_recomputed = op.is_recomputed};
    paged_add(&f->modules, modules);
    id_queue_add(&f->operators, op.sequence, &added);
    if (kept->end - kept->first > FORWARDS_KEPT) {
        paged_drop_before(&f->modules, forward_at(f, kept->first).modules_at);
        ARRAY_SHIFT(struct forward, kept);
    }
}

void forwards_put_modules(struct buf *b, struct forwards *f, int64_t sequence, int64_t forward_tid)
{
    struct forward op;
    for (int64_t index = id_queue_find(&f->operators, sequence);
         index >= f->operators.entries.first; index = op.other_thread) {
        op = forward_at(f, index);
        if (forward_tid == NONE ? !op.is_recomputed : op.tid == forward_tid) {
            paged_copy(&f->modules, op.modules_at, op.modules_length, b);
            return;
        }
    }
}

void forwards_free(struct forwards *f)
{
    id_queue_free(&f->operators);
    paged_free(&f->modules);
}
