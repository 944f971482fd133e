/* Bytes put aside for later: in memory while the budget lasts, then in an unlinked file. */
#ifndef TRACEWEIR_SPOOL_H
#define TRACEWEIR_SPOOL_H

#include "text.h"

/* All spools and sorters of a tool share one memory budget, --buffer-size. */
void budget_set(size_t bytes);

/* Changes a holder's `claim` to `bytes`. False if it should move to disk instead. */
bool budget_claim(size_t *claim, size_t bytes);

/* Zero is an empty spool. */
struct spool {
    uint64_t size;
    bool on_disk;
    int fd;
    size_t claim;
    struct buf unwritten;
    struct buf window; /* what spool_peek() last read from the file */
    uint64_t window_offset;
};

void spool_add(struct spool *s, struct str bytes);
void spool_add_line(struct spool *s, struct str line);
void spool_move_to_disk(struct spool *s);
/* At least `want` bytes from `offset`, or all that is left. Valid until the next call. */
struct str spool_peek(struct spool *s, uint64_t offset, size_t want);
void spool_read(struct spool *s, uint64_t offset, void *to, size_t count);
/* The line at `offset`, without its newline. */
struct str spool_line(struct spool *s, uint64_t offset);
/* Leaves an empty spool. */
void spool_free(struct spool *s);

/* Creates a file in $TMPDIR. The caller unlinks `path`. */
int temporary_file(struct buf *path);
void temporary_write(int fd, struct str bytes);

#endif
