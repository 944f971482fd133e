#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/number.h"
#include "io/gzip.h"
#include "io/pipe.h"
#include "io/zstd.h"

enum { FLUSH_SIZE = 256 << 10, MOST_LINKS = 40 };

static int fd = STDOUT_FILENO;
static const char *name = "stdout";
static struct buf pending;
static struct gzip_encoder *gzip;
static struct zstd_encoder *zstd;
static struct stat target; /* what is written or replaced; zeros for a new file */
static bool replaces_input, takes_pages;
static void (*write_backlog)(void *context);
static void *backlog;
static char *final_path;
static char *volatile draft_path;

static void remove_draft(void)
{
    if (draft_path)
        unlink(draft_path);
}

static void on_fatal_signal(int number)
{
    remove_draft();
    signal(number, SIG_DFL);
    raise(number);
}

static _Noreturn void fail(void)
{
    die("%s: cannot write: %s", name, strerror(errno));
}

static mode_t default_mode(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* The descriptor that a path such as /dev/fd/3 stands for, or NONE. */
static int64_t descriptor_named(struct str path)
{
    if (str_is(path, "/dev/stdout") || str_is(path, "/dev/stderr"))
        return str_is(path, "/dev/stdout") ? STDOUT_FILENO : STDERR_FILENO;
    return str_starts(path, "/dev/fd/") || str_starts(path, "/proc/self/fd/")
               ? parse_int(str_after(path, "/fd/"))
               : NONE;
}

/* So that a link is kept, and its file replaced. realpath() gives up if that is yet to be made. */
static char *follow_links(const char *path)
{
    struct buf at = {0};
    char link[PATH_MAX];
    buf_text(&at, path);
    for (size_t links = 0; descriptor_named(buf_str(&at)) == NONE; links++) {
        const ssize_t length = readlink(buf_cstr(&at), link, sizeof link);
        if (length <= 0)
            break;
        errno = ELOOP;
        if (links == MOST_LINKS)
            fail();
        while (at.n && (link[0] == '/' || at.p[at.n - 1] != '/'))
            at.n--;
        buf_add(&at, (struct str){link, (size_t)length});
    }
    buf_cstr(&at);
    return at.p;
}

static void open_draft(mode_t mode)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGTERM,
                                SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < COUNT(fatal); i++)
        if (signal(fatal[i], on_fatal_signal) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    atexit(remove_draft);

    struct buf draft = {0};
    buf_printf(&draft, "%s.part-XXXXXX", final_path);
    draft_path = draft.p;
    fd = mkstemp(draft.p);
    if (fd < 0 || fchmod(fd, mode) < 0)
        fail();
}

static void open_named(const char *path)
{
    name = path;
    final_path = follow_links(path);
    const int64_t inherited = descriptor_named(str_of(final_path));
    const bool exists = stat(path, &target) == 0;
    /* Opened afresh, an inherited file would lose its position, and the shell's `>>`. */
    if (inherited != NONE)
        fd = dup((int)min64(inherited, INT_MAX));
    else if (!exists || S_ISREG(target.st_mode))
        open_draft(exists ? target.st_mode & 0777 : default_mode());
    else
        fd = open(path, O_WRONLY);
    if (fd < 0)
        fail();
    if (str_ends(str_of(path), ".gz"))
        gzip = gzip_encoder_new();
    if (str_ends(str_of(path), ".zst"))
        zstd = zstd_encoder_new(path);
}

void output_open(const char *path, bool may_replace_input)
{
    /* Over a file size limit, fail with a message like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    if (path && strcmp(path, "-") != 0)
        open_named(path);
    else
        (void)fstat(fd, &target);
    replaces_input = may_replace_input && draft_path;
    takes_pages = pipe_prepare(fd);
}

bool output_is_file(const char *path)
{
    struct stat info;
    return S_ISREG(target.st_mode) &&
           (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &info) : stat(path, &info)) == 0 &&
           info.st_dev == target.st_dev && info.st_ino == target.st_ino;
}

void output_refuse_side_input(const char *path)
{
    if (output_is_file(path))
        die("%s: this input is also the output; write to another file",
            strcmp(path, "-") == 0 ? "stdin" : path);
}

void output_refuse_input(const char *path)
{
    if (!replaces_input)
        output_refuse_side_input(path);
}

bool write_all(int to, struct str text)
{
    while (text.n) {
        const ssize_t written = write(to, text.p, text.n);
        if (written < 0 && errno != EINTR)
            return false;
        text = str_from(text, written < 0 ? 0 : (size_t)written);
    }
    return true;
}

static struct str encoded(struct str text, bool is_last)
{
    return zstd ? zstd_encode(zstd, text, is_last) : gzip ? gzip_encode(gzip, text, is_last) : text;
}

static void send(struct str text)
{
    text = encoded(text, false);
    if (takes_pages && text.n >= FLUSH_SIZE / 2) {
        text = str_from(text, pipe_give(fd, text));
        takes_pages = !text.n;
    }
    if (write_all(fd, text))
        return;
    /* The reader has what it wanted. End quietly even where the signal is ignored. */
    if (errno == EPIPE)
        on_fatal_signal(SIGPIPE);
    fail();
}

void output_flush(void)
{
    send(buf_str(&pending));
    pending.n = 0;
}

void output_set_backlog(void (*write)(void *context), void *context)
{
    write_backlog = write;
    backlog = context;
}

void output_before_wait(void)
{
    if (write_backlog)
        write_backlog(backlog);
    output_flush();
}

struct buf *output(void)
{
    if (pending.n >= FLUSH_SIZE)
        output_flush();
    return &pending;
}

void output_write(struct str text)
{
    if (text.n < FLUSH_SIZE / 2) {
        buf_add(output(), text);
    } else {
        output_flush();
        send(text);
    }
}

void output_last_words(struct str text)
{
    signal(SIGPIPE, SIG_IGN);
    if (!gzip && !zstd)
        write_all(fd, text);
}

bool output_is_terminal(void)
{
    return isatty(fd);
}

void output_close(void)
{
    diag_flush();
    output_flush();
    if (!write_all(fd, encoded(str_of(""), true)))
        fail();
    if (zstd)
        zstd_encoder_free(zstd);
    if (gzip)
        gzip_encoder_free(gzip);
    if (close(fd) < 0)
        fail();
    if (draft_path && rename(draft_path, final_path) < 0)
        fail();
    char *draft = draft_path;
    draft_path = NULL;
    free(draft);
}
