#include "nsys_rep_facts.h"

#include "nsys_gpus.h"
#include "nsys_nvtx.h"
#include "nsys_streams.h"

enum { FIRST_VARIANT = 100 };
enum { SESSION_START = 17, SESSION_STOP };
enum { MACHINE = 1, STREAM = 15 };
enum { STREAM_ID = 1, STREAM_PID = 4, STREAM_CONTEXT, STREAM_FLAG = 7 };
enum { MACHINE_HARDWARE = 2 };
enum { HARDWARE_GPU = 7, HARDWARE_CUDA_DEVICE = 9 };
enum { GPU_ID = 1, GPU_NAME, GPU_MEMORY = 11, GPU_BANDWIDTH, GPU_CLOCK, GPU_CORES };
enum { DEVICE_GPU = 1, DEVICE_NUMBER, DEVICE_PID };
enum { CLOCKS = 1, CONVERSIONS };
enum { CLOCK_UUID = 1, CLOCK_TYPE };
enum { UTC_CLOCK = 11, SESSION_CLOCK = 14 };
enum { CONVERSION_FROM = 1, CONVERSION_TO, CONVERSION_SAMPLE };
enum { SAMPLE_TIMES = 1, SAMPLE_RATE };
enum { TIME_FROM = 1, TIME_TO };
enum { UUID_SIZE = 16, MOST_CONVERSIONS = 8 };

/* The bits of the double 1. */
#define SAME_RATE INT64_C(0x3ff0000000000000)

void read_numbered(struct nsys_report *r, struct message m, struct numbered *fields)
{
    *fields = (struct numbered){0};
    for (size_t i = 0; i < NUMBERED_FIELDS; i++)
        fields->number[i] = NONE;
    for (struct field f; protobuf_next(&r->pb, &m, &f);) {
        if (f.number >= FIRST_VARIANT && f.wire == WIRE_BYTES)
            fields->variant = f;
        else if (f.number < NUMBERED_FIELDS && f.wire == WIRE_BYTES)
            fields->body[f.number] = f.body;
        else if (f.number < NUMBERED_FIELDS)
            fields->number[f.number] = (int64_t)f.value;
    }
}

static void read_hardware(struct nsys_report *r, struct nsys_session *s, struct message hardware)
{
    struct buf name = {0};
    struct numbered f;
    for (struct field part; protobuf_next(&r->pb, &hardware, &part);) {
        if (part.number == HARDWARE_GPU) {
            read_numbered(r, part.body, &f);
            const struct nsys_gpu gpu = {.id = or_else(f.number[GPU_ID], 0),
                                         .default_device = NONE,
                                         .cores = f.number[GPU_CORES],
                                         .memory_bytes = f.number[GPU_MEMORY],
                                         .clock_hz = real_of(f.number[GPU_CLOCK]),
                                         .bytes_per_second = real_of(f.number[GPU_BANDWIDTH])};
            nsys_add_gpu(s, &gpu, message_text(protobuf_load(&r->pb, f.body[GPU_NAME], &name)));
        } else if (part.number == HARDWARE_CUDA_DEVICE) {
            read_numbered(r, part.body, &f);
            nsys_map_device(s, f.number[DEVICE_PID], f.number[DEVICE_NUMBER], f.number[DEVICE_GPU]);
        }
    }
    buf_free(&name);
}

struct uuid {
    char bytes[UUID_SIZE];
};

static struct uuid uuid_in(struct nsys_report *r, struct message m)
{
    struct uuid uuid = {{0}};
    if (m.length == UUID_SIZE)
        spool_read(&r->pb.bytes, m.offset, uuid.bytes, UUID_SIZE);
    return uuid;
}

static bool is_same(struct uuid a, struct uuid b)
{
    return str_equal(BYTES(a), BYTES(b));
}

/* False unless there is exactly one. */
static bool find_clock(struct nsys_report *r, struct message clocks, int64_t type, struct uuid *id)
{
    size_t found = 0;
    struct numbered f;
    for (struct field clock; protobuf_next(&r->pb, &clocks, &clock);) {
        read_numbered(r, clock.body, &f);
        if (f.number[CLOCK_TYPE] == type && !found++)
            *id = uuid_in(r, f.body[CLOCK_UUID]);
    }
    return found == 1;
}

/* Moves on to the clock that `clock` converts to. Returns how far that is behind, or NONE. */
static int64_t convert(struct nsys_report *r, struct message conversions, struct uuid *clock)
{
    struct numbered f, sample, times;
    for (struct field conversion; protobuf_next(&r->pb, &conversions, &conversion);) {
        read_numbered(r, conversion.body, &f);
        if (!is_same(uuid_in(r, f.body[CONVERSION_FROM]), *clock))
            continue;
        *clock = uuid_in(r, f.body[CONVERSION_TO]);
        read_numbered(r, f.body[CONVERSION_SAMPLE], &sample);
        read_numbered(r, sample.body[SAMPLE_TIMES], &times);
        const int64_t from = or_else(times.number[TIME_FROM], 0),
                      to = or_else(times.number[TIME_TO], 0);
        return sample.number[SAMPLE_RATE] == SAME_RATE && is_time(from) && is_time(to) ? from - to
                                                                                       : NONE;
    }
    return NONE;
}

/* A chain of plain offsets leads from UTC, by way of the system's clock, to the session's. */
static int64_t find_epoch(struct nsys_report *r)
{
    struct numbered f;
    struct uuid clock, session;
    read_numbered(r, r->clocks, &f);
    if (!find_clock(r, f.body[CLOCKS], UTC_CLOCK, &clock) ||
        !find_clock(r, f.body[CLOCKS], SESSION_CLOCK, &session))
        return NONE;
    int64_t epoch = 0;
    for (size_t i = 0; i < MOST_CONVERSIONS && is_time(epoch); i++) {
        if (is_same(clock, session))
            return epoch;
        const int64_t behind = convert(r, f.body[CONVERSIONS], &clock);
        epoch = behind == NONE ? NONE : epoch + behind;
    }
    return NONE;
}

void nsys_rep_read_facts(struct nsys_report *r, struct nsys_session *s)
{
    struct numbered f;
    read_numbered(r, r->session, &f);
    nsys_set_span(s, f.number[SESSION_START],
                  duration_between(f.number[SESSION_START], f.number[SESSION_STOP]));
    s->epoch_ns = find_epoch(r);
    for (struct field part; protobuf_next(&r->pb, &r->machines, &part);) {
        if (part.number == MACHINE) {
            read_numbered(r, part.body, &f);
            read_hardware(r, s, f.body[MACHINE_HARDWARE]);
        } else if (part.number == STREAM) {
            read_numbered(r, part.body, &f);
            nsys_add_stream(s, f.number[STREAM_PID], f.number[STREAM_CONTEXT], f.number[STREAM_ID],
                            f.number[STREAM_FLAG]);
        }
    }
}
