/* What a solution comes to: the time of any moment on the host, of each step, and of the run. */
#include "analysis/graph/graph.h"

#include "base/search.h"
#include "spill/tally.h"

static struct graph_step *step_at(struct graph_source *s, int64_t step)
{
    return ARRAY_EDIT(struct graph_step, &s->steps, step);
}

/* Work outside the steps counts as coming before the first step that began after its launch. */
static void place_work(struct graph_source *s, struct id_queue *numbers)
{
    for (int64_t work = 0; work < s->details.end; work++) {
        const struct work w = *work_at(&s->activity, work);
        struct work_detail detail = *detail_at(s, work);
        detail.step = detail.is_in_step ? id_queue_find(numbers, detail.step) : NONE;
        detail.is_in_step = detail.step != NONE;
        if (!detail.is_in_step) {
            SEARCH_FIRST(detail.step, 0, s->steps.end,
                         step_at(s, detail.step)->host_ts > w.launched.ts &&
                             step_at(s, detail.step)->first_ts >= w.end);
        }
        *ARRAY_EDIT(struct work_detail, &s->details, work) = detail;
    }
}

struct step_order {
    int64_t src, host_ts, number;
};

void graph_place_steps(struct graph *g, struct step_times *steps)
{
    struct sorter *sorter = sorter_new();
    struct id_queue numbers = {.entry_size = sizeof(struct id_queue_head)};
    for (int64_t i = 0; i < steps->rows.end; i++) {
        const struct step_time row = step_time_at(steps, i);
        const struct graph_step step = {row.first_ts, row.last_ts, row.host_ts, row.is_partial,
                                        .follows_work = row.follows_work};
        sorter_add(sorter, KEY(row.src, row.host_ts, row.step), BYTES(step), NO_STR);
    }
    for (const struct item *item; (item = sorter_next(sorter));) {
        const struct step_order at = KEY_AS(struct step_order, item->key);
        struct graph_source *s = map_find(&g->sources, IDS(at.src));
        if (!s)
            continue;
        array_push(&s->steps, item->data, sizeof(struct graph_step));
        id_queue_add(&numbers, at.number, &(struct id_queue_head){0});
        if ((item = sorter_peek(sorter)) && KEY_AS(struct step_order, item->key).src == at.src)
            continue;
        place_work(s, &numbers);
        id_queue_free(&numbers);
    }
    sorter_free(sorter);
}

/* Time between two points is stretched evenly, so what was nested stays nested. */
int64_t graph_host_time(struct graph *g, struct graph_source *s, const struct host_thread *group,
                        int64_t ts)
{
    int64_t at = graph_thread_point(g, s, group, ts);
    if (at == NONE && (at = graph_thread_point(g, s, group = s->activity.main_thread, ts)) == NONE)
        return ts;
    const struct point from = *point_at(g, at);
    if (ts <= from.ts || at + 1 == s->chains[map_index(group)].end)
        return from.new_ts + (ts - from.ts);
    const struct point to = *point_at(g, at + 1);
    const int64_t length = max64(to.new_ts - from.new_ts, 0);
    return from.new_ts +
           min64(length, scaled(ts - from.ts, (double)length / (double)(to.ts - from.ts)));
}

/* Returns the last end of the source's work. */
static int64_t gather_work(struct graph *g, struct graph_source *s)
{
    struct activity *a = &s->activity;
    int64_t last = NONE;
    for (int64_t i = 0; i < s->steps.end; i++) {
        struct graph_step *step = step_at(s, i);
        step->new_start = INT64_MAX;
        step->new_end = step->earlier_end = NONE;
    }
    for (int64_t rank = 0; rank < a->by_start.end; rank++) {
        const int64_t work = work_by_start(a, rank), end = point_at(g, end_point(s, work))->new_ts;
        const struct work_detail detail = *detail_at(s, work);
        last = detail.is_on_host && !s->is_host_only ? last : max64(last, end);
        if (detail.is_on_host || !s->steps.end || detail.step == s->steps.end)
            continue;
        struct graph_step *step = step_at(s, detail.step);
        if (!detail.is_in_step) {
            step->earlier_end = max64(step->earlier_end, end);
            continue;
        }
        step->new_end = max64(step->new_end, end);
        if (!step->follows_work)
            step->new_start = min64(step->new_start, point_at(g, start_point(s, work))->new_ts);
    }
    if (s->last_host_work == NONE)
        return last;
    const struct graph_scope scope = *scope_at(s, s->last_host_work);
    return max64(last, graph_host_time(g, s, graph_group(s, scope.pid, scope.tid), scope.end));
}

/* The borders are those of steps.h, moved along with the work or the host's moment that set them.
 */
static void measure_steps(struct graph *g, struct graph_source *s, struct tally *walls)
{
    int64_t earlier_end = NONE;
    for (int64_t i = 0; i < s->steps.end; i++) {
        const struct graph_step step = *step_at(s, i);
        earlier_end = max64(earlier_end, step.earlier_end);
        const int64_t last = s->is_host_only ? graph_host_time(g, s, NULL, step.last_ts)
                                             : or_else(step.new_end, step.last_ts);
        const int64_t first =
            step.follows_work && earlier_end != NONE
                ? earlier_end
                : min64(graph_host_time(g, s, NULL, step.first_ts), step.new_start);
        if (!step.is_partial)
            tally_add(walls, str_of(""), max64(last - first, 0), NULL);
        earlier_end = max64(earlier_end, last);
    }
}

struct outcome graph_outcome(struct graph *g)
{
    struct tally *walls = tally_new((struct tally_extra){.needs_spread = true});
    int64_t last = NONE;
    map_each (struct graph_source, s, &g->sources) {
        last = max64(last, gather_work(g, s));
        measure_steps(g, s, walls);
    }
    const struct tally_row *steps = tally_next(walls);
    const struct outcome outcome = {last == NONE ? NONE : last - g->origin,
                                    steps ? rounded(steps->median) : NONE};
    tally_free(walls);
    return outcome;
}

struct outcome graph_recorded(struct graph *g)
{
    return (struct outcome){g->last_point == NONE ? NONE
                                                  : point_at(g, g->last_point)->ts - g->origin,
                            g->recorded_step_ns};
}
