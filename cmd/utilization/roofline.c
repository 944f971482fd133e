#include "roofline.h"

static struct slot *slot_at(struct roofline *r, int64_t slot)
{
    return ARRAY_EDIT(struct slot, &r->slots, slot);
}

/* A model that runs again replaces its own earlier figure. */
static bool is_better(struct figure offer, struct figure best)
{
    return !isnan(offer.value) && (isnan(best.value) || offer.from < best.from ||
                                   (offer.from == best.from && best.was_carried));
}

/* A counter of one pipe reads 0 for a kernel that used another. */
static bool has_better_flops(struct figure offer, struct figure best)
{
    if (offer.from != best.from && best.value == 0 && offer.value > 0)
        return true;
    return is_better(offer, best) &&
           !(offer.from != best.from && offer.value == 0 && best.value > 0);
}

static struct figure carried(double value, struct escaped from)
{
    return (struct figure){value, evidence_named(from.bytes), true};
}

int64_t roofline_open(struct roofline *r, const struct event *e, int64_t line_id)
{
    struct slot s = {.line_id = line_id,
                     .src = e->src,
                     .device = e->device,
                     .ns = e->dur,
                     .flops = {.value = NAN},
                     .bytes = {.value = NAN},
                     .peak = {NAN, NAN},
                     .waits = 1,
                     .has_figures = event_has(e, F_FLOPS) || event_has(e, F_BYTES)};
    /* The bytes of a copy or a collective cross a link, not the device's memory bus. */
    if (e->kind == KIND_KERNEL && e->class != CLASS_COMM && s.has_figures) {
        s.flops = carried(event_real(e, F_FLOPS), event_string(e, F_FLOPS_FROM));
        s.bytes = carried(event_real(e, F_BYTES), event_string(e, F_BYTES_FROM));
        s.precision = precision_named(event_string(e, F_PRECISION).bytes);
        s.was_rated = true;
    }
    s.has_figures |=
        event_has(e, F_PRECISION) || event_has(e, F_BYTES_FROM) || event_has(e, F_FLOPS_FROM);
    hold_wait(r->hold, line_id);
    return ARRAY_PUSH(&r->slots, s);
}

void roofline_offer(struct roofline *r, int64_t slot, struct estimate estimate)
{
    struct slot *s = slot_at(r, slot);
    const struct figure flops = {estimate.flops, estimate.from, false},
                        bytes = {estimate.bytes, estimate.from, false};
    if (has_better_flops(flops, s->flops)) {
        s->flops = flops;
        s->precision = estimate.precision;
        s->may_skip_flops = estimate.may_skip_flops;
    }
    if (is_better(bytes, s->bytes))
        s->bytes = bytes;
}

void roofline_set_peak(struct roofline *r, int64_t slot, struct peak peak, struct str from)
{
    struct slot *s = slot_at(r, slot);
    r->peak_texts.value_size = sizeof(char);
    s->peak = peak;
    buf_escape(buf_clear(&r->figures), from);
    s->peak_text = map_intern(&r->peak_texts, buf_str(&r->figures), NULL);
}

void roofline_set_time(struct roofline *r, int64_t slot, int64_t ns)
{
    slot_at(r, slot)->ns = ns;
}

void roofline_patch(struct roofline *r, int64_t slot, struct str members)
{
    hold_patch(r->hold, ARRAY_GET(struct slot, &r->slots, slot)->line_id, members);
}

void roofline_extend(struct roofline *r, int64_t slot, struct str members)
{
    hold_extend(r->hold, ARRAY_GET(struct slot, &r->slots, slot)->line_id, members);
}

void roofline_append(struct roofline *r, struct buf *line)
{
    event_end(line);
    hold_append(r->hold, buf_str(line), false);
}

struct shares roofline_shares(struct roofline *r, int64_t slot)
{
    return shares_of(&r->peaks, slot_at(r, slot));
}

static void settle(struct roofline *r, struct slot s)
{
    if (!isnan(s.flops.value) || !isnan(s.bytes.value)) {
        put_roofline_result(buf_clear(&r->figures), &r->peaks, &s);
        (s.has_figures ? hold_patch : hold_extend)(r->hold, s.line_id, buf_str(&r->figures));
    }
    hold_done(r->hold, s.line_id);
}

void roofline_wait(struct roofline *r, int64_t slot)
{
    slot_at(r, slot)->waits++;
}

void roofline_done(struct roofline *r, int64_t slot)
{
    struct slot *s = slot_at(r, slot);
    if (--s->waits)
        return;
    settle(r, *s);
    while (r->slots.first < r->slots.end &&
           !ARRAY_GET(struct slot, &r->slots, r->slots.first)->waits)
        ARRAY_SHIFT(struct slot, &r->slots);
}

void roofline_free(struct roofline *r)
{
    peaks_free(&r->peaks);
    array_free(&r->slots);
    map_free(&r->peak_texts);
    buf_free(&r->figures);
    buf_free(&r->patch);
}
