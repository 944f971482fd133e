#include "launch_arrows.h"

#include "base/map.h"
#include "spill/paged.h"

struct by_row {
    int64_t row, ts, is_arrow;
};

struct by_event {
    int64_t number, corr;
};

/* An event, or an end of an arrow, on one row of the trace. */
struct place {
    int64_t last_ts; /* the latest at which an arrow can meet it */
    int64_t id;      /* the event's number, or the arrow's `corr` */
};

int64_t arrow_corr(const struct slice *arrow)
{
    const int64_t id = parse_id(slice_id(arrow).bytes);
    return id == NONE || !id ? label_id(slice_id(arrow)) : id;
}

static void add_place(struct launch_arrows *a, const struct source *source,
                      const struct slice *slice, struct place place)
{
    if (!a->places)
        a->places = sorter_new();
    const int64_t row = (int64_t)str_hash(IDS(source->id, slice->pid, slice->tid), 0);
    sorter_add(a->places, KEY(row, slice->ts, slice->phase != 'X'), BYTES(place), NO_STR);
}

void arrows_add_end(struct launch_arrows *a, const struct source *source, const struct slice *arrow)
{
    add_place(a, source, arrow, (struct place){arrow->ts, arrow_corr(arrow)});
}

/* An arrow leaves from anywhere in a call, and arrives at the start of the work. */
void arrows_hold(struct launch_arrows *a, const struct slice *slice, struct held_event held)
{
    const bool has_length = !is_work(&held.event) && is_span(slice->ts, slice->dur);
    held.key = KEY(a->count, 0, 0);
    add_place(a, held.source, slice,
              (struct place){slice->ts + (has_length ? slice->dur : 0), a->count++});
    held_add(&a->events, &held);
}

/* Each arrow goes to the earliest event that it touches and that has none yet. */
static void match(struct sorter *places, struct sorter *links)
{
    /* Several calls of a row can share an instant, since old traces count whole microseconds. */
    struct array waiting = {0};
    int64_t row = 0;
    for (const struct item *item; (item = sorter_next(places));) {
        const struct by_row at = KEY_AS(struct by_row, item->key);
        const struct place *place = item->data;
        while (waiting.first < waiting.end &&
               (at.row != row || ARRAY_GET(struct place, &waiting, waiting.first)->last_ts < at.ts))
            ARRAY_SHIFT(struct place, &waiting);
        row = at.row;
        if (!at.is_arrow) {
            ARRAY_PUSH(&waiting, *place);
        } else if (waiting.first < waiting.end) {
            const int64_t number = ARRAY_GET(struct place, &waiting, waiting.first)->id;
            sorter_add(links, KEY(number, place->id, 0), NO_STR, NO_STR);
            ARRAY_SHIFT(struct place, &waiting);
        }
    }
    array_free(&waiting);
}

void arrows_finish(struct launch_arrows *a)
{
    struct sorter *links = sorter_new();
    if (a->count)
        match(a->places, links);
    sorter_free(a->places);
    for (struct held_event held; held_next(&a->events, &held);) {
        const struct item *link = sorter_peek(links);
        if (link &&
            KEY_AS(struct by_event, link->key).number == KEY_AS(struct by_event, held.key).number)
            held.event.corr = KEY_AS(struct by_event, sorter_next(links)->key).corr;
        source_emit(held.source, held.event, held.extra);
    }
    sorter_free(links);
}
