#include "nsys_report.h"

#include <lz4.h>

enum { INDEX_SECTION = 1 };
enum { SECTION_NAME = 1, SECTION_OFFSET, SECTION_SIZE };
enum { LAYOUT_CODEC = 1, LAYOUT_STRINGS };
enum { STRINGS_TEXT = 1 };

/*
 * A frame is one LZ4 block, which can only be unpacked whole. These bound it and its contents
 * together. The strings are read first, while no other memory is in use.
 */
enum { BATCH_LIMIT = 64 << 20, STRINGS_LIMIT = 224 << 20, LZ4_BEST_RATIO = 255 };
enum { LONGEST_VARINT = 10, SPOOLED_AT_ONCE = 256 << 10 };

static const char trailer[] = "U3w[END]", frames_magic[] = "QDTEXT00";

struct packed {
    struct message block;
    uint64_t size; /* when unpacked */
};

void nsys_report_damaged(struct nsys_report *r, uint64_t offset, const char *what)
{
    struct buf text = {0};
    buf_printf(&text, "%s; " NSYS_EXPORT_IT, what, r->pb.in->name);
    trace_damaged_at(r->pb.in, offset, text.p);
    r->is_damaged = true;
    buf_free(&text);
}

/* For a fault that leaves no event readable. Under --salvage every message then seems to end. */
static void refuse(struct nsys_report *r, uint64_t offset, const char *what)
{
    if (!r->pb.stopped)
        nsys_report_damaged(r, offset, what);
    r->pb.stopped = true;
}

static struct str peek(struct nsys_report *r, struct message m, size_t most)
{
    const size_t count = m.length < most ? (size_t)m.length : most;
    return str_head(m.memory ? message_text(m) : spool_peek(&r->pb.bytes, m.offset, count), count);
}

/* Moves the first `count` bytes of `rest` to `taken`, if it has so many. */
static bool take(struct message *rest, uint64_t count, struct message *taken)
{
    if (count > rest->length)
        return false;
    *taken = (struct message){rest->offset, count, rest->memory};
    *rest = (struct message){rest->offset + count, rest->length - count,
                             rest->memory ? rest->memory + count : NULL};
    return true;
}

static bool take_size(struct nsys_report *r, struct message *rest, uint64_t *size)
{
    const struct str bytes = peek(r, *rest, LONGEST_VARINT);
    struct message taken;
    *size = 0;
    for (size_t i = 0; i < bytes.n; i++) {
        *size |= (uint64_t)(bytes.p[i] & 0x7f) << 7 * i;
        if (!(bytes.p[i] & 0x80))
            return take(rest, i + 1, &taken);
    }
    return false;
}

static bool take_plain(struct nsys_report *r, struct message *rest, struct message *frame)
{
    uint64_t size;
    return take_size(r, rest, &size) && take(rest, size, frame);
}

static bool take_packed(struct nsys_report *r, struct message *rest, struct packed *frame)
{
    uint64_t size;
    return take_size(r, rest, &size) && take_size(r, rest, &frame->size) &&
           take(rest, size, &frame->block) && frame->size / LZ4_BEST_RATIO <= size;
}

/* A block holds one plain frame, exactly. */
static bool unpack(struct nsys_report *r, struct packed frame, uint64_t limit, struct message *m)
{
    struct buf block = {0};
    if (frame.block.length > limit || frame.size > limit - frame.block.length)
        die("%s: offset %" PRIu64 ": this part is too large to unpack in memory; " NSYS_EXPORT_IT,
            r->pb.in->name, frame.block.offset, r->pb.in->name);
    spool_read(&r->pb.bytes, frame.block.offset, buf_room(&block, (size_t)frame.block.length),
               (size_t)frame.block.length);
    buf_room(buf_clear(&r->unpacked), (size_t)frame.size);
    const bool is_whole = LZ4_decompress_safe(block.p, r->unpacked.p, (int)frame.block.length,
                                              (int)frame.size) == (int)frame.size;
    buf_free(&block);
    struct message rest = {frame.block.offset, frame.size, r->unpacked.p};
    return is_whole && take_plain(r, &rest, m) && !rest.length;
}

static struct message find_index(struct nsys_report *r, struct message file)
{
    uint64_t offset = 0;
    const size_t tail = sizeof offset + strlen(trailer);
    const uint64_t end = file.length > tail ? file.length - tail : 0;
    const struct str last = peek(r, (struct message){end, file.length - end, NULL}, tail);
    if (!end || !str_ends(last, trailer)) {
        /* The index and the events' names are written last, so a cut leaves nothing to read. */
        trace_unreadable(
            r->pb.in, file.length,
            "the report is cut short, and none of its events is whole; copy it again "
            "once nsys has finished, or if it is whole try: nsys export -t sqlite FILE");
        r->pb.stopped = true;
        return (struct message){0};
    }
    memcpy(&offset, last.p, sizeof offset);
    offset = little_endian(offset);
    if (offset <= end)
        return (struct message){offset, end - offset, NULL};
    refuse(r, end, "the index of the report lies outside it");
    return (struct message){0};
}

/* Empty if there is none. */
static struct message find_section(struct nsys_report *r, struct message index, const char *name)
{
    const uint64_t end = index.offset;
    for (struct field entry, f; protobuf_next(&r->pb, &index, &entry);) {
        struct message section = {0};
        bool is_wanted = false;
        while (entry.number == INDEX_SECTION && protobuf_next(&r->pb, &entry.body, &f)) {
            is_wanted |= f.number == SECTION_NAME && str_is(peek(r, f.body, 64), name);
            section.offset = f.number == SECTION_OFFSET ? f.value : section.offset;
            section.length = f.number == SECTION_SIZE ? f.value : section.length;
        }
        if (is_wanted && (section.offset > end || section.length > end - section.offset))
            refuse(r, entry.body.offset, "a section of the report lies outside it");
        else if (is_wanted)
            return section;
    }
    return (struct message){0};
}

/* Where the strings lie, counted from the first frame. */
static uint64_t read_layout(struct nsys_report *r, struct message layout)
{
    const uint64_t offset = layout.offset;
    uint64_t strings = 0;
    bool is_lz4 = false;
    for (struct field f; protobuf_next(&r->pb, &layout, &f);) {
        is_lz4 |= f.number == LAYOUT_CODEC && str_is(peek(r, f.body, 64), "lz4");
        strings = f.number == LAYOUT_STRINGS ? f.value : strings;
    }
    if (!is_lz4)
        refuse(r, offset, "the report is not packed with lz4, the one codec that is known");
    return strings;
}

/* They pass through a spool, so that the frame and the table are not in memory together. */
static void read_strings(struct nsys_report *r, struct packed frame)
{
    struct protobuf pb = {.in = r->pb.in};
    struct message all;
    struct buf text = {0};
    if (!unpack(r, frame, STRINGS_LIMIT, &all)) {
        refuse(r, frame.block.offset, "the report's strings cannot be unpacked");
        return;
    }
    if (all.length > RECORD_LIMIT)
        spool_move_to_disk(&pb.bytes);
    for (struct str rest = message_text(all); rest.n; rest = str_from(rest, SPOOLED_AT_ONCE))
        spool_add(&pb.bytes, str_head(rest, SPOOLED_AT_ONCE));
    buf_free(&r->unpacked);
    all = (struct message){0, pb.bytes.size, NULL};
    int64_t id = 0;
    for (struct field f; protobuf_next(&pb, &all, &f);)
        if (f.number == STRINGS_TEXT)
            id_table_put(&r->strings, id++, message_text(protobuf_load(&pb, f.body, &text)));
    buf_free(&text);
    protobuf_close(&pb);
}

/* No flag tells a plain frame from a packed one: only their order does. */
static void find_frames(struct nsys_report *r, struct message frames, uint64_t strings_at)
{
    struct message magic;
    struct packed strings, last;
    if (!str_is(peek(r, frames, strlen(frames_magic)), frames_magic) ||
        !take(&frames, strlen(frames_magic), &magic) || !take(&frames, strings_at, &r->batches) ||
        !take_plain(r, &r->batches, &r->session) || !take_plain(r, &r->batches, &r->catalog) ||
        !take_packed(r, &frames, &strings) || !take_plain(r, &frames, &r->thread_names) ||
        !take_plain(r, &frames, &r->machines)) {
        refuse(r, frames.offset, "the parts of the report are not in the order that is known");
        return;
    }
    r->payload_facts = frames;
    if (frames.length && (!take_packed(r, &frames, &last) || frames.length))
        warning("%s: offset %" PRIu64 ": a part of the report that is not known was skipped; to be "
                "sure of all its events, " NSYS_EXPORT_IT,
                r->pb.in->name, frames.offset, r->pb.in->name);
    read_strings(r, strings);
}

bool nsys_report_open(struct nsys_report *r, struct input *in)
{
    if (!str_starts(input_peek(in, sizeof NSYS_REPORT_MAGIC), NSYS_REPORT_MAGIC))
        die("%s: this is no Nsight Systems report; check --format", in->name);
    *r = (struct nsys_report){0};
    const struct message index = find_index(r, protobuf_open(&r->pb, in));
    const struct message layout = find_section(r, index, "Sampling Data Offsets"),
                         frames = find_section(r, index, "Raw Sampling Data");
    if (!layout.length || !frames.length)
        refuse(r, index.offset, "the report lacks the sections that hold events");
    r->clocks = find_section(r, index, "Time Conversion Data");
    const uint64_t strings_at = read_layout(r, layout);
    if (!r->pb.stopped)
        find_frames(r, frames, strings_at);
    return !r->pb.stopped;
}

void nsys_report_close(struct nsys_report *r)
{
    id_table_free(&r->strings);
    buf_free(&r->unpacked);
    protobuf_close(&r->pb);
}

bool nsys_report_next_batch(struct nsys_report *r, struct message *batch)
{
    /* Damage in one batch does not reach the next. */
    r->is_damaged |= r->pb.stopped;
    r->pb.stopped = false;
    for (struct packed frame; r->batches.length;) {
        const uint64_t offset = r->batches.offset;
        if (!take_packed(r, &r->batches, &frame))
            r->batches.length = 0;
        else if (unpack(r, frame, BATCH_LIMIT, batch))
            return true;
        nsys_report_damaged(r, offset, "these events are damaged, or in a form that is not known");
    }
    return false;
}

struct message nsys_report_payload_facts(struct nsys_report *r)
{
    struct message rest = r->payload_facts, facts = {0};
    struct packed frame;
    if (take_packed(r, &rest, &frame) && !rest.length && !unpack(r, frame, BATCH_LIMIT, &facts)) {
        nsys_report_damaged(r, frame.block.offset, "this part is damaged");
        return (struct message){0};
    }
    return facts;
}
