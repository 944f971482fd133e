/* With ISA-L where the build found it, which is several times as fast as zlib. */
#include "io/gzip.h"

#include "base/diag.h"

enum { STEP = 256 << 10 };

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>

struct gzip_encoder {
    struct isal_zstream z;
    struct buf out;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
};

static bool start(struct gzip_encoder *g)
{
    isal_deflate_init(&g->z);
    g->z.gzip_flag = IGZIP_GZIP;
    g->z.level = 1;
    g->z.level_buf = g->tables;
    g->z.level_buf_size = sizeof g->tables;
    return true;
}

static bool step(struct gzip_encoder *g, bool is_last)
{
    g->z.end_of_stream = is_last;
    return isal_deflate(&g->z) == COMP_OK;
}

static void stop(struct gzip_encoder *g)
{
    (void)g;
}
#else
#include <zlib.h>

struct gzip_encoder {
    z_stream z;
    struct buf out;
};

static bool start(struct gzip_encoder *g)
{
    return deflateInit2(&g->z, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK;
}

static bool step(struct gzip_encoder *g, bool is_last)
{
    return deflate(&g->z, is_last ? Z_FINISH : Z_NO_FLUSH) != Z_STREAM_ERROR;
}

static void stop(struct gzip_encoder *g)
{
    deflateEnd(&g->z);
}
#endif

struct gzip_encoder *gzip_encoder_new(void)
{
    struct gzip_encoder *g = xzalloc(sizeof *g);
    if (!start(g))
        die("out of memory for the gzip encoder");
    return g;
}

/* The two libraries have the same names for these members. */
struct str gzip_encode(struct gzip_encoder *g, struct str text, bool is_last)
{
    buf_clear(&g->out);
    g->z.next_in = (uint8_t *)text.p; /* it is only read */
    g->z.avail_in = (uint32_t)text.n;
    do {
        g->z.next_out = (uint8_t *)buf_room(&g->out, STEP);
        g->z.avail_out = STEP;
        if (!step(g, is_last))
            die("the gzip encoder failed");
        g->out.n += STEP - g->z.avail_out;
    } while (g->z.avail_in || !g->z.avail_out);
    return buf_str(&g->out);
}

void gzip_encoder_free(struct gzip_encoder *g)
{
    stop(g);
    buf_free(&g->out);
    free(g);
}
