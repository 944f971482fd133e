#include "steps.h"

#include "base/diag.h"
#include "base/search.h"

enum { NO_PHASE = -1, MIXED = 2 };

static const char *const phase_names[] = {"prefill", "decode", "mixed"};

struct step {
    int64_t ts, end, number;
    int32_t phase;
};

int32_t phase_of(const struct event *marker)
{
    return str_choice(event_string(marker, F_PHASE).bytes, "prefill|decode|mixed");
}

static struct array *steps_of_process(struct steps *s, struct interval at)
{
    s->processes.value_size = sizeof(struct array);
    s->firsts.value_size = sizeof(struct array *);
    struct array *steps = map_intern(&s->processes, IDS(at.src, at.pid), NULL);
    struct array **first = map_intern(&s->firsts, IDS(at.src), NULL);
    *first = *first ? *first : steps;
    return steps;
}

/* Two steps with one number would be reported as one. */
static int64_t number_after(const struct step *last, int64_t own)
{
    if (!last || own > last->number)
        return or_else(own, 1);
    if (own != NONE)
        warning_counted("a step's number, %" PRId64 ", does not rise; the count goes on instead",
                        own);
    return min64(last->number, INT64_MAX - 1) + 1;
}

int64_t steps_mark(struct steps *s, struct interval at, struct marker marker)
{
    struct array *steps = steps_of_process(s, at);
    struct step *last = steps->end ? ARRAY_EDIT(struct step, steps, steps->end - 1) : NULL;
    const int64_t end = marker.is_mark ? INT64_MAX : at.ts + at.dur;
    /* Times rounded to a microsecond let a step seem to begin inside the one before. */
    if (last && last->end != INT64_MAX && at.ts + at.dur / 2 < last->end) {
        if (marker.phase != NO_PHASE)
            last->phase =
                last->phase == NO_PHASE || last->phase == marker.phase ? marker.phase : MIXED;
        return last->number;
    }
    const struct step step = {at.ts, end, number_after(last, marker.number), marker.phase};
    ARRAY_PUSH(steps, step);
    return step.number;
}

/* A trace may name the process of its launches and not of its marks, or the reverse. */
static struct array *steps_around(const struct steps *s, struct interval launch)
{
    struct array *steps = map_find(&s->processes, IDS(launch.src, launch.pid));
    struct array *const *first =
        !steps && launch.pid == NONE ? map_find(&s->firsts, IDS(launch.src)) : NULL;
    return steps ? steps : first ? *first : map_find(&s->processes, IDS(launch.src, NONE));
}

void put_step(struct buf *patch, struct steps *s, struct interval launch)
{
    struct array *steps = steps_around(s, launch);
    int64_t after;
    SEARCH_FIRST(after, 0, steps ? steps->end : 0,
                 ARRAY_GET(struct step, steps, after)->ts > launch.ts);
    const struct step *step = after ? ARRAY_GET(struct step, steps, after - 1) : NULL;
    if (!step || launch.ts > step->end || (launch.ts == step->end && launch.dur))
        return;
    put_int(patch, F_STEP, step->number);
    put_word(patch, F_PHASE, step->phase == NO_PHASE ? NULL : phase_names[step->phase]);
}

void steps_free(struct steps *s)
{
    map_each (struct array, steps, &s->processes)
        array_free(steps);
    map_free(&s->processes);
    map_free(&s->firsts);
}
