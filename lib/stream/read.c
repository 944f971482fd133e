#include "io/input.h"
#include "stream/internal.h"
#include "stream/json.h"

#define AT "%s:%" PRIu64 ": "
#define HERE(s) (s)->in->name, (s)->in->line

struct stream *stream_open(struct words files)
{
    struct stream *s = xzalloc(sizeof *s);
    s->files = cli_inputs(files);
    stream_announce();
    s->numbering = MAP_OF(int64_t);
    s->sources_used = MAP_OF(char);
    s->applied = MAP_OF(uint64_t);
    return s;
}

/*
 * Whether the object that starts in `text`, the rest of a line, has a kind. That must be its own
 * key and not one deep inside, as a profiler's JSON may have.
 */
static bool opens_an_event(const struct stream *s, struct str text)
{
    enum { LOOKED_AT = 4096 };
    struct buf head = {0};
    buf_add(&head, str_head(text, LOOKED_AT));
    buf_add(&head, str_head(input_peek(s->in, LOOKED_AT), LOOKED_AT));
    bool has_kind = false;
    int32_t depth = 0;
    for (struct str rest = str_after(buf_str(&head), "{"); rest.n && depth >= 0 && !has_kind;
         rest = str_from(rest, 1)) {
        depth += (rest.p[0] == '{') - (rest.p[0] == '}');
        has_kind = !depth && str_starts(rest, "\"kind\":");
    }
    buf_free(&head);
    return has_kind;
}

static _Noreturn void refuse_line(const struct stream *s, struct str line)
{
    if (str_has(line, "}\r{\"kind\""))
        die(AT "the lines end in a bare carriage return; convert them with: tr '\\r' '\\n'",
            HERE(s));
    if (str_is(line, BEGIN_PREFIX) || str_starts(line, BEGIN_PREFIX "{"))
        die(AT "a stream stops before its first event: the tool that wrote it was killed; make it "
               "again",
            HERE(s));
    if (s->file.lines)
        die(AT "this line is cut, is not valid JSON, or has no \"kind\"; remove it, or make the "
               "stream again",
            HERE(s));
    if (str_starts(line, "[") && opens_an_event(s, str_from(line, 1)))
        die(AT "the events are in one JSON array; use jq -c '.[]'", HERE(s));
    if (str_is(line, "{") && opens_an_event(s, line))
        die(AT "the events are spread over several lines; use jq -c", HERE(s));
    die(AT "this is not an event stream; " RAW_TRACE_CURE, HERE(s));
}

/* Any JSON object with a kind is rewritten as our tools write it, and then read the fast way. */
static void parse_foreign_line(struct stream *s, struct str line)
{
    const struct json *object = json_parse(&s->parser, line, false);
    const struct json *kind = json_get(object, "kind");
    if (!kind || kind->type != JSON_STRING)
        refuse_line(s, line);
    struct buf *compact = buf_clear(&s->compact);
    buf_text(compact, "{\"kind\":");
    buf_json(compact, kind);
    json_each_member (key, object) {
        if (key + 1 != kind) {
            put_escaped_key(compact, as_escaped(key->text));
            buf_json(compact, key + 1);
        }
    }
    buf_char(compact, '}');
    if (!event_parse(&s->event, buf_str(compact)))
        refuse_line(s, line);
}

/* What is left of a line that is not as our tools write it. Empty for a blank one. */
static struct str tidied(struct str line)
{
    /* `cat` leaves each file's byte-order mark in the middle. */
    return str_trim(str_starts(line, "\xef\xbb\xbf") ? str_from(line, 3) : line);
}

static bool read_line(struct stream *s)
{
    for (struct str line;;) {
        s->line_start = s->in->offset;
        if (!input_line(s->in, &line))
            return false;
        if (event_parse(&s->event, line)) {
            s->is_verbatim = s->line_start + line.n + 1 == s->in->offset;
            break;
        }
        s->is_verbatim = false;
        if (!(line = tidied(line)).n)
            continue;
        if (!event_parse(&s->event, line))
            parse_foreign_line(s, line);
        break;
    }
    s->file.lines++;
    return true;
}

static void check_numbers(struct stream *s, const struct event *e)
{
    const struct member *misfit = event_misfit(e);
    if (misfit && str_choice(misfit->key.bytes, "ts|dur") >= 0)
        die(AT "ts and dur must be numbers of nanoseconds, below 2^61; correct or remove the line",
            HERE(s));
    if (misfit && e->kind != KIND_UNKNOWN)
        die(AT "%.*s must be a whole number, not %.*s; correct or remove the line", HERE(s),
            SHOW(misfit->key), SHOW(misfit->value));
    if (!has_sound_times(e))
        die(AT "the time is past the limit of 2^61 ns, or the duration is negative; correct or "
               "remove the line",
            HERE(s));
    /* Checked here, no tool's sum of durations can overflow. */
    if (__builtin_add_overflow(s->all_durations, event_dur(e), &s->all_durations))
        die(AT "the durations add up to more than 2^63 ns, which is 292 years; correct or remove "
               "the lines with impossible ones",
            HERE(s));
    if (!s->segment_sorted || e->ts == NONE)
        return;
    if (e->ts < s->last_ts)
        die(AT "this event is earlier than the last, though the begin record says sorted; set "
               "\"sorted\":false there",
            HERE(s));
    s->last_ts = e->ts;
}

/* A source keeps its number unless an earlier segment has taken it. */
static int64_t renumbered(struct stream *s, int64_t src)
{
    bool is_new;
    int64_t *number = map_intern(&s->numbering, IDS(src), &is_new);
    if (is_new) {
        *number = map_find(&s->sources_used, IDS(src)) ? s->next_free_src : src;
        map_intern(&s->sources_used, IDS(*number), NULL);
        s->next_free_src = max64(s->next_free_src, min64(*number, INT32_MAX) + 1);
    }
    return *number;
}

static void settle_source(struct stream *s, struct event *e)
{
    const int64_t written = or_else(e->src, 0);
    struct renumbering *recent = &s->recent[(uint64_t)written % COUNT(s->recent)];
    if (!recent->is_known || recent->written != written)
        *recent = (struct renumbering){written, renumbered(s, written), true};
    s->last_src_written = written;
    e->src = recent->passed_on;
    if (e->src != written) {
        if (!event_write_moved(buf_clear(&s->rewritten), e, e->src, 0))
            event_write(&s->rewritten, e);
        e->line = str_head(buf_str(&s->rewritten), s->rewritten.n - 1);
    }
}

static struct event *start_segment(struct stream *s, struct event *begin)
{
    const int64_t version = event_int(begin, F_VERSION);
    if (version > STREAM_VERSION)
        die(AT "the stream has version %" PRId64 ", and this release reads %d; upgrade traceweir",
            HERE(s), version, STREAM_VERSION);
    if (!s->segments++) {
        buf_set(&s->first_begin, begin->line);
        s->all_sorted = event_flag(begin, F_SORTED);
    } else {
        s->all_sorted = false;
    }
    struct str tools = event_json(begin, F_APPLIED), tool;
    while (element_next(&tools, &tool)) {
        uint64_t *segments = map_intern(&s->applied, unquoted(tool).bytes, NULL);
        *segments += *segments + 1 == s->segments;
    }
    s->segment_sorted = event_flag(begin, F_SORTED);
    s->last_ts = s->last_src_written = NONE;
    memset(s->recent, 0, sizeof s->recent);
    map_free(&s->numbering);
    return begin;
}

/* Lines outside every segment count as a source of their own, which would split a device. */
static void require_order_kept(const struct stream *s)
{
    const struct file_tally *f = &s->file;
    if (f->has_bare_lines && f->has_begin &&
        (f->framed < f->declared || !f->bare || f->has_stray_end))
        die("%s: the begin and end records are out of place, as after sort or shuf; drop them "
            "first, "
            "with: grep -v '^{\"kind\":\"\\(begin\\|end\\)\"'",
            s->in->name);
}

static void require_closed_segment(const struct stream *s)
{
    if (s->state == EXPECTING_END)
        die(AT "the stream stops before its end record: the tool that wrote it failed, or it was "
               "cut; make it again",
            HERE(s));
}

/* Moves to the next line of any file. */
static bool advance(struct stream *s)
{
    for (;;) {
        if (s->in && read_line(s))
            return true;
        if (s->in) {
            if (!s->file.lines)
                die("%s: the input is empty: did the tool before this one fail?", s->in->name);
            require_order_kept(s);
            require_closed_segment(s);
            input_close(s->in);
            s->in = NULL;
        }
        if (s->next_file == s->files.n)
            return false;
        s->in = input_open(s->files.at[s->next_file++]);
        s->file = (struct file_tally){0};
        s->state = BETWEEN_SEGMENTS;
    }
}

struct event *stream_next(struct stream *s)
{
    struct event *e = &s->event;
    while (s->event_waiting || advance(s)) {
        s->event_waiting = false;
        if (e->kind == KIND_BEGIN) {
            s->file.has_begin = true;
            require_closed_segment(s);
            s->state = EXPECTING_END;
            return start_segment(s, e);
        }
        if (s->state == BETWEEN_SEGMENTS) {
            s->state = IN_BARE_EVENTS;
            s->event_waiting = s->file.has_bare_lines = true;
            event_parse(&s->made_up_begin, str_of("{\"kind\":\"begin\"}"));
            return start_segment(s, &s->made_up_begin);
        }
        if (e->kind == KIND_END) {
            s->file.has_stray_end |= s->state != EXPECTING_END && !s->file.has_begin;
            s->file.declared += (uint64_t)or_else(event_time(e, F_EVENTS), 0);
            s->state = BETWEEN_SEGMENTS;
            continue;
        }
        check_numbers(s, e);
        *(s->state == IN_BARE_EVENTS ? &s->file.bare : &s->file.framed) += !is_record(e);
        if (e->src != NONE || e->kind != KIND_UNKNOWN || e->ts != NONE)
            settle_source(s, e);
        if (e->kind == KIND_SOURCE || e->kind == KIND_DEVICE)
            catalog_update(&s->catalog, e);
        return e;
    }
    return NULL;
}

struct stream_place stream_place(const struct stream *s)
{
    return (struct stream_place){s->is_verbatim && s->in->is_plain_file ? s->in->name : NULL,
                                 s->line_start, s->in->offset, s->last_src_written};
}

const struct catalog *stream_catalog(const struct stream *s)
{
    return &s->catalog;
}

bool stream_applied(const struct stream *s, const char *tool)
{
    return all_segments_name(s, str_of(tool));
}

void stream_close(struct stream *s)
{
    input_close(s->in);
    event_free(&s->event);
    event_free(&s->made_up_begin);
    json_parser_free(&s->parser);
    buf_free(&s->compact);
    buf_free(&s->rewritten);
    buf_free(&s->first_begin);
    map_free(&s->numbering);
    map_free(&s->sources_used);
    map_free(&s->applied);
    catalog_free(&s->catalog);
    free(s);
}
