#include "memory_failures.h"

#include "analysis/footprint.h"
#include "table/names.h"
#include "table/page.h"

/* When one rank runs out of memory, most do. */
enum { DEVICES_NAMED = 2 };

struct memory_failures memory_failures_new(void)
{
    return (struct memory_failures){MAP_OF(struct memory_failure)};
}

void memory_failures_see(struct memory_failures *f, const struct event *e)
{
    if (!is_failed_alloc(e))
        return;
    const int64_t src = or_else(e->src, 0);
    struct memory_failure *last = map_intern(&f->by_device, IDS(src, e->device), NULL);
    if (last->count++ && e->ts < last->ts)
        return;
    const struct escaped holder = event_string(e, event_has(e, F_CALLER) ? F_CALLER : F_OP);
    free(last->holder);
    *last = (struct memory_failure){src,
                                    e->device,
                                    last->count,
                                    e->ts,
                                    event_int(e, F_BYTES),
                                    event_int(e, F_ALLOCATED_BYTES),
                                    event_int(e, F_RESERVED_BYTES),
                                    holder.n ? str_copy(holder.bytes) : NULL};
}

const struct memory_failure *memory_failure_of(const struct memory_failures *f, int64_t src,
                                               int64_t device)
{
    return map_find(&f->by_device, IDS(src, device));
}

void buf_memory_label(struct buf *b, const struct catalog *catalog, int64_t src, int64_t device)
{
    buf_device_label(buf_clear(b), catalog, src, device);
    if (device == NONE && str_has(buf_str(b), "dev ")) {
        b->n = str_before(buf_str(b), "dev ").n;
        buf_text(b, "host");
    }
}

static void say_size(struct buf *text, const char *before, int64_t bytes, const char *after)
{
    if (bytes <= 0)
        return;
    buf_text(text, before);
    buf_cell(text, &(struct column){.type = CELL_BYTES}, &INT(bytes));
    buf_text(text, after);
}

static void note_failure(const struct memory_failure *f, const struct catalog *catalog,
                         struct table *t)
{
    struct buf text = {0}, scratch = {0};
    buf_memory_label(&text, catalog, f->src, f->device);
    buf_text(&text, ": a request");
    say_size(&text, " for ", f->bytes, "");
    if (f->holder) {
        buf_text(&text, " by ");
        buf_printable(&text, without_folders(unescape(as_escaped(str_of(f->holder)), &scratch)));
    }
    buf_text(&text, " failed");
    say_size(&text, ", with ", f->in_use, " in use");
    say_size(&text, f->in_use > 0 ? " and " : ", with ", f->reserved, " reserved");
    if (f->count > 1)
        buf_printf(&text, " (the last of %" PRId64 " that failed)", f->count);
    table_note(t, "Out of memory on %s.", buf_cstr(&text));
    buf_free(&text);
    buf_free(&scratch);
}

void memory_failures_note(const struct memory_failures *f, const struct catalog *catalog,
                          struct table *t)
{
    const size_t count = f->by_device.values.n;
    for (size_t i = 0; i < count && i < DEVICES_NAMED; i++)
        note_failure(map_at(&f->by_device, i), catalog, t);
    if (count > DEVICES_NAMED)
        table_note(t, "In all, %zu devices ran out of memory.", count);
}

void memory_failures_free(struct memory_failures *f)
{
    map_each (struct memory_failure, failure, &f->by_device)
        free(failure->holder);
    map_free(&f->by_device);
}
