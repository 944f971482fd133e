#include "spool.h"

#include <errno.h>
#include <unistd.h>

#include "diag.h"
#include "output.h"

/* A holder of less than this share of the budget is never sent to disk: it would free nothing. */
enum { SMALLEST_SHARE = 32, BLOCK_SIZE = 256 << 10 };

static size_t budget = 128 << 20, claimed;

void budget_set(size_t bytes)
{
    budget = bytes;
}

bool budget_claim(size_t *claim, size_t bytes)
{
    claimed += bytes - *claim;
    *claim = bytes;
    return claimed <= budget || bytes < budget / SMALLEST_SHARE;
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static _Noreturn void fail(const char *action)
{
    die("%s: cannot %s a temporary file: %s; set TMPDIR to a folder with room for the stream",
        temporary_folder(), action, strerror(errno));
}

int temporary_file(struct buf *path)
{
    buf_printf(buf_clear(path), "%s/traceweir-XXXXXX", temporary_folder());
    const int fd = mkstemp(path->p);
    if (fd < 0)
        fail("create");
    return fd;
}

void temporary_write(int fd, struct str bytes)
{
    if (!write_all(fd, bytes))
        fail("write");
}

static void flush(struct spool *s)
{
    temporary_write(s->fd, buf_str(&s->unwritten));
    s->unwritten.n = 0;
}

/* Writes that end on a block's boundary let the kernel cache the file in large pages. */
static void flush_whole_blocks(struct spool *s)
{
    struct buf *const b = &s->unwritten;
    const size_t tail = (size_t)(s->size % BLOCK_SIZE);
    temporary_write(s->fd, str_head(buf_str(b), b->n - tail));
    memmove(b->p, b->p + b->n - tail, tail);
    b->n = tail;
}

void spool_move_to_disk(struct spool *s)
{
    if (s->on_disk)
        return;
    struct buf path = {0};
    s->fd = temporary_file(&path);
    unlink(path.p);
    buf_free(&path);
    s->on_disk = true;
    flush(s);
    buf_free(&s->unwritten);
    budget_claim(&s->claim, 0);
}

void spool_add(struct spool *s, struct str bytes)
{
    buf_add(&s->unwritten, bytes);
    s->size += bytes.n;
    if (s->on_disk && s->unwritten.n >= BLOCK_SIZE)
        flush_whole_blocks(s);
    else if (!s->on_disk && !budget_claim(&s->claim, s->unwritten.n))
        spool_move_to_disk(s);
}

void spool_add_line(struct spool *s, struct str line)
{
    buf_add(&s->unwritten, line);
    s->size += line.n;
    spool_add(s, str_of("\n"));
}

void spool_read(struct spool *s, uint64_t offset, void *to, size_t count)
{
    if (!s->on_disk) {
        memcpy(to, buf_str(&s->unwritten).p + offset, count);
        return;
    }
    flush(s);
    for (size_t done = 0; done < count;) {
        const ssize_t got = pread(s->fd, (char *)to + done, count - done, (off_t)(offset + done));
        if (got <= 0)
            fail("read");
        done += (size_t)got;
    }
}

struct str spool_peek(struct spool *s, uint64_t offset, size_t want)
{
    if (!s->on_disk)
        return str_from(buf_str(&s->unwritten), (size_t)offset);
    const uint64_t left = s->size - offset;
    want = want < left ? want : (size_t)left;
    if (offset < s->window_offset || offset + want > s->window_offset + s->window.n) {
        const size_t count = want > BLOCK_SIZE   ? want
                             : left < BLOCK_SIZE ? (size_t)left
                                                 : BLOCK_SIZE;
        spool_read(s, offset, buf_room(buf_clear(&s->window), count), count);
        s->window.n = count;
        s->window_offset = offset;
    }
    return str_from(buf_str(&s->window), (size_t)(offset - s->window_offset));
}

struct str spool_line(struct spool *s, uint64_t offset)
{
    for (size_t want = 1;;) {
        const struct str text = spool_peek(s, offset, want);
        const char *end = memchr(text.p, '\n', text.n);
        if (end || text.n < want)
            return end ? str_between(text.p, end) : text;
        want = 2 * text.n;
    }
}

void spool_free(struct spool *s)
{
    if (s->on_disk)
        close(s->fd);
    budget_claim(&s->claim, 0);
    buf_free(&s->unwritten);
    buf_free(&s->window);
    *s = (struct spool){0};
}
