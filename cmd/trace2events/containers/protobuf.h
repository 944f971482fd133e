/* Protocol buffers without a schema. Large messages are walked in the file, small ones in memory.
 */
#ifndef TRACE2EVENTS_PROTOBUF_H
#define TRACE2EVENTS_PROTOBUF_H

#include "reader.h"

struct protobuf {
    struct input *in; /* NULL for a probe, to which damage is no fault */
    struct spool bytes;
    bool stopped; /* after damage under --salvage: every message then seems to end */
};

/* The unread part of a message. `memory` holds it, unless it is left in the file. */
struct message {
    uint64_t offset, length;
    const char *memory;
};

enum wire_type { WIRE_VARINT, WIRE_FIXED64, WIRE_BYTES, WIRE_FIXED32 = 5 };

struct field {
    uint64_t number, value;
    enum wire_type wire;
    struct message body; /* of WIRE_BYTES; else empty */
};

/* Returns the whole file as a message. A pipe or a gzipped file is spooled first. */
struct message protobuf_open(struct protobuf *pb, struct input *in);
void protobuf_close(struct protobuf *pb);
/* No length is believed unless it lies within the message. */
bool protobuf_next(struct protobuf *pb, struct message *message, struct field *field);
/* The last field of that number; all zeros if there is none. */
struct field protobuf_find(struct protobuf *pb, struct message message, uint64_t number);
/*
 * For a file that is one long list, and so can be read as it comes: takes the next field off the
 * input. Its body is in memory until the input is used again. Refuses one past RECORD_LIMIT.
 */
bool protobuf_take(struct protobuf *pb, struct input *in, struct field *field);
/* Brings a message into `memory`, if it is not there yet. Refuses one past RECORD_LIMIT. */
struct message protobuf_load(struct protobuf *pb, struct message message, struct buf *memory);

static inline struct str message_text(struct message loaded)
{
    return (struct str){loaded.memory, loaded.memory ? (size_t)loaded.length : 0};
}

#endif
