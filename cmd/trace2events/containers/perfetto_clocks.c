#include "perfetto_clocks.h"

#include "base/map.h"

/* From clock_snapshot.proto. */
enum { SNAPSHOT_READING = 1 };
enum { READING_CLOCK = 1, READING_TIME, READING_IS_INCREMENTAL, READING_UNIT_NS };
enum { DEFAULT_CLOCK = 0, BOOT_CLOCK = 6, FIRST_OF_A_SEQUENCE = 64, LAST_OF_A_SEQUENCE = 127 };

/* The arithmetic is unsigned, so that an absurd time wraps round, and is refused later. */
struct clock {
    struct id_queue_head head;
    uint64_t number, time, unit_ns; /* `time` is the latest reading, in units */
    uint64_t to_boot_ns;
    bool is_incremental;
};

struct perfetto_clocks clocks_new(void)
{
    return (struct perfetto_clocks){{.entry_size = sizeof(struct clock)}};
}

static bool is_of_a_sequence(uint64_t number)
{
    return number >= FIRST_OF_A_SEQUENCE && number <= LAST_OF_A_SEQUENCE;
}

static int64_t id_of(int64_t sequence, uint64_t number)
{
    return (int64_t)str_hash(IDS(is_of_a_sequence(number) ? sequence : 0, (int64_t)number), 0);
}

static struct clock *find(struct perfetto_clocks *c, int64_t sequence, uint64_t number)
{
    const int64_t index = id_queue_find(&c->known, id_of(sequence, number));
    return index == NONE ? NULL : ARRAY_EDIT(struct clock, &c->known.entries, index);
}

static bool next_reading(struct protobuf *pb, struct message *snapshot, struct clock *clock)
{
    for (struct field f; protobuf_next(pb, snapshot, &f);) {
        if (f.number != SNAPSHOT_READING)
            continue;
        const uint64_t unit_ns = protobuf_find(pb, f.body, READING_UNIT_NS).value;
        *clock = (struct clock){.number = protobuf_find(pb, f.body, READING_CLOCK).value,
                                .time = protobuf_find(pb, f.body, READING_TIME).value,
                                .unit_ns = unit_ns ? unit_ns : 1,
                                .is_incremental =
                                    protobuf_find(pb, f.body, READING_IS_INCREMENTAL).value != 0};
        return true;
    }
    return false;
}

/* When a snapshot was taken: by the boot clock, else by a known one, else by any that is shared. */
static uint64_t moment_of(struct perfetto_clocks *c, struct protobuf *pb, struct message snapshot)
{
    uint64_t moment = 0;
    for (struct clock reading; next_reading(pb, &snapshot, &reading);) {
        if (reading.number == BOOT_CLOCK)
            return reading.time * reading.unit_ns;
        const bool is_shared = !is_of_a_sequence(reading.number);
        const struct clock *known = is_shared ? find(c, 0, reading.number) : NULL;
        if (known || (is_shared && !moment))
            moment = reading.time * reading.unit_ns + (known ? known->to_boot_ns : 0);
    }
    return moment;
}

void clocks_take_snapshot(struct perfetto_clocks *c, struct protobuf *pb, int64_t sequence,
                          struct message snapshot)
{
    const uint64_t moment = moment_of(c, pb, snapshot);
    for (struct clock reading; next_reading(pb, &snapshot, &reading);) {
        reading.to_boot_ns = moment ? moment - reading.time * reading.unit_ns : 0;
        /* A shared clock keeps its first offset, or each snapshot's jitter would enter lengths. */
        if (is_of_a_sequence(reading.number) || !find(c, sequence, reading.number))
            id_queue_add(&c->known, id_of(sequence, reading.number), &reading);
    }
}

int64_t clocks_convert(struct perfetto_clocks *c, int64_t sequence, uint64_t clock, uint64_t time)
{
    struct clock *known =
        clock == DEFAULT_CLOCK || clock == BOOT_CLOCK ? NULL : find(c, sequence, clock);
    if (!known)
        return (int64_t)time;
    known->time = time + (known->is_incremental ? known->time : 0);
    return (int64_t)(known->time * known->unit_ns + known->to_boot_ns);
}

void clocks_free(struct perfetto_clocks *c)
{
    id_queue_free(&c->known);
}
