#include "stream/catalog.h"

struct stored {
    struct event record;
    struct buf line;
};

void catalog_update(struct catalog *c, const struct event *record)
{
    const int64_t device = record->kind == KIND_DEVICE ? or_else(record->device, 0) : NONE;
    struct buf update = {0}, merged = {0};
    bool is_new;
    c->records.value_size = sizeof(struct stored);
    struct stored *stored = map_intern(&c->records, IDS(record->src, device), &is_new);
    if (is_new)
        stored->record = event_of(record->kind);

    event_write(&update, record);
    event_patch(&stored->record, str_from(str_after(buf_str(&update), kind_name(record->kind)), 1));
    event_write(&merged, &stored->record);
    buf_free(&update);
    buf_free(&stored->line);
    stored->line = merged;
    event_parse(&stored->record, str_head(buf_str(&merged), merged.n - 1));
}

static const struct event *find(const struct catalog *c, int64_t src, int64_t device)
{
    static const struct event blank = {.kind = KIND_UNKNOWN};
    const struct stored *stored = map_find(&c->records, IDS(src, device));
    return stored ? &stored->record : &blank;
}

const struct event *catalog_source(const struct catalog *c, int64_t src)
{
    return find(c, src, NONE);
}

const struct event *catalog_device(const struct catalog *c, int64_t src, int64_t device)
{
    return find(c, src, or_else(device, 0));
}

const struct event *catalog_at(const struct catalog *c, size_t index)
{
    const struct stored *stored = map_at(&c->records, index);
    return stored ? &stored->record : NULL;
}

bool catalog_has_flag(const struct catalog *c, const char *key)
{
    map_each (const struct stored, stored, &c->records)
        if (event_flag(&stored->record, key))
            return true;
    return false;
}

void catalog_free(struct catalog *c)
{
    map_each (struct stored, stored, &c->records) {
        event_free(&stored->record);
        buf_free(&stored->line);
    }
    map_free(&c->records);
}

bool goes_by_row(const struct catalog *c, const struct event *e)
{
    return e->id != NONE && str_is(event_string(catalog_source(c, e->src), F_ORDER).bytes, "row");
}

int64_t place_in_program(const struct catalog *c, const struct event *e)
{
    return goes_by_row(c, e) ? e->id
           : is_work(e)      ? or_else(event_time(e, F_LAUNCH_TS), e->ts)
                             : e->ts;
}

void buf_device_label(struct buf *b, const struct catalog *c, int64_t src, int64_t device)
{
    const int64_t rank = event_int(catalog_source(c, src), F_RANK);
    if (rank != NONE)
        buf_printf(b, "rank %" PRId64 " ", rank);
    else if (src || catalog_source(c, 1)->kind == KIND_SOURCE)
        buf_printf(b, "src %" PRId64 " ", src);
    buf_printf(b, "dev %" PRId64, or_else(device, 0));
}
