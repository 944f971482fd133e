#include "perfetto_events.h"

#include "base/map.h"
#include "perfetto_packets.h"

/* From track_event.proto, and the files that it imports. */
enum {
    EVENT_CATEGORY_ID = 3,
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_ID = 10,
    EVENT_TRACK = 11,
    EVENT_CATEGORY = 22,
    EVENT_NAME = 23,
    EVENT_INTEGER = 30,
    EVENT_REAL = 44,
    EVENT_FLOW = 47,
    EVENT_LAST_FLOW = 48
};
enum {
    ANNOTATION_NAME_ID = 1,
    ANNOTATION_BOOL,
    ANNOTATION_UNSIGNED,
    ANNOTATION_SIGNED,
    ANNOTATION_REAL,
    ANNOTATION_STRING,
    ANNOTATION_POINTER,
    ANNOTATION_NAME = 10,
    ANNOTATION_STRING_ID = 17
};
enum name_table { CATEGORIES = 1, EVENT_NAMES, ANNOTATION_NAMES, ANNOTATION_STRINGS = 29 };
enum { NAME_ID = 1, NAME_TEXT };
enum { TRACK_UUID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_THREAD, TRACK_PARENT };
enum { TRACK_COUNTER_FACTS = 8, TRACK_STATIC_NAME = 10 };
enum { OWNER_PID = 1, OWNER_TID, THREAD_NAME = 5, COUNTER_UNIT = 4, COUNTER_IS_INCREMENTAL };
enum { DEFAULTS_EVENT = 11, DEFAULTS_CLOCK = 58 };
enum { STATISTICS_BUFFER = 1, BUFFER_OVERWRITTEN = 3, BUFFER_DISCARDED = 18 };

struct sequence {
    struct id_queue_head head;
    uint64_t generation; /* how often its names were cleared */
    uint64_t clock;
    int64_t track;
    struct track_event_order stated_end; /* of its last begin that had one */
};

struct name {
    struct id_queue_head head;
    struct stored_text text;
};

struct reading {
    struct track_events events;
    struct protobuf pb;
    struct perfetto_clocks clocks;
    struct id_queue sequences, names;
    struct sequence sequence; /* a copy of the current packet's */
    int64_t lanes;
    bool has_other_data;
    struct buf text, annotations;
};

static double real_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static struct stored_text store(struct reading *r, struct field text)
{
    buf_escape(buf_clear(&r->text), message_text(text.body));
    const struct stored_text stored = {r->events.texts.size, r->text.n};
    paged_add(&r->events.texts, buf_str(&r->text));
    return stored;
}

static int64_t name_id(const struct reading *r, uint64_t table, uint64_t number)
{
    return (int64_t)str_hash(IDS(r->sequence.head.id, (int64_t)table, (int64_t)number),
                             r->sequence.generation);
}

static void take_names(struct reading *r, struct message names)
{
    for (struct field f; protobuf_next(&r->pb, &names, &f);)
        if (f.wire == WIRE_BYTES &&
            (f.number <= ANNOTATION_NAMES || f.number == ANNOTATION_STRINGS))
            id_queue_add(
                &r->names, name_id(r, f.number, protobuf_find(&r->pb, f.body, NAME_ID).value),
                &(struct name){.text = store(r, protobuf_find(&r->pb, f.body, NAME_TEXT))});
}

/* Appends a text, which the field holds itself or gives the number of. */
static void add_name(struct reading *r, struct buf *to, enum name_table table, struct field f)
{
    if (!f.number || f.wire == WIRE_BYTES) {
        buf_escape(to, message_text(f.body));
        return;
    }
    const int64_t index = id_queue_find(&r->names, name_id(r, table, f.value));
    if (index == NONE) {
        warning_counted("%s: offset %" PRIu64 ": a name was never defined; it stays, as 'unknown'",
                        r->pb.in->name, r->pb.in->offset);
        buf_text(to, "unknown");
        return;
    }
    const struct stored_text text = ARRAY_GET(struct name, &r->names.entries, index)->text;
    paged_copy(&r->events.texts, text.offset, text.length, to);
    if (to->n > RECORD_LIMIT)
        die("%s: offset %" PRIu64 ": this event is past the limit of 16 MiB; capture the profile "
            "again",
            r->pb.in->name, r->pb.in->offset);
}

static void add_value(struct reading *r, struct buf *to, struct field f)
{
    const int64_t integer = (int64_t)f.value;
    if (f.number == ANNOTATION_BOOL) {
        buf_text(to, f.value ? "true" : "false");
    } else if (f.number == ANNOTATION_REAL && isfinite(real_from_bits(f.value))) {
        buf_real(to, real_from_bits(f.value));
    } else if (f.number == ANNOTATION_REAL) {
        buf_text(to, "null");
    } else if (f.number == ANNOTATION_POINTER) {
        buf_printf(to, "\"0x%" PRIx64 "\"", f.value);
    } else if (f.number == ANNOTATION_STRING || f.number == ANNOTATION_STRING_ID) {
        buf_char(to, '"');
        add_name(r, to, ANNOTATION_STRINGS, f);
        buf_char(to, '"');
    } else if (f.number == ANNOTATION_UNSIGNED && f.value > EXACT_IN_DOUBLE) {
        buf_printf(to, "\"%" PRIu64 "\"", f.value);
    } else if (integer < -EXACT_IN_DOUBLE || integer > EXACT_IN_DOUBLE) {
        buf_printf(to, "\"%" PRId64 "\"", integer);
    } else {
        buf_int(to, integer);
    }
}

/* One that holds a list or a dictionary is left out. */
static void put_annotation(struct reading *r, struct message m)
{
    struct field name = {0}, value = {0};
    for (struct field f; protobuf_next(&r->pb, &m, &f);)
        if (f.number == ANNOTATION_NAME_ID || f.number == ANNOTATION_NAME)
            name = f;
        else if (f.number <= ANNOTATION_POINTER || f.number == ANNOTATION_STRING_ID)
            value = f;
    if (!value.number)
        return;
    buf_text(&r->annotations, ",\"");
    add_name(r, &r->annotations, ANNOTATION_NAMES, name);
    buf_text(&r->annotations, "\":");
    add_value(r, &r->annotations, value);
}

static int64_t lane_of(struct reading *r, enum track_event_type type, struct track_event_order at)
{
    struct track_event_order *stated = &r->sequence.stated_end;
    if (type == TRACK_END && stated->lane && stated->track == at.track && stated->ts == at.ts) {
        at.lane = stated->lane;
        stated->lane = 0;
        return at.lane;
    }
    const struct str members = buf_str(&r->annotations);
    if (type != TRACK_BEGIN || member_int(members, "begin_ns") != at.ts ||
        member_int(members, "end_ns") < at.ts)
        return 0;
    *stated = (struct track_event_order){at.track, ++r->lanes, member_int(members, "end_ns")};
    return stated->lane;
}

static void take_event(struct reading *r, struct message m, int64_t ts)
{
    struct track_event_order at = {.track = r->sequence.track, .ts = ts};
    struct track_event e = {.flow = NONE};
    struct field name = {0}, category = {0};
    buf_clear(&r->annotations);
    for (struct field f; protobuf_next(&r->pb, &m, &f);) {
        if (f.number == EVENT_ANNOTATION)
            put_annotation(r, f.body);
        else if (f.number == EVENT_TYPE && f.value <= TRACK_COUNTER)
            e.type = (enum track_event_type)f.value;
        else if (f.number == EVENT_TRACK)
            at.track = (int64_t)f.value;
        else if (f.number == EVENT_NAME || f.number == EVENT_NAME_ID)
            name = f;
        else if (!category.number && (f.number == EVENT_CATEGORY || f.number == EVENT_CATEGORY_ID))
            category = f;
        else if (f.number == EVENT_INTEGER || f.number == EVENT_REAL)
            e.value = f.number == EVENT_REAL ? real_from_bits(f.value) : (double)(int64_t)f.value;
        else if ((f.number == EVENT_FLOW || f.number == EVENT_LAST_FLOW) && f.wire != WIRE_BYTES)
            e.flow = (int64_t)f.value;
    }
    if (!e.type || !is_time(ts)) {
        warning_counted("%s: offset %" PRIu64 ": an event with no usable type or time was skipped; "
                        "for Chrome's older events, use: traceconv json FILE trace.json",
                        r->pb.in->name, r->pb.in->offset);
        return;
    }
    add_name(r, buf_clear(&r->text), EVENT_NAMES, name);
    e.name_length = r->text.n;
    add_name(r, &r->text, CATEGORIES, category);
    e.category_length = r->text.n - e.name_length;
    buf_add(&r->text, buf_str(&r->annotations));
    if (!r->pb.stopped)
        sorter_add(r->events.sorted, KEY(at.track, lane_of(r, e.type, at), at.ts), BYTES(e),
                   buf_str(&r->text));
}

struct track_descriptor track_events_track(struct track_events *t, int64_t uuid)
{
    const int64_t index = id_queue_find(&t->tracks, uuid);
    return index == NONE ? (struct track_descriptor){.pid = NONE, .tid = NONE, .unit = 1}
                         : *ARRAY_GET(struct track_descriptor, &t->tracks.entries, index);
}

/* A track may be described again, with less. */
static void take_track(struct reading *r, struct message m)
{
    struct protobuf *pb = &r->pb;
    const int64_t uuid = (int64_t)protobuf_find(pb, m, TRACK_UUID).value;
    struct track_descriptor track = track_events_track(&r->events, uuid);
    for (struct field f; protobuf_next(pb, &m, &f);) {
        if (f.number == TRACK_NAME || f.number == TRACK_STATIC_NAME) {
            track.name = store(r, f);
        } else if (f.number == TRACK_PARENT) {
            track.parent = (int64_t)f.value;
        } else if (f.number == TRACK_PROCESS) {
            track.pid = (int32_t)protobuf_find(pb, f.body, OWNER_PID).value;
            track.is_process = true;
            r->events.has_several_processes |=
                r->events.last_process && r->events.last_process != uuid;
            r->events.last_process = uuid;
        } else if (f.number == TRACK_THREAD) {
            track.pid = (int32_t)protobuf_find(pb, f.body, OWNER_PID).value;
            track.tid = (int32_t)protobuf_find(pb, f.body, OWNER_TID).value;
            if (!track.name.length)
                track.name = store(r, protobuf_find(pb, f.body, THREAD_NAME));
        } else if (f.number == TRACK_COUNTER_FACTS) {
            const int64_t unit = (int64_t)protobuf_find(pb, f.body, COUNTER_UNIT).value;
            track.unit = unit ? (double)unit : 1;
            track.is_incremental = protobuf_find(pb, f.body, COUNTER_IS_INCREMENTAL).value != 0;
        }
    }
    id_queue_add(&r->events.tracks, uuid, &track);
}

static void take_statistics(struct reading *r, struct message m)
{
    for (struct field f; protobuf_next(&r->pb, &m, &f);)
        r->events.has_overflowed |= f.number == STATISTICS_BUFFER &&
                                    (protobuf_find(&r->pb, f.body, BUFFER_OVERWRITTEN).value ||
                                     protobuf_find(&r->pb, f.body, BUFFER_DISCARDED).value);
}

static void take_contents(struct reading *r, const struct packet *p)
{
    struct sequence *s = &r->sequence;
    if (p->clears_state)
        *s = (struct sequence){s->head, s->generation + 1, .stated_end = s->stated_end};
    if (p->defaults.memory) {
        s->clock = protobuf_find(&r->pb, p->defaults, DEFAULTS_CLOCK).value;
        const struct message event = protobuf_find(&r->pb, p->defaults, DEFAULTS_EVENT).body;
        s->track = (int64_t)protobuf_find(&r->pb, event, EVENT_TRACK).value;
    }
    take_names(r, p->names);
    take_statistics(r, p->statistics);
    if (p->track.memory)
        take_track(r, p->track);
    /* A snapshot sets a clock that counts in steps, so its own time is no step. */
    int64_t ts = NONE;
    if (p->clocks.memory)
        clocks_take_snapshot(&r->clocks, &r->pb, p->sequence, p->clocks);
    else if (p->has_time)
        ts = clocks_convert(&r->clocks, p->sequence, p->clock ? p->clock : s->clock, p->time);
    if (p->event.memory && p->needs_state && !s->generation)
        warning_counted("%s: offset %" PRIu64 ": an event was skipped, since the packets that gave "
                        "its names and its clock were overwritten",
                        r->pb.in->name, r->pb.in->offset);
    else if (p->event.memory)
        take_event(r, p->event, ts);
}

static void take_packet(void *context, const struct packet *p)
{
    struct reading *r = context;
    int64_t index = id_queue_find(&r->sequences, p->sequence);
    if (index == NONE)
        index = id_queue_add(&r->sequences, p->sequence, &(struct sequence){0});
    r->sequence = *ARRAY_GET(struct sequence, &r->sequences.entries, index);
    take_contents(r, p);
    *ARRAY_EDIT(struct sequence, &r->sequences.entries, index) = r->sequence;
    r->has_other_data |= p->holds_other_data;
    if (p->holds_other_data)
        warning_counted("%s: a packet that is no track event, such as the scheduler's or a GPU "
                        "driver's, was skipped",
                        r->pb.in->name);
}

struct track_events track_events_read(struct input *in)
{
    struct reading r = {
        .events = {sorter_new(), .tracks.entry_size = sizeof(struct track_descriptor)},
        .pb.in = in,
        .clocks = clocks_new(),
        .sequences.entry_size = sizeof(struct sequence),
        .names.entry_size = sizeof(struct name)};
    packets_read(&r.pb, take_packet, &r);
    if (r.has_other_data && !sorter_peek(r.events.sorted))
        die("%s: this Perfetto trace has no track events, which are all that is read; convert it "
            "with: traceconv json FILE trace.json",
            in->name);
    clocks_free(&r.clocks);
    id_queue_free(&r.sequences);
    id_queue_free(&r.names);
    buf_free(&r.text);
    buf_free(&r.annotations);
    return r.events;
}

void track_events_free(struct track_events *t)
{
    sorter_free(t->sorted);
    id_queue_free(&t->tracks);
    paged_free(&t->texts);
}
