#include "xla_threads.h"

#include "analysis/nesting.h"

/*
 * On real profiles, the calls of a line filled 35% or more of their own thread's scopes on average.
 * By chance, those of a line with many calls filled up to 13% of another's, and those of a line
 * with a few never more than one scope's worth.
 */
#define LEAST_MEAN_SHARE 0.2
#define LEAST_VOTES 2.0

struct by_line {
    int64_t of_calls, of_scopes;
};

static struct sorter *intervals_of(struct xla_threads *t)
{
    return t->intervals ? t->intervals : (t->intervals = sorter_new());
}

void threads_note_scope(struct xla_threads *t, const struct event *scope)
{
    nesting_add_scope(intervals_of(t), (struct interval){scope->ts, scope->dur, .tid = ANY_THREAD},
                      BYTES(scope->tid), NO_STR);
}

void threads_hold_call(struct xla_threads *t, struct source *source, const struct event *call,
                       struct str extra)
{
    nesting_add_query(intervals_of(t), (struct interval){call->ts, call->dur, .tid = call->tid},
                      NO_STR, NO_STR);
    held_add(&t->calls, &(struct held_event){KEY(call->tid, 0, 0), source, *call, extra});
    t->has_calls = true;
}

static void vote(void *votes, struct nested *call, struct nested *const *enclosing, size_t count)
{
    const struct nested *shortest = NULL;
    for (size_t i = 0; i < count; i++)
        if (!shortest || enclosing[i]->at.dur < shortest->at.dur)
            shortest = enclosing[i];
    const double share =
        shortest && shortest->at.dur ? (double)call->at.dur / (double)shortest->at.dur : 0;
    sorter_add(votes, KEY(call->at.tid, shortest ? *(const int64_t *)shortest->data : NONE, 0),
               BYTES(share), NO_STR);
}

/* Takes the votes of one line of calls. A line that has scopes around its calls is whole already.
 */
static int64_t elect(struct sorter *votes, int64_t line)
{
    int64_t candidate = NONE, winner = line;
    double calls = 0, total = 0, sum = 0, most = 0;
    bool is_whole = false;
    for (const struct item *item;
         (item = sorter_peek(votes)) && KEY_AS(struct by_line, item->key).of_calls == line;
         sorter_next(votes)) {
        const double share = *(const double *)item->data;
        sum = share + (KEY_AS(struct by_line, item->key).of_scopes == candidate ? sum : 0);
        candidate = KEY_AS(struct by_line, item->key).of_scopes;
        is_whole |= candidate == line;
        calls++;
        total += share;
        winner = sum > most ? candidate : winner;
        most = fmax(most, sum);
    }
    const bool is_clear = most > total / 2 && most >= fmax(LEAST_VOTES, LEAST_MEAN_SHARE * calls);
    return is_clear && !is_whole ? winner : line;
}

void threads_finish(struct xla_threads *t)
{
    struct sorter *votes = sorter_new();
    int64_t line = NONE, thread = NONE;
    if (t->has_calls)
        nesting_sweep(t->intervals, (struct nesting_visitor){.query = vote, .context = votes});
    sorter_free(t->intervals);
    for (struct held_event call; held_next(&t->calls, &call);) {
        if (call.event.tid != line)
            thread = elect(votes, line = call.event.tid);
        call.event.tid = thread;
        source_emit(call.source, call.event, call.extra);
    }
    sorter_free(votes);
}
