/* Opens a file or pipe, under the decoders that its first bytes call for. */
#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diag.h"
#include "io/output.h"
#include "io/zstd.h"

struct file {
    int fd;
    uint64_t done, size;
};

static size_t file_produce(struct input *in, char *to, size_t room)
{
    struct file *file = in->state;
    ssize_t got;
    /* What is ready goes out before this tool waits, so a slow producer's lines come through. */
    if (!file->size && poll(&(struct pollfd){.fd = file->fd, .events = POLLIN}, 1, 0) == 0)
        output_before_wait();
    while ((got = read(file->fd, to, room)) < 0)
        if (errno != EINTR)
            die("%s: cannot read: %s", in->name, strerror(errno));
    file->done += (uint64_t)got;
    /* Whoever fills a pipe shows the progress: two tools would fight over the line. */
    if (file->size)
        progress("read", file->done, file->size);
    return (size_t)got;
}

static void file_release(void *state)
{
    const struct file *file = state;
    if (file->fd != STDIN_FILENO)
        close(file->fd);
    free(state);
}

static struct input *open_file(const char *path)
{
    const bool is_stdin = strcmp(path, "-") == 0;
    output_refuse_input(path);
    struct file *file = xzalloc(sizeof *file);
    struct stat info;
    file->fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (file->fd < 0 || fstat(file->fd, &info) < 0)
        die("%s: cannot open: %s", path, strerror(errno));
    file->size = S_ISREG(info.st_mode) ? (uint64_t)info.st_size : 0;

    struct input *in = xzalloc(sizeof *in);
    in->name = is_stdin ? "stdin" : path;
    in->is_file = in->is_plain_file = !is_stdin && S_ISREG(info.st_mode);
    in->produce = file_produce;
    in->release = file_release;
    in->state = file;
    return in;
}

static struct input *stack_decoder(struct input *below,
                                   size_t (*produce)(struct input *, char *, size_t))
{
    struct input *in = xzalloc(sizeof *in);
    *in = (struct input){
        .name = below->name, .is_file = below->is_file, .produce = produce, .below = below};
    return in;
}

static size_t transcode_produce(struct input *in, char *to, size_t room)
{
    const struct str wide = input_peek(in->below, 4);
    char *from = (char *)wide.p, *out = to; /* iconv() does not write through `from` */
    size_t left = wide.n;
    if (left)
        (void)iconv((iconv_t)in->state, &from, &left, &out, &room);
    input_skip(in->below, wide.n - left);
    if (out == to)
        in->damage = left ? "the UTF-16 text is cut or broken" : in->below->damage;
    return (size_t)(out - to);
}

static void transcode_release(void *state)
{
    iconv_close((iconv_t)state);
}

struct input *input_open(const char *path)
{
    struct input *in = open_file(path);
    if (str_starts(input_peek(in, 2), "\x1f\x8b"))
        in = stack_decoder(in, gunzip_produce);
    else if (is_zstd(input_peek(in, 4)))
        in = stack_decoder(in, unzstd_produce);
    if (str_starts(input_peek(in, 2), "\xff\xfe") || str_starts(input_peek(in, 2), "\xfe\xff")) {
        in = stack_decoder(in, transcode_produce);
        in->state = iconv_open("UTF-8", "UTF-16");
        if ((intptr_t)in->state == -1)
            die("%s: this system cannot read UTF-16; save the file as UTF-8", in->name);
        in->release = transcode_release;
    }
    if (str_starts(input_peek(in, 3), "\xef\xbb\xbf"))
        input_skip(in, 3);
    return in;
}

void input_close(struct input *in)
{
    while (in) {
        struct input *below = in->below;
        if (in->release)
            in->release(in->state);
        buf_free(&in->window);
        free(in);
        in = below;
    }
}
