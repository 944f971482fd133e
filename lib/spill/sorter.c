#include "spill/sorter.h"

#include "base/heap.h"
#include "spill/blocks.h"

enum { INSERTION_SORT_BELOW = 12, FAN_IN = 128, PREFETCH_AHEAD = 12 };
/* A sorter with less than this share of the budget keeps it. */
enum { WORTH_A_SPILL = 128 };

/* A payload is this header, the data and the text, padded. On disk its key comes first. */
struct sizes {
    uint32_t data, text;
};

struct entry {
    struct key key;
    size_t offset;
};

struct run {
    uint64_t next, end; /* what is still on disk */
    struct buf buffer;
    size_t start;
    struct item head;
    struct str record; /* the head, as it stands on disk */
};

/* A heap of runs, the least head first. Ties go to the earlier run, which keeps the sort stable. */
struct merge {
    struct run *heap[FAN_IN];
    size_t count;
    bool started;
};

struct sorter {
    VEC(struct entry) entries;
    struct buf payloads;
    size_t claim, taken; /* the claim stays when a spill keeps the memory */
    VEC(struct run) runs;
    struct blocks disk;
    struct merge merge;
    bool reading, peeked, exhausted;
    const struct run *waiting; /* the least on disk, while items in memory go before it */
    struct item current;
    size_t index; /* in `all_sorters` */
};

static VEC(struct sorter *) all_sorters;

static size_t payload_size(struct sizes sizes)
{
    return (sizeof sizes + sizes.data + sizes.text + 7) & ~(size_t)7;
}

static struct str unpack(struct key key, const char *payload, struct item *item)
{
    struct sizes sizes;
    memcpy(&sizes, payload, sizeof sizes);
    const char *data = payload + sizeof sizes;
    *item = (struct item){key, data, {data + sizes.data, sizes.text}};
    return (struct str){payload, payload_size(sizes)};
}

static void insertion_sort(struct entry *e, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const struct entry moving = e[i];
        size_t j = i;
        for (; j && key_less(&moving.key, &e[j - 1].key); j--)
            e[j] = e[j - 1];
        e[j] = moving;
    }
}

static void merge_sort(struct entry *e, size_t count, struct entry *spare)
{
    if (count < INSERTION_SORT_BELOW) {
        insertion_sort(e, count);
        return;
    }
    struct entry *right = e + count / 2, *const end = e + count;
    merge_sort(e, count / 2, spare);
    merge_sort(right, count - count / 2, spare);

    struct entry *to = right;
    while (to > e && key_less(&right->key, &to[-1].key))
        to--;
    const struct entry *left = spare, *const left_end = spare + (right - to);
    memcpy(spare, to, (size_t)(right - to) * sizeof *e);
    while (left < left_end)
        *to++ = right < end && key_less(&right->key, &left->key) ? *right++ : *left++;
}

static void sort_entries(struct sorter *s)
{
    struct entry *spare = xrealloc(NULL, s->entries.n / 2 * sizeof *spare);
    merge_sort(s->entries.at, s->entries.n, spare);
    free(spare);
}

static void release_memory(struct sorter *s)
{
    free(s->entries.at);
    memset(&s->entries, 0, sizeof s->entries);
    buf_free(&s->payloads);
    budget_claim(&s->claim, 0);
}

static struct str entry_payload(const struct sorter *s, size_t index, struct item *item)
{
    const struct entry *entries = s->entries.at;
    if (index + PREFETCH_AHEAD < s->entries.n)
        __builtin_prefetch(s->payloads.p + entries[index + PREFETCH_AHEAD].offset);
    return unpack(entries[index].key, s->payloads.p + entries[index].offset, item);
}

static void spill(struct sorter *s)
{
    const uint64_t start = blocks_close(&s->disk);
    struct item item;
    sort_entries(s);
    for (size_t i = 0; i < s->entries.n; i++) {
        buf_add(&s->disk.open, BYTES(s->entries.at[i].key));
        buf_add(&s->disk.open, entry_payload(s, i, &item));
        blocks_end_record(&s->disk);
    }
    vec_push(&s->runs, (struct run){.next = start, .end = blocks_close(&s->disk)});
    s->entries.n = s->payloads.n = 0;
}

struct sorter *sorter_new(void)
{
    struct sorter *s = xzalloc(sizeof *s);
    s->index = all_sorters.n;
    vec_push(&all_sorters, s);
    return s;
}

bool sorters_give_way(void)
{
    struct sorter *largest = NULL;
    for (size_t i = 0; i < all_sorters.n; i++) {
        struct sorter *s = all_sorters.at[i];
        if (!s->reading && (!largest || s->claim > largest->claim))
            largest = s;
    }
    if (!largest || largest->claim < budget_size() / WORTH_A_SPILL)
        return false;
    if (largest->entries.n)
        spill(largest);
    release_memory(largest);
    return true;
}

void sorter_add(struct sorter *s, struct key key, struct str data, struct str text)
{
    const struct sizes sizes = {(uint32_t)data.n, (uint32_t)text.n};
    const size_t offset = s->payloads.n, size = payload_size(sizes);
    memset(buf_room(&s->payloads, size) + size - 8, 0, 8);
    buf_add(&s->payloads, BYTES(sizes));
    buf_add(&s->payloads, data);
    buf_add(&s->payloads, text);
    s->payloads.n = offset + size;
    vec_push(&s->entries, (struct entry){key, offset});
    /* Sorting takes half as many entries again. */
    const size_t used = s->payloads.n + s->entries.n * sizeof(struct entry) * 3 / 2;
    if (used <= s->claim || budget_claim(&s->claim, used))
        return;
    spill(s);
    /* Fresh pages cost more than filling them, so a sorter that has no rival keeps its own. */
    if (used < budget_size() / 8 * 7)
        release_memory(s);
}

static bool run_advance(struct sorter *s, struct run *run)
{
    run->start += run->record.n;
    if (run->start == run->buffer.n && run->next == run->end) {
        buf_free(&run->buffer);
        return false;
    }
    if (run->start == run->buffer.n) {
        run->next = blocks_take(&s->disk, run->next, &run->buffer);
        run->start = 0;
    }
    struct key key;
    run->record.p = run->buffer.p + run->start;
    memcpy(&key, run->record.p, sizeof key);
    run->record.n = sizeof key + unpack(key, run->record.p + sizeof key, &run->head).n;
    return true;
}

static bool run_is_before(void *heap, size_t a, size_t b)
{
    const struct run *x = ((struct run **)heap)[a], *y = ((struct run **)heap)[b];
    return x < y ? !key_less(&y->head.key, &x->head.key) : key_less(&x->head.key, &y->head.key);
}

static const struct heap_order by_head = {run_is_before, heap_swap_pointers};

static void merge_start(struct sorter *s, size_t first)
{
    struct merge *m = &s->merge;
    m->count = 0;
    m->started = false;
    for (size_t i = first; i < s->runs.n && i < first + FAN_IN; i++)
        if (run_advance(s, &s->runs.at[i]))
            m->heap[m->count++] = &s->runs.at[i];
    heap_make(by_head, m->heap, m->count);
}

static const struct run *merge_next(struct sorter *s)
{
    struct merge *m = &s->merge;
    if (m->started && m->count) {
        if (!run_advance(s, m->heap[0]))
            m->heap[0] = m->heap[--m->count];
        heap_sink(by_head, m->heap, m->count, 0);
    }
    m->started = true;
    return m->count ? m->heap[0] : NULL;
}

/* Merges every FAN_IN runs into one, in a new file. */
static void merge_pass(struct sorter *s)
{
    struct blocks merged = {0};
    size_t count = 0;
    for (size_t first = 0; first < s->runs.n; first += FAN_IN) {
        const uint64_t start = blocks_close(&merged);
        merge_start(s, first);
        for (const struct run *run; (run = merge_next(s)); blocks_end_record(&merged))
            buf_add(&merged.open, run->record);
        s->runs.at[count++] = (struct run){.next = start, .end = blocks_close(&merged)};
    }
    s->runs.n = count;
    blocks_free(&s->disk);
    s->disk = merged;
}

void sorter_read_in_place(struct sorter *s)
{
    s->reading = true;
    sort_entries(s);
    while (s->runs.n > FAN_IN)
        merge_pass(s);
    merge_start(s, 0);
}

/* With some on disk anyway, the rest goes too: whatever takes the items will want the memory. */
static void start_reading(struct sorter *s)
{
    if (s->runs.n) {
        spill(s);
        release_memory(s);
    }
    sorter_read_in_place(s);
}

/* What is in memory came last, so it loses ties. */
static bool find_next(struct sorter *s)
{
    const struct run *run = s->waiting ? s->waiting : merge_next(s);
    const bool is_in_memory =
        s->taken < s->entries.n && (!run || key_less(&s->entries.at[s->taken].key, &run->head.key));
    s->waiting = is_in_memory ? run : NULL;
    if (is_in_memory)
        entry_payload(s, s->taken++, &s->current);
    else if (run)
        s->current = run->head;
    return is_in_memory || run;
}

const struct item *sorter_peek(struct sorter *s)
{
    if (!s->reading)
        start_reading(s);
    if (!s->peeked && !s->exhausted)
        s->exhausted = !find_next(s);
    s->peeked = true;
    if (!s->exhausted)
        return &s->current;
    release_memory(s);
    blocks_free(&s->disk);
    return NULL;
}

const struct item *sorter_next(struct sorter *s)
{
    const struct item *item = sorter_peek(s);
    s->peeked = false;
    return item;
}

void sorter_free(struct sorter *s)
{
    if (!s)
        return;
    release_memory(s);
    vec_each (struct run, run, &s->runs)
        buf_free(&run->buffer);
    free(s->runs.at);
    blocks_free(&s->disk);
    struct sorter *last = all_sorters.at[--all_sorters.n];
    all_sorters.at[last->index = s->index] = last;
    free(s);
}
