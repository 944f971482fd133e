/* One line of the stream, as traceweir(5) defines it. */
#ifndef TRACEWEIR_EVENT_H
#define TRACEWEIR_EVENT_H

#include "stream/fields.h"
#include "stream/members.h"

enum kind {
    KIND_KERNEL,
    KIND_COPY,
    KIND_MEMSET,
    KIND_GRAPH,
    KIND_OP,
    KIND_API,
    KIND_FENCE,
    KIND_RANGE,
    KIND_MARK,
    KIND_SAMPLE,
    KIND_ALLOC,
    KIND_FLOW,
    KIND_OTHER,
    KIND_UNKNOWN,
    KIND_BEGIN,
    KIND_END,
    KIND_SOURCE,
    KIND_DEVICE,
    KIND_TRACK,
    KIND_USAGE,
    KIND_JOB,
    KIND_IDLE,
    KIND_PATH,
    KIND_WAIT,
    KIND_STEP,
    KIND_SCOPES,
    KIND_PREDICTION,
    KIND_COUNT
};

#define KIND_BIT(kind) (UINT32_C(1) << (kind))

/* What a call asks of the device. */
enum action {
    ACTION_NONE,
    ACTION_KERNEL,
    ACTION_COPY,
    ACTION_MEMSET,
    ACTION_GRAPH,
    ACTION_RECORD,
    ACTION_WAIT,
    ACTION_CAPTURE,
    ACTION_CAPTURE_END,
    ACTION_POLL,
    ACTION_FREE,
    ACTION_ALLOCATE
};

enum work_class { CLASS_NONE, CLASS_COMPUTE, CLASS_COMM, CLASS_MEMORY, CLASS_COUNT };

/* A line with more fields than this gets an index of them. */
enum { FEW_FIELDS = 4, KEY_SLOTS = 64 };

/* Integers are NONE, and texts have no `p`, where the line lacks them. */
struct event {
    enum kind kind;
    enum work_class class;
    int64_t ts, dur, src, id, pid, tid, device, stream, corr;
    struct escaped name;
    struct escaped kind_name; /* as it was read */
    struct str args;
    VEC(struct member) fields; /* all the others, in their order */
    struct str line;           /* as it was read, without its newline */
    /* The first field whose key has each key_slot(), so that a search need not start sooner. */
    uint8_t first_in_slot[KEY_SLOTS];
    bool has_stray_integer; /* such as `ts`: it was out of its place, or not plain */
};

const char *kind_name(enum kind kind);
enum kind kind_named(struct str name);
const char *class_name(enum work_class class);

static inline bool is_work(const struct event *e)
{
    return e->kind <= KIND_GRAPH;
}

/* An operator or range that is work all the same: host communication, or any on a run with no
 * device. */
static inline bool is_host_work(const struct event *e)
{
    return e->class != CLASS_NONE && (e->kind == KIND_OP || e->kind == KIND_RANGE);
}

static inline bool is_record(const struct event *e)
{
    return e->kind >= KIND_BEGIN;
}

static inline int64_t event_dur(const struct event *e)
{
    return or_else(e->dur, 0);
}

/* NONE where the start is unknown. */
static inline int64_t event_end_ts(const struct event *e)
{
    return e->ts == NONE ? NONE : e->ts + event_dur(e);
}

/* An unknown start or length is sound too. */
static inline bool has_sound_times(const struct event *e)
{
    return is_span(or_else(e->ts, 0), event_dur(e));
}

/* The class of a piece of work, also where its producer gave none. */
enum work_class event_class(const struct event *e);

enum action event_action(const struct event *call);

/* The innermost of the ranges that flowlink found, if any. */
struct escaped event_innermost_range(const struct event *e);

/* An event with nothing but its kind. */
static inline struct event event_of(enum kind kind)
{
    /* Member by member: GCC clears a whole struct of this size with a slow `rep stos`. */
    struct event e;
    e.kind = kind;
    e.class = CLASS_NONE;
    e.ts = e.dur = e.src = e.id = e.pid = e.tid = e.device = e.stream = e.corr = NONE;
    e.name = e.kind_name = NO_ESCAPED;
    e.args = e.line = NO_STR;
    e.has_stray_integer = false;
    e.fields.at = NULL;
    e.fields.n = e.fields.cap = 0;
    return e;
}

void event_free(struct event *e);

/* Reads a compact line that starts with its kind; `e` then points into it. False for any other. */
bool event_parse(struct event *e, struct str line);
/* A field such as `ts` or `device` that was read, and is no number that fits; else NULL. */
const struct member *event_misfit(const struct event *e);
/* Whether the key has a place of its own in the struct. */
bool is_fixed_key(struct str key);
/* Sets the `,"key":value` members of `patch`, into which `e` then points. Null removes one. */
void event_patch(struct event *e, struct str patch);

/* For a constant key this is worked out when compiling. */
INLINE size_t key_slot(struct str key)
{
    return key.n
               ? (key.n * 4 + (uint8_t)key.p[0] + (uint8_t)key.p[key.n - 1] * (size_t)9) % KEY_SLOTS
               : 0;
}

/* The JSON text of a field that has no place of its own in the struct. */
INLINE struct str event_json(const struct event *e, const char *key)
{
    const struct str wanted = str_of(key);
    for (size_t i = e->fields.n > FEW_FIELDS ? e->first_in_slot[key_slot(wanted)] : 0;
         i < e->fields.n; i++) {
        const struct member *m = &e->fields.at[i];
        if (str_equal(m->key.bytes, wanted))
            return str_is(m->value, "null") ? NO_STR : m->value;
    }
    return NO_STR;
}

INLINE struct escaped event_string(const struct event *e, const char *key)
{
    return unquoted(event_json(e, key));
}

INLINE int64_t event_int(const struct event *e, const char *key)
{
    const struct str value = event_json(e, key);
    return value.p ? parse_id(unquoted(value).bytes) : NONE;
}

/* A time or a length; NONE also for one that is past the limit. */
INLINE int64_t event_time(const struct event *e, const char *key)
{
    const struct str value = event_json(e, key);
    const int64_t time = value.p ? parse_int(unquoted(value).bytes) : NONE;
    return is_time(time) ? time : NONE;
}

INLINE bool event_has(const struct event *e, const char *key)
{
    return event_json(e, key).p != NULL;
}

/* Whether the field is this ASCII word. */
INLINE bool event_is(const struct event *e, const char *key, const char *word)
{
    return str_is(event_string(e, key).bytes, word);
}

INLINE double event_real(const struct event *e, const char *key)
{
    const struct str value = event_json(e, key);
    return value.p ? parse_real(unquoted(value).bytes) : (double)NAN;
}

INLINE bool event_flag(const struct event *e, const char *key)
{
    return str_is(event_json(e, key), "true");
}

/* Work whose duration cannot be true. It stays out of every sum of time. */
INLINE bool is_suspect(const struct event *e)
{
    return event_has(e, F_SUSPECT);
}

/* A field whose name ends in _ts holds a time on its source's clock. NONE for any other. */
static inline int64_t member_time(const struct member *m)
{
    const int64_t time = str_ends(m->key.bytes, "_ts") ? parse_int(unquoted(m->value).bytes) : NONE;
    return is_time(time) ? time : NONE;
}

/* Writes the fixed keys. A producer adds its members with put_*(), then ends the line. */
void event_start(struct buf *b, const struct event *e);
void event_end(struct buf *b);
/* Writes the whole event, as it now is. */
void event_write(struct buf *b, const struct event *e);
/*
 * Writes an event as event_parse() left it, but with this `src` and `shift` added to its times.
 * That is far cheaper than writing it anew. False, and nothing, if it is not in our own tools'
 * form.
 */
bool event_write_moved(struct buf *b, const struct event *e, int64_t src, int64_t shift);

#endif
