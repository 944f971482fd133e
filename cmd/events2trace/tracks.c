#include "tracks.h"

#include "base/diag.h"
#include "writer.h"

/* Past these, events share: no viewer shows so many, and memory and searches must stay small. */
enum { MOST_LANES = 256, MOST_PROCESSES = 20000, MOST_ROWS = 50000, MOST_THREADS = 100000 };
enum { LONGEST_NAME = 512 };

/* As the number of a process or a row: the one for all that found no room. */
#define THE_REST (INT64_MAX - 1)

struct process {
    int64_t src, number;
    bool is_device;
    char *name;
};

struct lane {
    int64_t tid, last_start;
    VEC(int64_t) ends; /* of the slices still open, outermost first */
};

struct row {
    const struct process *process;
    int64_t number;
    char *name; /* of a thread, or of a row on a device that is no stream of work */
    VEC(struct lane) lanes;
};

struct tracks tracks_new(void)
{
    return (struct tracks){
        .processes = MAP_OF(struct process), .rows = MAP_OF(struct row), .names = sorter_new()};
}

/* Cuts between characters, so that the text stays valid. */
static struct str clipped(struct escaped name)
{
    size_t length = str_head(name.bytes, LONGEST_NAME).n;
    while (length < name.n && length && !is_escaped_text(str_head(name.bytes, length)))
        length--;
    return str_head(name.bytes, length);
}

struct named_thread {
    int64_t src, pid, tid; /* a process has no tid */
};

void tracks_name(struct tracks *t, const struct event *record)
{
    if (record->name.n)
        sorter_add(t->names, KEY(or_else(record->src, 0), record->pid, record->tid), NO_STR,
                   clipped(record->name));
}

static struct process *process_of(struct tracks *t, const struct event *e)
{
    const bool is_device = e->device != NONE || is_work(e);
    struct process wanted = {e->src, is_device ? or_else(e->device, 0) : e->pid, is_device, NULL};
    struct process *process = map_find(&t->processes, IDS(wanted.src, wanted.number, is_device));
    if (process)
        return process;
    if (t->processes.values.n >= MOST_PROCESSES && wanted.number != PATH_PROCESS)
        wanted = (struct process){0, THE_REST, is_device, NULL};
    process = map_intern(&t->processes, IDS(wanted.src, wanted.number, is_device), NULL);
    *process = wanted;
    return process;
}

int64_t tracks_process(struct tracks *t, const struct event *e)
{
    return (int64_t)map_index(process_of(t, e)) + 1;
}

#define ROW_KEY(process, number, label)                                                            \
    IDS((int64_t)map_index(process), number, (int64_t)str_hash(label, 0))

static struct row *row_of(struct tracks *t, const struct event *e)
{
    const struct process *process = process_of(t, e);
    const bool is_device = process->is_device;
    struct escaped label = !is_device || is_work(e) || e->kind == KIND_FLOW ? NO_ESCAPED
                           : event_has(e, F_CAT)                            ? event_string(e, F_CAT)
                                                                            : e->kind_name;
    int64_t number = is_device ? e->stream : e->tid;
    struct row *row = map_find(&t->rows, ROW_KEY(process, number, label.bytes));
    if (row && process->number != THE_REST)
        return row;
    if (process->number == THE_REST ||
        (t->rows.values.n >= MOST_ROWS && process->number != PATH_PROCESS)) {
        number = THE_REST;
        label = NO_ESCAPED;
        t->crowded_out++;
    }
    bool is_new;
    row = map_intern(&t->rows, ROW_KEY(process, number, label.bytes), &is_new);
    if (is_new)
        *row = (struct row){.process = process,
                            .number = number,
                            .name = label.n ? str_copy(clipped(label)) : NULL};
    return row;
}

static struct lane *lane_at(struct tracks *t, struct row *row, size_t index, int64_t now)
{
    if (index == row->lanes.n)
        vec_push(&row->lanes, (struct lane){.tid = ++t->threads});
    struct lane *lane = &row->lanes.at[index];
    while (lane->ends.n && lane->ends.at[lane->ends.n - 1] <= now)
        lane->ends.n--;
    return lane;
}

static struct spot spot_of(const struct row *row, const struct lane *lane)
{
    return (struct spot){(int64_t)map_index(row->process) + 1, lane->tid};
}

/* A slice nests on the lane if it ends by then. */
static int64_t open_until(const struct lane *lane)
{
    return lane->ends.n ? lane->ends.at[lane->ends.n - 1] : INT64_MAX;
}

struct spot tracks_place(struct tracks *t, const struct event *e)
{
    struct row *row = row_of(t, e);
    const int64_t end = e->ts + event_dur(e);
    struct lane *lane = lane_at(t, row, 0, e->ts);
    const size_t lanes = t->threads < MOST_THREADS ? MOST_LANES : row->lanes.n;
    for (size_t i = 1; i < lanes && open_until(lane) < end; i++)
        lane = lane_at(t, row, i, e->ts);
    if (end < open_until(lane))
        vec_push(&lane->ends, end);
    lane->last_start = e->ts;
    return spot_of(row, lane);
}

struct spot tracks_locate(struct tracks *t, const struct event *e)
{
    struct row *row = row_of(t, e);
    size_t best = 0;
    int64_t nearest = INT64_MAX;
    lane_at(t, row, 0, e->ts);
    for (size_t i = 0; i < row->lanes.n; i++) {
        const struct lane *lane = lane_at(t, row, i, e->ts);
        const int64_t distance =
            lane->ends.n ? min64(e->ts - lane->last_start, open_until(lane) - e->ts) : INT64_MAX;
        best = distance < nearest ? i : best;
        nearest = min64(nearest, distance);
    }
    return spot_of(row, &row->lanes.at[best]);
}

static void write_metadata(struct spot at, const char *what, struct str name, int64_t sort_index)
{
    for (size_t i = 0; i < 2; i++) {
        struct buf *out = writer_start('M', NO_STR, NO_STR, at, NONE);
        buf_printf(out, ",\"name\":\"%s_%s\",\"args\":{", what, i ? "sort_index" : "name");
        put_escaped(out, "name", as_escaped(i ? NO_STR : name));
        put_int(out, "sort_index", i ? sort_index : NONE);
        buf_text(out, "}}");
    }
}

/* Only the names of what was drawn are kept. Of two for one thread, the later wins. */
static void apply_names(struct tracks *t)
{
    for (const struct item *item; (item = sorter_next(t->names));) {
        const struct named_thread named = KEY_AS(struct named_thread, item->key);
        struct process *process = map_find(&t->processes, IDS(named.src, named.pid, false));
        struct row *row = process ? map_find(&t->rows, ROW_KEY(process, named.tid, NO_STR)) : NULL;
        char **name = process && named.tid == NONE ? &process->name : row ? &row->name : NULL;
        if (!name)
            continue;
        free(*name);
        *name = str_copy(item->text);
    }
}

void buf_process_label(struct buf *b, const struct catalog *catalog, int64_t src, int64_t device)
{
    const size_t from = b->n;
    buf_device_label(b, catalog, src, device);
    if (device != NONE)
        return;
    b->n = from + str_before(str_from(buf_str(b), from), "dev ").n;
    buf_text(b, "host");
}

static void name_process(const struct process *p, const struct catalog *catalog, struct buf *text)
{
    const struct event *source = catalog_source(catalog, p->src);
    const struct str name =
        p->is_device ? catalog_device(catalog, p->src, p->number)->name.bytes : str_of(p->name);
    const struct str predicted = event_json(source, F_PREDICTED);
    const int64_t rank = or_else(event_int(source, F_RANK), p->src) & 0xffff;
    int64_t order = rank * 1024 + (p->is_device ? 1 + (p->number & 0x1ff) : 0);
    if (p->number == PATH_PROCESS) {
        buf_set(text, str_of("critical path"));
        order = -1;
    } else if (p->number == THE_REST) {
        buf_set(text, str_of(p->is_device ? "other devices" : "other processes"));
        order = INT32_MAX;
    } else {
        buf_process_label(buf_clear(text), catalog, p->src, p->is_device ? p->number : NONE);
        buf_text(text, name.n ? ": " : "");
        buf_add(text, name);
    }
    buf_text(text, predicted.p && !str_is(predicted, "false") ? " (predicted)" : "");
    write_metadata((struct spot){(int64_t)map_index(p) + 1, 0}, "process", buf_str(text), order);
}

static void name_row(const struct row *row, struct buf *text)
{
    const bool is_device = row->process->is_device;
    const char *own = row->process->number == PATH_PROCESS ? "path"
                      : row->number == THE_REST ? (is_device ? "other streams" : "other threads")
                      : row->number == STAND_IN_THREAD && !is_device ? "launches"
                                                                     : NULL;
    const char *plain =
        row->number != NONE ? (is_device ? "stream" : "thread") : (is_device ? "work" : "host");
    buf_set(text, str_of(own ? own : row->name ? row->name : plain));
    if (!own && row->number != NONE && (is_device || !row->name))
        buf_printf(text, " %" PRId64, row->number);
}

static void name_lanes(const struct row *row, struct buf *text)
{
    vec_each (const struct lane, lane, &row->lanes) {
        const int64_t index = lane - row->lanes.at;
        name_row(row, text);
        if (index)
            buf_printf(text, " (lane %" PRId64 ")", index + 1);
        write_metadata(spot_of(row, lane), "thread", buf_str(text),
                       (int64_t)map_index(row) * MOST_LANES + index);
    }
}

static void tracks_free(struct tracks *t)
{
    map_each (struct process, process, &t->processes)
        free(process->name);
    map_each (struct row, row, &t->rows) {
        vec_each (struct lane, lane, &row->lanes)
            free(lane->ends.at);
        free(row->lanes.at);
        free(row->name);
    }
    sorter_free(t->names);
    map_free(&t->rows);
    map_free(&t->processes);
}

void tracks_finish(struct tracks *t, const struct catalog *catalog)
{
    struct buf text = {0};
    apply_names(t);
    map_each (const struct process, process, &t->processes)
        name_process(process, catalog, &text);
    map_each (const struct row, row, &t->rows)
        name_lanes(row, &text);
    if (t->crowded_out)
        warning("there are too many threads and streams to draw apart, so %" PRId64
                " events share tracks named 'other'; eventselect can cut the stream down",
                t->crowded_out);
    tracks_free(t);
    buf_free(&text);
}
