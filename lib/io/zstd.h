/* Zstandard, in and out. */
#ifndef TRACEWEIR_ZSTD_H
#define TRACEWEIR_ZSTD_H

#include "io/input.h"

bool is_zstd(struct str head);
size_t unzstd_produce(struct input *in, char *to, size_t room);

struct zstd_encoder *zstd_encoder_new(const char *path);
/* The bytes to write next, perhaps none; valid until the next call. */
struct str zstd_encode(struct zstd_encoder *z, struct str text, bool is_last);
void zstd_encoder_free(struct zstd_encoder *z);

/* For temporary data, on the main thread. False unless `to` is then shorter than `plain`. */
bool zstd_pack(struct str plain, struct buf *to);
void zstd_unpack(struct str packed, size_t size, struct buf *to);

#endif
