#include "arrows.h"

#include "analysis/nesting.h"
#include "writer.h"

enum arrow { LAUNCH, FENCE, COMM };

/* Both ends of an arrow sort under one key; the anchor, which many may share, comes first. */
struct end {
    enum arrow arrow;
    bool is_anchor;
    struct spot at;
    int64_t ts, dur;
    struct interval launch;
};

struct arrow_key {
    int64_t ts, identity;
};

static void add(struct sorter *ends, struct end end, int64_t ts, struct str identity, int64_t order,
                struct str name)
{
    sorter_add(ends, KEY(ts, (int64_t)str_hash(identity, end.arrow), order), BYTES(end), name);
}

void arrows_note(struct sorter *ends, const struct event *e, struct spot at)
{
    struct end end = {e->kind == KIND_FENCE ? FENCE : LAUNCH,
                      !is_work(e),
                      at,
                      e->ts,
                      event_dur(e),
                      launch_interval(e)};
    if (e->kind == KIND_API && e->corr != NONE)
        add(ends, end, e->ts, IDS(e->src, e->corr), 0, NO_STR);
    if (e->kind == KIND_FENCE)
        add(ends, end, e->ts, IDS(e->src, event_dur(e)), 0, NO_STR);
    if (!is_work(e))
        return;
    if (end.launch.ts != NONE && event_has(e, F_LAUNCH_TS))
        add(ends, end, end.launch.ts, IDS(e->src, e->corr), 1, event_string(e, F_LAUNCH).bytes);
    end.arrow = FENCE;
    if (event_has(e, F_FENCE_TS))
        add(ends, end, event_time(e, F_FENCE_TS), IDS(e->src, event_time(e, F_FENCE_DUR)), 1,
            NO_STR);
    /* The last to start is the anchor, since it releases the others. Transfers bring their own
     * flows. */
    end.arrow = COMM;
    if (e->kind == KIND_KERNEL && event_has(e, F_GROUP))
        add(ends, end, event_int(e, F_GROUP), NO_STR, -e->ts, NO_STR);
}

static int64_t just_before_end(const struct end *end)
{
    return end->ts + max64(end->dur - 1, 0);
}

static void draw(const struct end *anchor, const struct end *other, int64_t id)
{
    static const char *const categories[] = {"launch", "fence", "comm"};
    const struct end *from = other->arrow == FENCE ? other : anchor,
                     *to = other->arrow == FENCE ? anchor : other;
    write_arrow_end('s', categories[other->arrow], id, from->at,
                    other->arrow == FENCE ? just_before_end(from) : from->ts);
    write_arrow_end('f', categories[other->arrow], id, to->at,
                    other->arrow == LAUNCH ? to->ts : just_before_end(to));
}

/* After hostopfilter the call is gone, but the work still says where it was. */
static struct end stand_in_for(const struct end *work, struct str name, struct tracks *tracks)
{
    struct event call = event_of(KIND_API);
    call.ts = work->launch.ts;
    call.dur = max64(work->launch.dur, 0);
    call.src = work->launch.src;
    call.pid = work->launch.pid;
    call.tid = STAND_IN_THREAD;
    const struct spot at = tracks_place(tracks, &call);
    write_for_the_eye("cuda_runtime", name, at, call.ts, call.dur, NO_STR);
    return (struct end){.at = at, .ts = call.ts, .dur = call.dur};
}

void arrows_write(struct sorter *ends, struct tracks *tracks)
{
    struct arrow_key last = {0};
    struct end anchor;
    bool has_anchor = false;
    int64_t id = 0;
    for (const struct item *item; (item = sorter_next(ends));) {
        const struct end *end = item->data;
        const struct arrow_key own = KEY_AS(struct arrow_key, item->key);
        has_anchor &= own.ts == last.ts && own.identity == last.identity;
        last = own;
        const bool leads = end->is_anchor || (end->arrow == COMM && !has_anchor);
        if (!has_anchor && (leads || end->arrow == LAUNCH)) {
            anchor = leads ? *end : stand_in_for(end, item->text, tracks);
            has_anchor = true;
        }
        if (has_anchor && !leads)
            draw(&anchor, end, ++id);
    }
}
