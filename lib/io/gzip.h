/* The gzip encoder. It favours speed over size. */
#ifndef TRACEWEIR_GZIP_H
#define TRACEWEIR_GZIP_H

#include "base/buf.h"

struct gzip_encoder *gzip_encoder_new(void);
/* The bytes to write next, perhaps none; valid until the next call. */
struct str gzip_encode(struct gzip_encoder *g, struct str text, bool is_last);
void gzip_encoder_free(struct gzip_encoder *g);

#endif
