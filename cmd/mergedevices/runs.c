#include "runs.h"

#include "base/heap.h"
#include "reread.h"

/* These bound the memory of the merge. What is past them goes through the sorter. */
enum { MOST_RUNS = 4096, LONGEST_LINE = 16 << 10 };
enum { ALL_BUFFERS = 16 << 20, LARGEST_BUFFER = 128 << 10 };

struct run {
    struct reread lines;
    int64_t position_of_file; /* where the file's first byte would be */
    int64_t next_line_id;
    int64_t ts, dur; /* of the last line in order */
    size_t first_source, end_source;
    struct event event;
    struct line head;
};

struct runs {
    bool (*has_line_id)(const struct event *e);
    VEC(struct run) all;
    struct map sources; /* (run, `src` as the file has it) -> its clock */
    bool is_open;       /* the last run may grow */
    VEC(struct run *) heap;
};

struct runs *runs_new(bool (*has_line_id)(const struct event *e))
{
    struct runs *r = xzalloc(sizeof *r);
    r->has_line_id = has_line_id;
    r->sources = MAP_OF(const struct clock *);
    return r;
}

void runs_start_segment(struct runs *r)
{
    r->is_open = false;
}

/* Both passes ask this of every line. A file may be sorted and yet have its ties the wrong way
 * round. */
static bool continues(struct run *run, const struct event *e)
{
    if (is_record(e) || e->ts == NONE || (e->ts == run->ts && event_dur(e) > run->dur))
        return false;
    run->ts = e->ts;
    run->dur = event_dur(e);
    return true;
}

bool runs_take(struct runs *r, const struct event *e, struct stream_place place,
               const struct clock *clock, int64_t position, int64_t line_id)
{
    if (!place.path || place.to - place.from > LONGEST_LINE)
        return false;
    if (!r->is_open || r->all.at[r->all.n - 1].lines.end != place.from) {
        if (r->all.n == MOST_RUNS || is_record(e) || e->ts == NONE)
            return false;
        vec_push(&r->all, (struct run){.lines = reread_at(place.path, place.from),
                                       .position_of_file = position - (int64_t)place.from,
                                       .next_line_id = NONE,
                                       .ts = NONE,
                                       .first_source = r->sources.values.n});
        r->is_open = true;
    }
    struct run *run = &r->all.at[r->all.n - 1];
    run->lines.end = place.to;
    run->next_line_id = or_else(run->next_line_id, line_id);
    if (!continues(run, e))
        return false;
    if (run->head.clock != clock)
        *(const struct clock **)map_intern(&r->sources, IDS(run - r->all.at, place.src), NULL) =
            run->head.clock = clock;
    run->end_source = r->sources.values.n;
    return true;
}

static const struct clock *clock_at(const struct runs *r, size_t index)
{
    return *(const struct clock **)map_at(&r->sources, index);
}

static const struct clock *clock_of_line(const struct runs *r, const struct run *run)
{
    const struct clock *const *clock =
        run->end_source - run->first_source == 1
            ? map_at(&r->sources, run->first_source)
            : map_find(&r->sources, IDS(run - r->all.at, or_else(run->event.src, 0)));
    if (!clock)
        reread_fail(&run->lines);
    return *clock;
}

static bool read_head(struct runs *r, struct run *run)
{
    struct event *e = &run->event;
    for (struct str text; reread_line(&run->lines, &text);) {
        if (!event_parse(e, text) || !has_sound_times(e))
            reread_fail(&run->lines);
        const int64_t line_id = r->has_line_id(e) ? run->next_line_id++ : NONE;
        if (!continues(run, e))
            continue;
        const struct clock *clock = clock_of_line(r, run);
        const int64_t position = run->position_of_file + (int64_t)run->lines.line_start;
        run->head =
            (struct line){key_at(e->ts + clock->shift, e, position), text, clock, line_id, e};
        return true;
    }
    return false;
}

static bool stays_in_order(const struct runs *r, const struct run *run)
{
    for (size_t i = run->first_source + 1; i < run->end_source; i++)
        if (clock_at(r, i)->shift != clock_at(r, run->first_source)->shift)
            return false;
    return true;
}

static bool run_is_before(void *heap, size_t a, size_t b)
{
    struct run *const *runs = heap;
    return key_less(&runs[a]->head.key, &runs[b]->head.key);
}

static const struct heap_order by_head = {run_is_before, heap_swap_pointers};

void runs_start_merge(struct runs *r, void (*hold)(void *context, const struct line *line),
                      void *context)
{
    vec_each (struct run, run, &r->all) {
        run->ts = NONE;
        run->lines.buffer_size =
            (size_t)min64(LARGEST_BUFFER, max64(LONGEST_LINE, ALL_BUFFERS / (int64_t)r->all.n));
        if (!stays_in_order(r, run))
            while (read_head(r, run))
                hold(context, &run->head);
        else if (read_head(r, run))
            vec_push(&r->heap, run);
    }
    heap_make(by_head, r->heap.at, r->heap.n);
}

struct line *runs_peek(struct runs *r)
{
    return r->heap.n ? &r->heap.at[0]->head : NULL;
}

void runs_advance(struct runs *r)
{
    if (!read_head(r, r->heap.at[0]))
        r->heap.at[0] = r->heap.at[--r->heap.n];
    heap_sink(by_head, r->heap.at, r->heap.n, 0);
}

void runs_free(struct runs *r)
{
    vec_each (struct run, run, &r->all)
        event_free(&run->event);
    free(r->all.at);
    free(r->heap.at);
    map_free(&r->sources);
    free(r);
}
