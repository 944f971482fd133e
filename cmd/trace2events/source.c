#include "source.h"

#include "damage.h"
#include "settings.h"
#include "stream/stream.h"

/* Each costs memory until its file ends. */
enum { MOST_OPEN = 16384 };

static int64_t opened, closed;
static uint64_t closed_as_partial;

uint64_t partial_source_count(void)
{
    return closed_as_partial;
}

struct source *source_open(const char *path, const char *format)
{
    if (opened - closed == MOST_OPEN)
        die("%s: this is past the limit of %d processes in one trace; split it", path, MOST_OPEN);
    struct source *s = xzalloc(sizeof *s);
    *s = (struct source){.id = opened++,
                         .path = path,
                         .first_ns = NONE,
                         .damage_before = damage_count(),
                         .name = xzalloc(sizeof *s->name)};
    put_word(&s->facts, F_PATH, path);
    put_word(&s->facts, F_FORMAT, format);
    put_word(&s->facts, F_RELEASE, TRACEWEIR_VERSION);
    return s;
}

void source_set_private_clock(struct source *s)
{
    put_word(&s->facts, F_CLOCK, s->path);
}

static void write_record(struct source *s)
{
    struct event record = event_of(KIND_SOURCE);
    struct buf *out = output();
    record.src = s->id;
    event_start(out, &record);
    buf_add(out, buf_str(&s->facts));
    if (s->first_ns != NONE) {
        put_key(out, F_ORIGIN);
        buf_printf(out, "\"%" PRId64 "\"", (int64_t)((uint64_t)s->base_ns + (uint64_t)s->first_ns));
    }
    event_end(out);
    s->facts_written = s->facts.n;
    s->base_written = s->base_ns;
}

/* Not every reader can tell what a call launches, so a call with no action counts by its name. */
static bool shows_device(const struct event *e, struct str extra)
{
    if (e->kind != KIND_API)
        return is_work(e) || (e->device != NONE && !is_record(e));
    const struct str action = member_string(extra, F_ACTION).bytes;
    return action.p ? str_choice(action, "kernel|copy|memset|graph") >= 0
                    : str_has_any(e->name.bytes, "Launch|Enqueue|Execute");
}

static void note_use(struct source *s, const struct event *e, struct str extra)
{
    if (!s->has_scopes && (e->kind == KIND_OP || e->kind == KIND_RANGE))
        s->has_scopes = true;
    if (shows_device(e, extra))
        s->uses_device = true;
}

/* A file that was cut may have had its device's events in the part that is lost. */
static bool is_host_only(const struct source *s)
{
    return s->has_scopes && !s->uses_device && !s->is_partial;
}

static void write_line(struct source *s, struct event *e, struct str extra, struct buf *out)
{
    if (!s->uses_device)
        note_use(s, e, extra);
    if ((e->kind == KIND_RANGE || e->kind == KIND_MARK) && !s->has_steps &&
        str_has(extra, "\"" F_MARKS_STEP "\":"))
        s->has_steps = true;
    e->src = s->id;
    if (settings.comm.alternatives.n && is_work(e) && is_users_comm(e->name))
        e->class = CLASS_COMM;
    event_start(out, e);
    buf_add(out, extra);
    event_end(out);
}

/* A profiler that failed to read the clock writes 0, which shows when the rest is hours away. */
static int64_t time_of_zero(const struct source *s, const struct event *e)
{
    if (s->first_ns < HOUR_NS && s->first_ns > -HOUR_NS)
        return -s->first_ns;
    warning_counted(
        "%s: '%.*s' is stamped 0, so its start is unknown; it counts in totals, but not "
        "in busy time",
        s->path, SHOW(e->name));
    return NONE;
}

void source_start(struct source *s, int64_t first_ns)
{
    struct event e = {0};
    s->first_ns = first_ns;
    write_record(s);
    for (uint64_t at = 0; at < s->early.size; at += e.line.n + 1) {
        event_parse(&e, spool_line(&s->early, at));
        if (e.ts == 0)
            e.ts = time_of_zero(s, &e);
        event_write(output(), &e);
    }
    event_free(&e);
    spool_free(&s->early);
}

static bool is_writable(const struct source *s, const struct event *e)
{
    return s->first_ns != NONE && e->ts != 0 && has_sound_times(e) &&
           (e->ts == NONE || is_time(e->ts - s->first_ns));
}

/*
 * NULL for a length that can be true. A profiler that misses one of the two readings of the clock
 * writes 0 for it, and their difference is then negative, or the age of the clock.
 */
static const char *why_impossible(const struct event *e)
{
    if (!is_work(e) || (event_dur(e) >= 0 && event_dur(e) < HOUR_NS))
        return NULL;
    return e->dur < 0               ? "ends before it starts"
           : e->ts == 0             ? "has an end and no start"
           : e->dur >= 24 * HOUR_NS ? "lasts over a day"
                                    : NULL;
}

static inline bool format(struct source *s, struct event *e, struct str extra, struct buf *out)
{
    if (!is_writable(s, e) || why_impossible(e))
        return false;
    if (e->ts != NONE)
        e->ts -= s->first_ns;
    write_line(s, e, extra, out);
    return true;
}

static bool may_be_step(const struct event *e)
{
    return e->kind == KIND_RANGE && !e->class && is_span(e->ts, e->dur) &&
           is_numbered_step(e->name);
}

bool source_format(struct source *s, struct event *e, struct str extra, struct buf *out)
{
    return !may_be_step(e) && format(s, e, extra, out);
}

static void put_aside(struct source *s, struct event *e, struct str extra)
{
    struct buf line = {0};
    write_line(s, e, extra, &line);
    spool_add(&s->early, buf_str(&line));
    buf_free(&line);
}

void source_meet(struct source *s, const struct event *e)
{
    if (s->first_ns == NONE && e->ts != NONE && e->ts != 0 && has_sound_times(e))
        source_start(s, e->ts);
}

int64_t source_time(const struct source *s, int64_t ts)
{
    return is_time(ts) && s->first_ns != NONE && is_time(ts - s->first_ns) ? ts - s->first_ns
                                                                           : NONE;
}

/* It stays, so that its launch is not taken for lost, and reports can name it. */
static void emit_suspect(struct source *s, struct event e, struct str extra)
{
    const char *why = why_impossible(&e);
    struct buf members = {0};
    warning_counted("%s: '%.*s' %s, which is impossible; it was kept as suspect, with no length",
                    s->path, SHOW(e.name), why);
    put_word(&members, F_SUSPECT, str_has(extra, "\"" F_SUSPECT "\":") ? NULL : why);
    buf_add(&members, extra);
    e.dur = NONE;
    source_emit(s, e, buf_str(&members));
    buf_free(&members);
}

static void emit_now(struct source *s, struct event e, struct str extra)
{
    if (format(s, &e, extra, output())) {
        /* the usual case */
    } else if (!has_sound_times(&e) || or_else(e.ts, 0) != 0) {
        warning_counted(
            "%s: '%.*s' was skipped: it ends before it starts, or its time is impossible", s->path,
            SHOW(e.name));
        return;
    } else if (s->first_ns == NONE) {
        put_aside(s, &e, extra);
    } else {
        e.ts = time_of_zero(s, &e);
        write_line(s, &e, extra, output());
    }
    stream_count(!is_record(&e));
}

void source_emit(struct source *s, struct event e, struct str extra)
{
    if (why_impossible(&e) && is_time(or_else(e.ts, 0))) {
        emit_suspect(s, e, extra);
        return;
    }
    source_meet(s, &e);
    if (may_be_step(&e) && !member_find(extra, F_MARKS_STEP).p)
        numbered_hold(&s->numbered, &e, extra);
    else
        emit_now(s, e, extra);
}

static void emit_numbered(struct source *s)
{
    struct event range;
    numbered_decide(&s->numbered, s->has_steps);
    for (struct str extra; numbered_next(&s->numbered, &range, &extra);)
        emit_now(s, range, extra);
}

void source_close(struct source *s)
{
    emit_numbered(s);
    s->is_partial |= damage_count() > s->damage_before;
    closed++;
    closed_as_partial += s->is_partial;
    put_flag(&s->facts, F_PARTIAL, s->is_partial);
    put_flag(&s->facts, F_HOST_ONLY,
             is_host_only(s) && !member_find(buf_str(&s->facts), F_HOST_ONLY).p);
    if (s->first_ns == NONE)
        source_start(s, 0);
    if (s->facts.n != s->facts_written || s->base_ns != s->base_written)
        write_record(s);
    buf_free(&s->facts);
    buf_free(s->name);
    free(s->name);
    free(s);
}

struct escaped source_name(const struct source *s, struct str raw)
{
    if (!buf_escape(buf_clear(s->name), raw))
        warning_counted("%s: the name '%.*s' is not UTF-8; it was read as Latin-1", s->path,
                        SHOW(raw));
    return buf_escaped(s->name);
}

int64_t duration_between(int64_t start, int64_t end)
{
    return start == NONE || end == NONE ? NONE : is_time(start) && is_time(end) ? end - start : -1;
}

int64_t label_id(struct escaped label)
{
    /* Negative, and beyond 32 bits, so that it meets no real id. */
    return -(int64_t)(str_hash(label.bytes, 0) >> 24 | UINT64_C(1) << 40);
}
