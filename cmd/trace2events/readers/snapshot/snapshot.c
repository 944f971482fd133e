/*
 * The pickle that torch.cuda.memory._dump_snapshot() writes.
 *
 *   {"segments": [{"device": 0, "total_size": 2097152, "blocks": [{"state": "active_allocated", ...
 *    "device_traces": [[{"action": "alloc", "addr": 4096, "size": 512, "time_us": ..., "frames":
 * ...
 *   -> {"kind":"alloc","ts":0,"device":0,"name":"alloc","bytes":512,"allocated_bytes":...}
 *
 * `segments` is the state at the end. Each device's history leads up to it, but may begin in
 * mid-run, so the totals at its start are worked out backwards:
 *
 *   in use at the start = in use at the end - allocated in the history + freed in it
 *
 * Sizes are those that were asked for, since the history has no others. A block is in use until
 * its release is completed, which may be after the program let go of it.
 */
#include "analysis/footprint.h"
#include "containers/pickle_load.h"
#include "readers/readers.h"
#include "snapshot_frames.h"
#include "spill/dictionary.h"

/* PyTorch's device index is a signed byte. */
enum { MOST_DEVICES = 128 };

/* The arithmetic is unsigned, so that absurd sizes wrap round, and are refused later. */
struct totals {
    uint64_t in_use, reserved;
};

/* An entry of the history, or a block that is older than the history. */
struct change {
    const char *name; /* NULL for an entry that is not written */
    int64_t ts, bytes, address, stack;
    struct totals growth;
    bool has_failed;
};

struct snapshot {
    struct pickle pickle;
    struct source *source;
    struct frames frames;
    int64_t segments, events_written, records_read;
    struct buf word, extra;
    /* Of the device that is being read: */
    int64_t device, history, now;
    struct totals totals;
    struct dictionary allocated; /* the addresses that its history allocates */
};

bool snapshot_probe(struct str head)
{
    const struct str start = str_head(head, 256);
    return pickle_probe(head) && (str_has(start, "device_traces") || str_has(start, "total_size"));
}

static int64_t integer_in(struct snapshot *s, int64_t record, const char *key)
{
    return pickle_integer(&s->pickle, pickle_get(&s->pickle, record, key));
}

static int64_t size_in(struct snapshot *s, int64_t record, const char *key)
{
    return max64(integer_in(s, record, key), 0);
}

static struct str word_in(struct snapshot *s, int64_t record, const char *key)
{
    return pickle_text(&s->pickle, pickle_get(&s->pickle, record, key), &s->word);
}

/* Each is an object, and is read twice. Lists that share theirs could stand for a vast history. */
static void count_record(struct snapshot *s)
{
    if (++s->records_read > 2 * s->pickle.objects.end)
        die("%s: this pickle has more blocks and entries than objects, so PyTorch did not write "
            "it; "
            "dump the snapshot again",
            s->source->path);
}

static struct change entry_of(struct snapshot *s, int64_t entry)
{
    count_record(s);
    const int64_t size = size_in(s, entry, "size"), time_us = integer_in(s, entry, "time_us");
    struct change c = {.ts = time_us > 0 && time_us < TIME_LIMIT / 1000 ? 1000 * time_us : NONE,
                       .bytes = size,
                       .address = integer_in(s, entry, "addr"),
                       .stack = pickle_get(&s->pickle, entry, "frames")};
    const struct str action = word_in(s, entry, "action");
    if (str_is(action, "alloc")) {
        c.name = "alloc";
        c.growth.in_use = (uint64_t)size;
    } else if (str_is(action, "free_completed") || str_is(action, "free")) {
        c = (struct change){"free", c.ts, -size, c.address, .growth.in_use = (uint64_t)-size};
    } else if (str_is(action, "oom")) {
        c = (struct change){"out of memory", c.ts, size, NONE, c.stack, .has_failed = true};
    } else if (str_is(action, "segment_alloc") || str_is(action, "segment_map")) {
        c.growth.reserved = (uint64_t)size;
    } else if (str_is(action, "segment_free") || str_is(action, "segment_unmap")) {
        c.growth.reserved = (uint64_t)-size;
    }
    return c;
}

/* Without times, only `id` keeps the order. */
static void apply(struct snapshot *s, const struct change *c)
{
    s->totals.in_use += c->growth.in_use;
    s->totals.reserved += c->growth.reserved;
    s->now = max64(s->now, c->ts);
    if (!c->name)
        return;
    struct event e = event_of(KIND_ALLOC);
    e.ts = s->now;
    e.id = e.ts == NONE ? ++s->events_written : NONE;
    e.device = s->device;
    e.name = escaped_of(c->name);
    put_int(buf_clear(&s->extra), F_BYTES, c->bytes);
    put_flag(&s->extra, F_FAILED, c->has_failed);
    if (c->address != NONE) {
        put_key(&s->extra, F_ADDRESS);
        buf_printf(&s->extra, "\"0x%" PRIx64 "\"", (uint64_t)c->address);
    }
    put_int(&s->extra, F_ALLOCATED_BYTES, (int64_t)s->totals.in_use);
    put_int(&s->extra, F_RESERVED_BYTES, (int64_t)s->totals.reserved);
    if (c->stack != PICKLE_NONE)
        put_holder(&s->frames, &s->extra, c->stack);
    source_emit(s->source, e, buf_str(&s->extra));
}

/* In the oldest files a block has no address, and its stack lies in a history of its own. */
static struct change block_of(struct snapshot *s, int64_t block, uint64_t address)
{
    struct pickle *p = &s->pickle;
    struct pickle_walk history = pickle_walk(p, pickle_get(p, block, "history"));
    int64_t latest = block;
    count_record(s);
    pickle_next(p, &history, &latest);
    const int64_t size =
        max64(0, or_else(integer_in(s, block, "requested_size"),
                         or_else(integer_in(s, latest, "real_size"), size_in(s, block, "size"))));
    return (struct change){"older block",
                           NONE,
                           size,
                           or_else(integer_in(s, block, "address"), (int64_t)address),
                           pickle_get(p, latest, "frames"),
                           .growth.in_use = (uint64_t)size};
}

typedef void block_visitor(struct snapshot *s, const struct change *block);

/* Visits the device's blocks that are in use at the end. Returns what it then has reserved. */
static uint64_t visit_blocks(struct snapshot *s, block_visitor *visit)
{
    struct pickle *p = &s->pickle;
    struct pickle_walk segments = pickle_walk(p, s->segments);
    uint64_t reserved = 0;
    for (int64_t segment, block; pickle_next(p, &segments, &segment);) {
        if (integer_in(s, segment, "device") != s->device)
            continue;
        struct pickle_walk blocks = pickle_walk(p, pickle_get(p, segment, "blocks"));
        for (uint64_t address = (uint64_t)integer_in(s, segment, "address");
             pickle_next(p, &blocks, &block); address += (uint64_t)size_in(s, block, "size")) {
            const struct change c = block_of(s, block, address);
            if (str_starts(word_in(s, block, "state"), "active"))
                visit(s, &c);
        }
        reserved += (uint64_t)size_in(s, segment, "total_size");
    }
    return reserved;
}

/* Such a block was in use all along, and its stack still tells who holds it. */
static bool is_known_older(struct snapshot *s, const struct change *block)
{
    struct pickle_walk stack = pickle_walk(&s->pickle, block->stack);
    int64_t frame;
    return pickle_next(&s->pickle, &stack, &frame) &&
           dictionary_find(&s->allocated, BYTES(block->address)) == NONE;
}

static void count_block(struct snapshot *s, const struct change *block)
{
    if (!is_known_older(s, block))
        s->totals.in_use += block->growth.in_use;
}

static void emit_older_block(struct snapshot *s, const struct change *block)
{
    if (is_known_older(s, block))
        apply(s, block);
}

/* Takes the whole history off the totals, and notes when it starts. */
static void rewind_history(struct snapshot *s)
{
    struct pickle_walk history = pickle_walk(&s->pickle, s->history);
    for (int64_t entry; pickle_next(&s->pickle, &history, &entry);) {
        const struct change c = entry_of(s, entry);
        s->now = or_else(s->now, c.ts);
        s->totals.in_use -= c.growth.in_use;
        s->totals.reserved -= c.growth.reserved;
        if (c.name && c.bytes > 0 && !c.has_failed)
            dictionary_intern(&s->allocated, BYTES(c.address), NULL);
    }
}

/* Returns whether the history has any allocation. */
static bool read_device(struct snapshot *s)
{
    struct pickle_walk history = pickle_walk(&s->pickle, s->history);
    s->totals = (struct totals){0};
    s->now = NONE;
    rewind_history(s);
    const uint64_t reserved = visit_blocks(s, count_block);
    s->totals.reserved += reserved;
    if (s->totals.reserved)
        apply(s, &(struct change){"start", NONE, NONE, NONE, .has_failed = false});
    visit_blocks(s, emit_older_block);
    for (int64_t entry; pickle_next(&s->pickle, &history, &entry);) {
        const struct change c = entry_of(s, entry);
        apply(s, &c);
    }
    const bool has_history = dictionary_count(&s->allocated) > 0;
    dictionary_free(&s->allocated);
    return has_history;
}

static int64_t device_count(struct snapshot *s)
{
    struct pickle_walk segments = pickle_walk(&s->pickle, s->segments);
    int64_t highest = -1;
    for (int64_t segment; pickle_next(&s->pickle, &segments, &segment);)
        highest = max64(highest, integer_in(s, segment, "device"));
    return min64(highest, MOST_DEVICES) + 1;
}

/* torch.cuda.memory_snapshot() gives only the segments. */
static void read_devices(struct snapshot *s)
{
    struct pickle *p = &s->pickle;
    s->segments =
        pickle_type(p, p->root) == PICKLE_LIST ? p->root : pickle_get(p, p->root, "segments");
    if (pickle_type(p, s->segments) != PICKLE_LIST)
        die("%s: this pickle has no list of segments; write it with "
            "torch.cuda.memory._dump_snapshot()",
            s->source->path);
    struct pickle_walk histories = pickle_walk(p, pickle_get(p, p->root, "device_traces"));
    bool has_history = false;
    for (const int64_t count = device_count(s);; s->device++) {
        s->history = PICKLE_NONE;
        if (!pickle_next(p, &histories, &s->history) && s->device >= count)
            break;
        if (s->device == MOST_DEVICES)
            die("%s: this snapshot is past the limit of %d devices, so it is damaged; dump it "
                "again",
                s->source->path, MOST_DEVICES);
        has_history |= read_device(s);
    }
    if (!has_history)
        warning("%s: this snapshot has no history, so its peak is only the state at its end; call "
                "torch.cuda.memory._record_memory_history() before the run",
                s->source->path);
}

void snapshot_read(struct input *in)
{
    struct snapshot *s = xzalloc(sizeof *s);
    s->source = source_open(in->name, "snapshot");
    s->pickle = pickle_load(in);
    s->frames.pickle = &s->pickle;
    if (s->pickle.root != PICKLE_NONE)
        read_devices(s);
    source_close(s->source);
    frames_free(&s->frames);
    pickle_free(&s->pickle);
    buf_free(&s->word);
    buf_free(&s->extra);
    free(s);
}
