/* The gzip decoder: ISA-L where the build found it, at twice the speed of zlib. */
#include "io/input.h"

enum outcome { GOING, MEMBER_ENDED, CORRUPT };

/* One step of a decoder: the bytes offered and the room, then what is left of each. */
struct step {
    struct str from;
    char *to;
    size_t room;
};

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>

struct decoder {
    struct inflate_state z;
    struct isal_gzip_header header;
    bool is_past_header;
};

static void *decoder_new(void)
{
    struct decoder *d = xzalloc(sizeof *d);
    isal_inflate_init(&d->z);
    d->z.crc_flag = ISAL_GZIP_NO_HDR_VER;
    return d;
}

static void decoder_free(void *decoder)
{
    free(decoder);
}

static enum outcome decode(void *decoder, struct step *step)
{
    struct decoder *d = decoder;
    struct inflate_state *z = &d->z;
    z->next_in = (uint8_t *)step->from.p;
    z->avail_in = (uint32_t)step->from.n;
    z->next_out = (uint8_t *)step->to;
    z->avail_out = (uint32_t)step->room;
    /* Left to isal_inflate(), a header that arrives in pieces would be misread. */
    const int status = d->is_past_header ? isal_inflate(z) : isal_read_gzip_header(z, &d->header);
    d->is_past_header |= status == ISAL_DECOMP_OK;
    step->from.n = z->avail_in;
    step->room = z->avail_out;
    return status < 0 ? CORRUPT : z->block_state == ISAL_BLOCK_FINISH ? MEMBER_ENDED : GOING;
}
#else
#include <zlib.h>

#include "base/diag.h"

static void *decoder_new(void)
{
    z_stream *z = xzalloc(sizeof *z);
    if (inflateInit2(z, 16 + MAX_WBITS) != Z_OK)
        die("out of memory for the gzip decoder");
    return z;
}

static void decoder_free(void *decoder)
{
    if (decoder)
        inflateEnd(decoder);
    free(decoder);
}

static enum outcome decode(void *decoder, struct step *step)
{
    z_stream *z = decoder;
    z->next_in = (Bytef *)step->from.p;
    z->avail_in = (uInt)step->from.n;
    z->next_out = (Bytef *)step->to;
    z->avail_out = (uInt)step->room;
    const int status = inflate(z, Z_NO_FLUSH);
    step->from.n = z->avail_in;
    step->room = z->avail_out;
    return status == Z_STREAM_END                    ? MEMBER_ENDED
           : status == Z_OK || status == Z_BUF_ERROR ? GOING
                                                     : CORRUPT;
}
#endif

/* Files may be several members in a row, and tape tools pad them with zeros. */
static bool start_member(struct input *in)
{
    struct str next;
    while ((next = input_peek(in->below, 1)).n && !next.p[0])
        input_skip(in->below, 1);
    in->state = next.n ? decoder_new() : NULL;
    in->release = decoder_free;
    return in->state != NULL;
}

size_t gunzip_produce(struct input *in, char *to, size_t room)
{
    while (!in->damage && (in->state || start_member(in))) {
        const struct str offered = input_peek(in->below, 1);
        struct step step = {offered, to, room};
        const enum outcome outcome = decode(in->state, &step);
        input_skip(in->below, offered.n - step.from.n);
        if (outcome == MEMBER_ENDED) {
            decoder_free(in->state);
            in->state = NULL;
        } else if (outcome == CORRUPT) {
            in->damage = "the gzip data is corrupt";
        } else if (!offered.n && step.room == room) {
            in->damage = "the gzip data is cut short";
        }
        if (step.room < room)
            return room - step.room;
    }
    return 0;
}
