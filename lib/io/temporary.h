/* Files in $TMPDIR. Any failure is fatal. */
#ifndef TRACEWEIR_TEMPORARY_H
#define TRACEWEIR_TEMPORARY_H

#include "base/buf.h"

/* The caller unlinks `path`. */
int temporary_file(struct buf *path);
/* One that has no name, and so vanishes when it is closed. */
int temporary_unnamed(void);
/* The caller removes the folder, and the files that it made there with temporary_create(). */
void temporary_folder_make(struct buf *path);
int temporary_create(const char *path);
void temporary_write(int fd, struct str bytes);
void temporary_write_at(int fd, uint64_t offset, struct str bytes);
/* At least one byte, and at most `count`. */
size_t temporary_read_at(int fd, uint64_t offset, void *to, size_t count);

#endif
