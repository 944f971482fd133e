#include "io/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/diag.h"
#include "io/output.h"

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static _Noreturn void fail(const char *action)
{
    die("%s: cannot %s a temporary file: %s; %s", temporary_folder(), action, strerror(errno),
        errno == EMFILE ? "raise the limit with ulimit -n"
                        : "set TMPDIR to a folder with room for the stream");
}

int temporary_file(struct buf *path)
{
    buf_printf(buf_clear(path), "%s/traceweir-XXXXXX", temporary_folder());
    const int fd = mkstemp(path->p);
    if (fd < 0)
        fail("create");
    return fd;
}

void temporary_folder_make(struct buf *path)
{
    buf_printf(buf_clear(path), "%s/traceweir-XXXXXX", temporary_folder());
    if (!mkdtemp(path->p))
        fail("create");
}

int temporary_create(const char *path)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        fail("create");
    return fd;
}

void temporary_write(int fd, struct str bytes)
{
    if (!write_all(fd, bytes))
        fail("write");
}

int temporary_unnamed(void)
{
    struct buf path = {0};
    const int fd = temporary_file(&path);
    unlink(path.p);
    buf_free(&path);
    return fd;
}

void temporary_write_at(int fd, uint64_t offset, struct str bytes)
{
    while (bytes.n) {
        const ssize_t written = pwrite(fd, bytes.p, bytes.n, (off_t)offset);
        if (written <= 0)
            fail("write");
        bytes = str_from(bytes, (size_t)written);
        offset += (uint64_t)written;
    }
}

size_t temporary_read_at(int fd, uint64_t offset, void *to, size_t count)
{
    const ssize_t got = pread(fd, to, count, (off_t)offset);
    if (got <= 0)
        fail("read");
    return (size_t)got;
}
