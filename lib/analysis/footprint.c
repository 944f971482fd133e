#include "analysis/footprint.h"

/* Sizes past this are damage, and sums stop there: some 2 EiB. */
#define MOST_BYTES TIME_LIMIT

/* Added to the times of events with no totals, so that they sort after a device's others. */
#define SECOND_BEST (2 * TIME_LIMIT)

struct change_order {
    int64_t src, device, moment;
};

struct stored {
    int64_t ts, bytes, address, step, total, reserved;
};

struct footprint footprint_new(void)
{
    return (struct footprint){.changes = sorter_new(), .last.is_last = true};
}

static int64_t size_of(const struct event *e, const char *field, int64_t least)
{
    const int64_t bytes = event_int(e, field);
    return bytes >= least && bytes < MOST_BYTES ? bytes : NONE;
}

void footprint_add(struct footprint *f, const struct event *e, struct str label)
{
    if (e->kind != KIND_ALLOC || is_failed_alloc(e) || (e->device == NONE && !f->catalog))
        return;
    const struct stored stored = {e->ts,
                                  size_of(e, F_BYTES, -MOST_BYTES),
                                  event_int(e, F_ADDRESS),
                                  event_int(e, F_STEP),
                                  size_of(e, F_ALLOCATED_BYTES, 0),
                                  size_of(e, F_RESERVED_BYTES, 0)};
    /* An allocator's own log may have no times, and then numbers its entries. */
    const int64_t moment = stored.total == NONE ? e->ts : or_else(e->ts, e->id);
    if (!is_time(moment) || (stored.bytes == NONE && stored.total == NONE)) {
        f->unusable += e->device != NONE;
        return;
    }
    sorter_add(
        f->changes,
        KEY(or_else(e->src, 0), e->device, moment + (stored.total == NONE ? SECOND_BEST : 0)),
        BYTES(stored), label);
}

static struct change_order order_of(const struct item *item)
{
    return KEY_AS(struct change_order, item->key);
}

static bool is_of_device(const struct item *item, const struct footprint_change *c)
{
    return item && order_of(item).src == c->src && order_of(item).device == c->device;
}

/* Whether a source has a device is certain only after its last event. */
static bool is_wanted(const struct footprint *f, const struct item *item)
{
    return order_of(item).device != NONE ||
           event_flag(catalog_source(f->catalog, order_of(item).src), F_HOST_ONLY);
}

/* Beside an allocator's totals, another tracer's events tell of the same memory again. */
static void skip_echoes(struct footprint *f)
{
    for (const struct item *item; is_of_device(item = sorter_peek(f->changes), &f->last) &&
                                  ((const struct stored *)item->data)->total == NONE;)
        sorter_next(f->changes);
}

const struct footprint_change *footprint_next(struct footprint *f)
{
    const struct item *item = sorter_next(f->changes);
    while (item && !is_wanted(f, item))
        item = sorter_next(f->changes);
    if (!item)
        return NULL;
    const struct stored *s = item->data;
    const int64_t bytes = or_else(s->bytes, 0),
                  sum = (f->last.is_last ? 0 : f->last.in_use) + bytes;
    f->last = (struct footprint_change){
        .src = order_of(item).src,
        .device = order_of(item).device,
        .ts = s->ts,
        .bytes = bytes,
        .address = s->address,
        .step = s->step,
        .in_use = or_else(s->total, max64(-MOST_BYTES, min64(sum, MOST_BYTES))),
        .reserved = s->reserved,
        .has_totals = s->total != NONE,
        .is_first = f->last.is_last,
        .label = buf_set(&f->label, item->text)};
    if (f->last.has_totals)
        skip_echoes(f);
    f->last.is_last = !is_of_device(sorter_peek(f->changes), &f->last);
    return &f->last;
}

void footprint_free(struct footprint *f)
{
    sorter_free(f->changes);
    buf_free(&f->label);
}
