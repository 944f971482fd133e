#include "perfetto_packets.h"

#include <zlib.h>

#include "io/zstd.h"

enum { TRACE_PACKET = 1 };
enum {
    PACKET_FTRACE = 1,
    PACKET_CHROME_EVENTS = 5,
    PACKET_CLOCKS = 6,
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_NAMES = 12,
    PACKET_FLAGS = 13,
    PACKET_STATISTICS = 35,
    PACKET_CLEARS_STATE = 41,
    PACKET_DEFLATED = 50,
    PACKET_GPU_COUNTERS = 52,
    PACKET_GPU_STAGE = 53,
    PACKET_CLOCK = 58,
    PACKET_DEFAULTS = 59,
    PACKET_TRACK = 60,
    PACKET_CPU_SAMPLE = 66,
    PACKET_ZSTD = 133
};
enum { FLAG_CLEARS_STATE = 1, FLAG_NEEDS_STATE = 2 };

/* Enough to tell a trace from text that happens to start with a newline. */
enum { PACKETS_PROBED = 4 };

static struct message *part_of(struct packet *p, uint64_t number)
{
    return number == PACKET_EVENT        ? &p->event
           : number == PACKET_NAMES      ? &p->names
           : number == PACKET_TRACK      ? &p->track
           : number == PACKET_DEFAULTS   ? &p->defaults
           : number == PACKET_CLOCKS     ? &p->clocks
           : number == PACKET_STATISTICS ? &p->statistics
           : number == PACKET_DEFLATED   ? &p->deflated
           : number == PACKET_ZSTD       ? &p->zstd
                                         : NULL;
}

static struct packet packet_parse(struct protobuf *pb, struct message m)
{
    struct packet p = {0};
    for (struct field f; protobuf_next(pb, &m, &f);) {
        struct message *part = f.wire == WIRE_BYTES ? part_of(&p, f.number) : NULL;
        if (part) {
            *part = f.body;
        } else if (f.wire == WIRE_BYTES) {
            p.holds_other_data |= f.number == PACKET_FTRACE || f.number == PACKET_CHROME_EVENTS ||
                                  f.number == PACKET_GPU_COUNTERS || f.number == PACKET_GPU_STAGE ||
                                  f.number == PACKET_CPU_SAMPLE;
        } else if (f.number == PACKET_TIME) {
            p.time = f.value;
            p.has_time = true;
        } else if (f.number == PACKET_CLOCK) {
            p.clock = f.value;
        } else if (f.number == PACKET_SEQUENCE) {
            p.sequence = (int64_t)f.value;
        } else if (f.number == PACKET_FLAGS) {
            p.clears_state |= (f.value & FLAG_CLEARS_STATE) != 0;
            p.needs_state = (f.value & FLAG_NEEDS_STATE) != 0;
        } else if (f.number == PACKET_CLEARS_STATE) {
            p.clears_state |= f.value != 0;
        }
    }
    return p;
}

/* A compressed packet may be longer than all that a probe sees. */
static bool starts_compressed(struct str head)
{
    size_t at = 1;
    while (at < head.n && head.p[at++] & 0x80)
        ;
    return str_starts(head, "\n") && (str_starts(str_from(head, at), "\x92\x03") ||
                                      str_starts(str_from(head, at), "\xaa\x08"));
}

bool perfetto_probe(struct str head)
{
    struct protobuf pb = {0};
    struct message file = {0, head.n, head.p};
    struct field f;
    bool has_evidence = starts_compressed(head);
    for (size_t i = 0; i < PACKETS_PROBED && protobuf_next(&pb, &file, &f); i++) {
        const struct packet p = packet_parse(&pb, f.body);
        if (pb.stopped || f.number != TRACE_PACKET || f.wire != WIRE_BYTES)
            return false;
        has_evidence |= p.sequence || p.track.memory || (p.event.memory && p.has_time);
    }
    return has_evidence;
}

int64_t perfetto_first_time(struct str head)
{
    struct protobuf pb = {0};
    struct message file = {0, head.n, head.p};
    for (struct field f; protobuf_next(&pb, &file, &f);) {
        const struct packet p = packet_parse(&pb, f.body);
        if (p.event.memory && p.has_time)
            return (int64_t)p.time;
    }
    return NONE;
}

static void inflater_free(void *state)
{
    inflateEnd(state);
    free(state);
}

/* All the compressed bytes are in the input below, in memory. */
static size_t inflate_produce(struct input *in, char *to, size_t room)
{
    z_stream *z = in->state;
    if (!z) {
        const struct str packed = input_peek(in->below, 0);
        in->state = z = xzalloc(sizeof *z);
        in->release = inflater_free;
        *z = (z_stream){.next_in = (Bytef *)packed.p, .avail_in = (uInt)packed.n};
        if (inflateInit(z) != Z_OK)
            die("out of memory for the zlib decoder");
    }
    z->next_out = (Bytef *)to;
    z->avail_out = (uInt)room;
    const int status = inflate(z, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END)
        in->damage = "a compressed packet is corrupt";
    return room - z->avail_out;
}

static struct input *unpack(const char *name, const struct packet *p)
{
    struct input *packed = xzalloc(sizeof *packed), *in = xzalloc(sizeof *in);
    buf_set(&packed->window, message_text(p->zstd.memory ? p->zstd : p->deflated));
    packed->ended = true;
    *in = (struct input){.name = name,
                         .produce = p->zstd.memory ? unzstd_produce : inflate_produce,
                         .below = packed};
    return in;
}

static void read_list(struct protobuf *pb, struct input *in, packet_taker *take, void *context)
{
    for (struct field f;;) {
        /* Omnitrace leaves a zero byte between the parts that it writes. */
        while (str_equal(str_head(input_peek(in, 1), 1), (struct str)LITERAL("\0")))
            input_skip(in, 1);
        if (!protobuf_take(pb, in, &f))
            break;
        const struct packet p = packet_parse(pb, f.body);
        if (f.number != TRACE_PACKET || pb->stopped)
            continue;
        if (!p.deflated.memory && !p.zstd.memory) {
            take(context, &p);
        } else if (in != pb->in) {
            trace_damaged_at(pb->in, pb->in->offset, "a compressed packet holds another");
        } else {
            struct input *unpacked = unpack(in->name, &p);
            read_list(pb, unpacked, take, context);
            input_close(unpacked);
        }
    }
    if (in->damage && !pb->stopped)
        trace_damaged_at(pb->in, pb->in->offset, in->damage);
}

void packets_read(struct protobuf *pb, packet_taker *take, void *context)
{
    read_list(pb, pb->in, take, context);
}
