#include "spill/hold.h"

#include "stream/stream.h"

enum { COPY_STEP = 64 << 10, PACE_STEP = 16 << 10, MOST_KEYS = 24 };

struct held {
    uint64_t offset, inserted_line_at;
    uint32_t length, inserted_line_length;
    uint32_t splice_at; /* where new members go; 0 if the line has too many keys to tell */
    int16_t waits;
    bool is_extended, is_patched;
    uint16_t keys[MOST_KEYS]; /* the hashes of its fields' names, then zeros */
};

/* Never zero. Names with one hash are rare, and only cost time. */
static uint16_t key_hash_of(struct escaped key)
{
    const uint32_t head = key.n ? (uint8_t)key.p[0] : 0;
    uint32_t tail = 0;
    if (key.n >= sizeof tail)
        memcpy(&tail, key.p + key.n - sizeof tail, sizeof tail);
    return (uint16_t)((tail + (head << 4) + (uint32_t)key.n) * 0x9e3779b1U >> 16 | 1);
}

static void add_line(struct hold *h, const struct event *e)
{
    paged_add(&h->lines, e->line);
    if (h->lines.size % PAGE_BYTES)
        *paged_at(&h->lines, h->lines.size++, true) = '\n';
    else
        paged_add(&h->lines, str_of("\n"));
    stream_count(!is_record(e));
}

static bool is_empty(const struct hold *h)
{
    return h->written == h->lines.size;
}

/* `args` stays the last member. */
static size_t splice_point(const struct event *e)
{
    static const char key[] = ",\"" F_ARGS "\":";
    const size_t last = e->line.n - 1, length = strlen(key) + e->args.n;
    if (!e->args.p || length > last)
        return last;
    const struct str member = {e->line.p + last - length, length};
    return str_starts(member, key) && str_equal(str_from(member, strlen(key)), e->args)
               ? last - length
               : last;
}

int64_t hold_add(struct hold *h, const struct event *e)
{
    struct held held = {.offset = h->lines.size, .length = (uint32_t)e->line.n};
    if (e->fields.n <= MOST_KEYS)
        held.splice_at = (uint32_t)splice_point(e);
    for (size_t i = 0; held.splice_at && i < e->fields.n; i++)
        held.keys[i] = key_hash_of(e->fields.at[i].key);
    add_line(h, e);
    ARRAY_PUSH(&h->held, held);
    return patches_new_line(&h->patches);
}

void hold_pass(struct hold *h, const struct event *e)
{
    if (is_empty(h))
        stream_pass(e);
    else
        add_line(h, e);
}

void hold_append(struct hold *h, struct str line, bool is_event)
{
    if (is_empty(h))
        output_write(line);
    else
        paged_add(&h->lines, line);
    stream_count(is_event);
}

void hold_wait(struct hold *h, int64_t line_id)
{
    ARRAY_EDIT(struct held, &h->held, line_id)->waits++;
}

void hold_done(struct hold *h, int64_t line_id)
{
    ARRAY_EDIT(struct held, &h->held, line_id)->waits--;
}

void hold_patch(struct hold *h, int64_t line_id, struct str members)
{
    if (!members.n)
        return;
    ARRAY_EDIT(struct held, &h->held, line_id)->is_patched = true;
    patches_add(&h->patches, line_id, members);
}

void hold_extend(struct hold *h, int64_t line_id, struct str members)
{
    ARRAY_EDIT(struct held, &h->held, line_id)->is_extended = true;
    patches_add(&h->patches, line_id, members);
}

void hold_follow(struct hold *h, int64_t line_id, struct str line)
{
    struct held *held = ARRAY_EDIT(struct held, &h->held, line_id);
    held->inserted_line_at = h->inserted_lines.size;
    held->inserted_line_length = (uint32_t)line.n;
    paged_add(&h->inserted_lines, line);
    stream_count(1);
}

static void write_until(struct hold *h, uint64_t end)
{
    while (h->written < end) {
        const size_t count = end - h->written < COPY_STEP ? (size_t)(end - h->written) : COPY_STEP;
        paged_copy(&h->lines, h->written, count, output());
        paged_drop_before(&h->lines, h->written += count);
    }
}

static bool has_key_hash(const uint16_t *key_hashes, uint16_t key_hash)
{
    typedef uint16_t lanes __attribute__((vector_size(SIMD_WIDTH)));
    simd found = {0};
    for (size_t at = 0; at < MOST_KEYS * sizeof *key_hashes; at += SIMD_WIDTH)
        found |= (simd)((lanes)simd_at((const char *)key_hashes + at) == key_hash);
    return simd_bits(found);
}

/* Most patches only add members, and so need no parsing of their line. Leaves those in `added`. */
static bool only_adds(const struct held *held, struct str patch, struct buf *added)
{
    uint16_t earlier[MOST_KEYS] = {0};
    size_t count = 0;
    const char *from = patch.p;
    for (struct member m; member_next(&patch, &m);) {
        const uint16_t key_hash = key_hash_of(m.key);
        if (count == MOST_KEYS || has_key_hash(held->keys, key_hash) ||
            has_key_hash(earlier, key_hash) || is_fixed_key(m.key.bytes))
            return false;
        if (str_is(m.value, "null")) {
            buf_add(added, str_between(from, m.key.p - strlen(",\"")));
            from = patch.p;
        } else {
            earlier[count++] = key_hash;
        }
    }
    buf_add(added, str_between(from, patch.p));
    return true;
}

static void write_first_held(struct hold *h)
{
    const struct held held = *ARRAY_GET(struct held, &h->held, h->held.first);
    const struct str patch =
        held.is_patched || held.is_extended ? patches_of(&h->patches, h->held.first) : NO_STR;
    if (patch.n && held.splice_at && !held.is_patched) {
        write_until(h, held.offset + held.splice_at);
        output_write(patch);
    } else if (patch.n && held.splice_at && only_adds(&held, patch, buf_clear(&h->line))) {
        write_until(h, held.offset + held.splice_at);
        output_write(buf_str(&h->line));
    } else if (patch.n) {
        write_until(h, held.offset);
        paged_copy(&h->lines, held.offset, held.length, buf_clear(&h->line));
        event_parse(&h->event, buf_str(&h->line));
        event_patch(&h->event, patch);
        event_write(output(), &h->event);
        h->written += held.length + 1;
    }
    if (held.inserted_line_length) {
        write_until(h, held.offset + held.length + 1);
        paged_copy(&h->inserted_lines, held.inserted_line_at, held.inserted_line_length, output());
    }
    ARRAY_SHIFT(struct held, &h->held);
    patches_forget_oldest(&h->patches);
}

static void release_until(struct hold *h, uint64_t limit)
{
    while (h->held.first < h->held.end) {
        const struct held *first = ARRAY_GET(struct held, &h->held, h->held.first);
        if (first->waits || first->offset >= limit) {
            limit = first->offset < limit ? first->offset : limit;
            break;
        }
        write_first_held(h);
    }
    write_until(h, h->lines.size < limit ? h->lines.size : limit);
}

void hold_release(struct hold *h)
{
    release_until(h, UINT64_MAX);
}

void hold_release_some(struct hold *h)
{
    const uint64_t added = h->lines.size - h->paced;
    if (added < PACE_STEP)
        return;
    h->paced = h->lines.size;
    release_until(h, h->written + added + added / 2);
}

void hold_finish(struct hold *h)
{
    while (h->held.first < h->held.end)
        write_first_held(h);
    write_until(h, h->lines.size);
    paged_free(&h->lines);
    paged_free(&h->inserted_lines);
    array_free(&h->held);
    patches_free(&h->patches);
    event_free(&h->event);
    buf_free(&h->line);
    *h = (struct hold){0};
}
