/*
 * write() makes the kernel allocate, account for and free a page for every 4 KiB, under the pipe's
 * lock. It costs less to copy into a huge page of our own and hand over references:
 * traceweir-performance(7) has the measurement.
 *
 * A reader may pass those references on and keep them for any time, so no byte is ever written
 * twice: a full block is dropped, and the kernel frees it after its last reader.
 */
#include "io/pipe.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#if defined(__linux__) && defined(MADV_HUGEPAGE)
#include <sys/prctl.h>

enum { USUAL_SIZE = 64 << 10, PIPE_SIZE = 512 << 10, BLOCK = 2 << 20 };

static char *block;
static size_t used;

void pipe_resize(int fd, size_t bytes)
{
    (void)fcntl(fd, F_SETPIPE_SZ, (int)bytes);
}

/* Without them, a fresh block costs more than write() does. */
static bool has_huge_pages(void)
{
    char setting[64];
    const int fd = open("/sys/kernel/mm/transparent_hugepage/enabled", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const ssize_t length = read(fd, setting, sizeof setting);
    close(fd);
    return length > 0 && !str_has((struct str){setting, (size_t)length}, "[never]") &&
           prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 0;
}

bool pipe_prepare(int fd)
{
    /* With the usual size, neighbours in a pipeline spend their time waking each other. */
    const int size = fcntl(fd, F_GETPIPE_SZ);
    if (size == USUAL_SIZE)
        pipe_resize(fd, PIPE_SIZE);
    return size > 0 && has_huge_pages();
}

static bool renew_block(void)
{
    if (!block) {
        char *const area =
            mmap(NULL, 2 * BLOCK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (area == MAP_FAILED)
            return false;
        block = area + -(uintptr_t)area % BLOCK;
        (void)madvise(block, BLOCK, MADV_HUGEPAGE);
    }
    if (used == BLOCK && madvise(block, BLOCK, MADV_DONTNEED) == 0)
        used = 0;
    return used < BLOCK;
}

size_t pipe_give(int fd, struct str text)
{
    size_t given = 0;
    while (given < text.n && renew_block()) {
        const struct str piece = str_head(str_from(text, given), BLOCK - used);
        struct iovec left = {memcpy(block + used, piece.p, piece.n), piece.n};
        used += piece.n;
        while (left.iov_len) {
            const ssize_t taken = vmsplice(fd, &left, 1, 0);
            if (taken <= 0)
                return given;
            left = (struct iovec){(char *)left.iov_base + taken, left.iov_len - (size_t)taken};
            given += (size_t)taken;
        }
    }
    return given;
}

#else

void pipe_resize(int fd, size_t bytes)
{
    (void)fd, (void)bytes;
}

bool pipe_prepare(int fd)
{
    (void)fd;
    return false;
}

size_t pipe_give(int fd, struct str text)
{
    (void)fd, (void)text;
    return 0;
}

#endif
