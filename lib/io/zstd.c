#include "io/zstd.h"

#include <zstd.h>
#include <zstd_errors.h>

#include "base/budget.h"
#include "base/diag.h"

enum { FASTEST_LEVEL = 1, TEMPORARY_LEVEL = -5 };

struct decoder {
    ZSTD_DCtx *context;
    size_t claim;
    bool is_between_frames;
};

struct zstd_encoder {
    const char *path;
    ZSTD_CCtx *context;
    struct buf out;
};

bool is_zstd(struct str head)
{
    /* Parallel and seekable compressors may open with one of 16 kinds of frame that is skipped. */
    return str_starts(head, "\x28\xb5\x2f\xfd") ||
           (str_starts(str_from(head, 1), "\x2a\x4d\x18") && (head.p[0] & 0xf0) == 0x50);
}

static void decoder_free(void *state)
{
    struct decoder *d = state;
    budget_claim(&d->claim, 0);
    ZSTD_freeDCtx(d->context);
    free(d);
}

static struct decoder *decoder_of(struct input *in)
{
    if (!in->state) {
        struct decoder *d = in->state = xzalloc(sizeof *d);
        in->release = decoder_free;
        if (!(d->context = ZSTD_createDCtx()))
            die("out of memory for the zstd decoder");
    }
    return in->state;
}

static const char *fault_of(size_t status)
{
    return ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge
               ? "the zstd data needs a window of over 128 MiB; use: zstd -dc --long=31 FILE"
               : "the zstd data is corrupt";
}

size_t unzstd_produce(struct input *in, char *to, size_t room)
{
    struct decoder *d = decoder_of(in);
    ZSTD_outBuffer out = {to, room, 0};
    while (!out.pos && !in->damage) {
        const struct str offered = input_peek(in->below, 1);
        if (!offered.n && d->is_between_frames)
            break;
        ZSTD_inBuffer from = {offered.p, offered.n, 0};
        const size_t status = ZSTD_decompressStream(d->context, &out, &from);
        input_skip(in->below, from.pos);
        d->is_between_frames = !status;
        if (ZSTD_isError(status))
            in->damage = fault_of(status);
        else if (status && !offered.n && !out.pos)
            in->damage = "the zstd data is cut short";
    }
    /* A long window leaves that much less for what can move to disk. */
    budget_claim(&d->claim, ZSTD_sizeof_DCtx(d->context));
    return out.pos;
}

struct zstd_encoder *zstd_encoder_new(const char *path)
{
    struct zstd_encoder *z = xzalloc(sizeof *z);
    *z = (struct zstd_encoder){.path = path, .context = ZSTD_createCCtx()};
    if (!z->context)
        die("out of memory for the zstd encoder");
    ZSTD_CCtx_setParameter(z->context, ZSTD_c_compressionLevel, FASTEST_LEVEL);
    ZSTD_CCtx_setParameter(z->context, ZSTD_c_checksumFlag, true);
    return z;
}

struct str zstd_encode(struct zstd_encoder *z, struct str text, bool is_last)
{
    ZSTD_inBuffer from = {text.p, text.n, 0};
    size_t unwritten = is_last;
    for (z->out.n = 0; from.pos < from.size || (is_last && unwritten);) {
        ZSTD_outBuffer to = {buf_room(&z->out, ZSTD_CStreamOutSize()), ZSTD_CStreamOutSize(), 0};
        unwritten =
            ZSTD_compressStream2(z->context, &to, &from, is_last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(unwritten))
            die("%s: cannot compress: %s", z->path, ZSTD_getErrorName(unwritten));
        z->out.n += to.pos;
    }
    return buf_str(&z->out);
}

void zstd_encoder_free(struct zstd_encoder *z)
{
    ZSTD_freeCCtx(z->context);
    buf_free(&z->out);
    free(z);
}

bool zstd_pack(struct str plain, struct buf *to)
{
    static ZSTD_CCtx *context;
    if (!context && !(context = ZSTD_createCCtx()))
        return false;
    const size_t size = ZSTD_compressCCtx(context, buf_room(buf_clear(to), plain.n), plain.n - 1,
                                          plain.p, plain.n, TEMPORARY_LEVEL);
    to->n = ZSTD_isError(size) ? 0 : size;
    return to->n;
}

void zstd_unpack(struct str packed, size_t size, struct buf *to)
{
    static ZSTD_DCtx *context;
    if (!context && !(context = ZSTD_createDCtx()))
        die("out of memory for the zstd decoder");
    to->n = ZSTD_decompressDCtx(context, buf_room(buf_clear(to), size), size, packed.p, packed.n);
    if (to->n != size)
        die("a temporary file is damaged; set TMPDIR to a folder on another disk");
}
