#include "memory_peaks.h"

struct block {
    int64_t address, bytes, number;
};

/* The changes at one address, from the last back to the first. */
struct block_order {
    int64_t address, size, backwards;
};

/* Returns the number of the change that made the peak. `changes` gets all that have an address. */
static int64_t find_peak(struct footprint *f, const struct footprint_change *c,
                         struct memory_peak *peak, struct sorter *changes)
{
    int64_t at_peak = 0;
    uint64_t expected = (uint64_t)(c->in_use - c->bytes);
    for (int64_t number = 0; c; number++, c = c->is_last ? NULL : footprint_next(f)) {
        expected += (uint64_t)c->bytes;
        if (c->in_use > peak->bytes) {
            peak->bytes = c->in_use;
            peak->ts = c->ts;
            peak->step = c->step;
            peak->has_holes = expected != (uint64_t)c->in_use;
            at_peak = number;
        }
        peak->reserved = max64(peak->reserved, c->reserved);
        peak->allocations += c->bytes > 0;
        peak->has_addresses |= c->address != NONE;
        if (c->address != NONE && c->bytes)
            sorter_add(changes, KEY(0, 0, 0), BYTES(((struct block){c->address, c->bytes, number})),
                       c->label);
    }
    return at_peak;
}

/*
 * Addresses need not be unique: some allocators report one for several blocks. So a release ends
 * the latest allocation of its address and its size. But where events are known to be missing, an
 * address that comes again shows that the block before it was released, whatever its size.
 */
static struct sorter *sort_up_to_peak(struct sorter *changes, int64_t at_peak, bool has_holes)
{
    struct sorter *blocks = sorter_new();
    for (const struct item *item; (item = sorter_next(changes));) {
        const struct block *b = item->data;
        if (b->number <= at_peak)
            sorter_add(blocks, KEY(b->address, has_holes ? 0 : llabs(b->bytes), -b->number),
                       BYTES(*b), item->text);
    }
    sorter_free(changes);
    return blocks;
}

static int64_t sum_live(struct sorter *blocks, struct memory_peak *peak, struct tally *holders)
{
    struct block_order last = {NONE, NONE, NONE};
    int64_t live = 0, releases = 0; /* those that have not met their allocation yet */
    bool has_live_block = false;
    for (const struct item *item; (item = sorter_next(blocks));) {
        const struct block *b = item->data;
        const struct block_order at = KEY_AS(struct block_order, item->key);
        const bool is_latest = at.address != last.address || at.size != last.size;
        releases = is_latest ? 0 : releases;
        has_live_block &= at.address == last.address;
        last = at;
        if (b->bytes < 0 || releases || (peak->has_holes && !is_latest)) {
            releases = max64(releases + (b->bytes < 0 ? 1 : -1), 0);
            continue;
        }
        peak->repeats_addresses |= has_live_block;
        has_live_block = true;
        live = min64(live + b->bytes, TIME_LIMIT);
        if (holders)
            tally_add(holders, item->text, b->bytes, NULL);
    }
    sorter_free(blocks);
    return live;
}

bool memory_peak_next(struct footprint *f, struct memory_peak *peak, struct tally *holders)
{
    const struct footprint_change *first = footprint_next(f);
    if (!first)
        return false;
    struct sorter *changes = sorter_new();
    *peak = (struct memory_peak){.src = first->src,
                                 .device = first->device,
                                 .bytes = NONE,
                                 .reserved = NONE,
                                 .has_totals = first->has_totals};
    const int64_t at_peak = find_peak(f, first, peak, changes),
                  live =
                      sum_live(sort_up_to_peak(changes, at_peak, peak->has_holes), peak, holders);
    /* With no allocation at all, the whole peak is from before. */
    peak->has_addresses |= !peak->allocations;
    /* The host's allocator keeps nothing in reserve, and reports 0. */
    peak->reserved = peak->reserved ? peak->reserved : NONE;
    peak->before =
        peak->has_totals && peak->has_addresses && live <= peak->bytes ? peak->bytes - live : NONE;
    /* Without totals, a capture that only releases has not grown. */
    peak->bytes = max64(peak->bytes, 0);
    return true;
}
