#include "protobuf.h"

#include <fcntl.h>
#include <sys/stat.h>

enum { LONGEST_HEADER = 20 };

struct message protobuf_open(struct protobuf *pb, struct input *in)
{
    struct stat info;
    *pb = (struct protobuf){.in = in};
    const int fd = in->is_plain_file ? open(in->name, O_RDONLY | O_CLOEXEC) : -1;
    if (fd >= 0 && fstat(fd, &info) == 0)
        pb->bytes = spool_of_file(fd, (uint64_t)info.st_size);
    for (struct str bytes; fd < 0 && (bytes = input_peek(in, 1)).n; input_skip(in, bytes.n))
        spool_add(&pb->bytes, bytes);
    if (in->damage)
        trace_damaged(in, " at its end", in->damage);
    return (struct message){0, pb->bytes.size, NULL};
}

void protobuf_close(struct protobuf *pb)
{
    spool_free(&pb->bytes);
}

static bool take_varint(struct str *s, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < s->n && i < 10; i++) {
        *value |= (uint64_t)(s->p[i] & 0x7f) << 7 * i;
        if (!(s->p[i] & 0x80)) {
            *s = str_from(*s, i + 1);
            return true;
        }
    }
    return false;
}

static bool take_fixed(struct str *s, size_t size, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < size && i < s->n; i++)
        *value |= (uint64_t)(uint8_t)s->p[i] << 8 * i;
    const bool is_whole = s->n >= size;
    *s = str_from(*s, size);
    return is_whole;
}

static bool take_header(struct str *s, struct field *field)
{
    uint64_t tag;
    if (!take_varint(s, &tag) || !(tag >> 3))
        return false;
    *field = (struct field){.number = tag >> 3, .wire = (enum wire_type)(tag & 7)};
    if (field->wire == WIRE_VARINT || field->wire == WIRE_BYTES)
        return take_varint(s, &field->value);
    return (field->wire == WIRE_FIXED64 || field->wire == WIRE_FIXED32) &&
           take_fixed(s, field->wire == WIRE_FIXED64 ? 8 : 4, &field->value);
}

static struct message take_bytes(struct message *m, uint64_t count)
{
    const struct message taken = {m->offset, count, m->memory};
    *m = (struct message){m->offset + count, m->length - count,
                          m->memory ? m->memory + count : NULL};
    return taken;
}

static bool stop(struct protobuf *pb, uint64_t offset, bool has_header)
{
    if (pb->in)
        trace_damaged_at(pb->in, offset,
                         has_header ? "a field runs past its end, so the protobuf is cut or damaged"
                                    : "the protobuf is damaged here");
    pb->stopped = true;
    return false;
}

static void check_limit(const struct protobuf *pb, uint64_t offset, uint64_t length)
{
    if (length > RECORD_LIMIT)
        die("%s: offset %" PRIu64
            ": this record is past the limit of 16 MiB; capture the profile again",
            pb->in->name, offset);
}

bool protobuf_next(struct protobuf *pb, struct message *m, struct field *field)
{
    if (!m->length || pb->stopped)
        return false;
    const size_t most = m->length < LONGEST_HEADER ? (size_t)m->length : LONGEST_HEADER;
    const struct str start =
        str_head(m->memory ? message_text(*m) : spool_peek(&pb->bytes, m->offset, most), most);
    struct str rest = start;
    const bool has_header = take_header(&rest, field);
    const uint64_t header = start.n - rest.n,
                   length = has_header && field->wire == WIRE_BYTES ? field->value : 0;
    if (!has_header || length > m->length - header)
        return stop(pb, m->offset, has_header);
    take_bytes(m, header);
    field->body = take_bytes(m, length);
    return true;
}

struct field protobuf_find(struct protobuf *pb, struct message m, uint64_t number)
{
    struct field found = {0};
    for (struct field field; protobuf_next(pb, &m, &field);)
        found = field.number == number ? field : found;
    return found;
}

bool protobuf_take(struct protobuf *pb, struct input *in, struct field *field)
{
    struct str rest = input_peek(in, LONGEST_HEADER);
    const size_t unread = rest.n;
    if (!unread || pb->stopped)
        return false;
    if (!take_header(&rest, field))
        return stop(pb, pb->in->offset, false);
    const size_t header = unread - rest.n;
    const uint64_t length = field->wire == WIRE_BYTES ? field->value : 0;
    rest = str_from(
        input_peek(in, header + (length < RECORD_LIMIT ? (size_t)length : RECORD_LIMIT)), header);
    if (rest.n < length && rest.n < RECORD_LIMIT)
        return stop(pb, pb->in->offset, true);
    check_limit(pb, pb->in->offset, length);
    field->body = (struct message){pb->in->offset + header, length, rest.p};
    input_skip(in, header + (size_t)length);
    return true;
}

struct message protobuf_load(struct protobuf *pb, struct message m, struct buf *memory)
{
    if (m.memory)
        return m;
    check_limit(pb, m.offset, m.length);
    m.memory = buf_set(memory, str_head(spool_peek(&pb->bytes, m.offset, (size_t)m.length),
                                        (size_t)m.length))
                   .p;
    return m;
}
