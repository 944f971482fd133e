#include "siblings.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/diag.h"
#include "io/output.h"

enum { READ_SIZE = 64 << 10, EXIT_NOT_STARTED = 127, EXIT_BY_SIGNAL = 128 };

/* What precedes a tool's name in its path, such as "/opt/bin/tw-". */
static struct buf path_start;

static bool is_program(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

/* The file that a shell would start for `name`, with all links followed. */
static bool resolve(const char *name, char found[PATH_MAX])
{
    if (strchr(name, '/'))
        return realpath(name, found) != NULL;
    struct buf path = {0};
    bool is_found = false;
    for (struct str rest = str_of(getenv("PATH")), folder;
         !is_found && str_split(&rest, ':', &folder);) {
        buf_set(&path, folder.n ? folder : str_of("."));
        buf_printf(&path, "/%s", name);
        is_found = is_program(path.p) && realpath(path.p, found);
    }
    buf_free(&path);
    return is_found;
}

void siblings_find(const char *own_name)
{
    char path[PATH_MAX];
    if (!resolve(own_name, path) || !str_ends(str_of(path), "traceweir"))
        die("cannot tell from the name '%s' where the filters are; start traceweir by its path, "
            "and use a symbolic link to give it another name",
            own_name);
    buf_set(&path_start, str_without_suffix(str_of(path), "traceweir"));
}

static const char *path_of(const char *tool)
{
    static struct buf path;
    buf_set(&path, buf_str(&path_start));
    buf_text(&path, tool);
    return buf_cstr(&path);
}

void buf_sibling(struct buf *b, const char *tool)
{
    const char *path = path_of(tool), *name = strrchr(path, '/') + 1;
    char found[PATH_MAX];
    buf_shell_word(b, str_of(resolve(name, found) && strcmp(found, path) == 0 ? name : path));
}

bool private_pipe(int ends[2])
{
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

static _Noreturn void become(struct words command, const int files[3])
{
    const char *path = path_of(command.at[0]);
    char **arguments = xzalloc((command.n + 1) * sizeof *arguments);
    memcpy((void *)arguments, (const void *)command.at, command.n * sizeof *arguments);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(files[fd], fd);
    execv(path, arguments);
    fprintf(stderr, "traceweir: %s: cannot start it: %s; %s\n", path, strerror(errno),
            errno == E2BIG ? "name fewer files" : "install traceweir again");
    _exit(EXIT_NOT_STARTED);
}

pid_t sibling_start(struct words command, const int files[3])
{
    /* A child is stopped by SIGTERM, which must wait until it no longer has our handler for it. */
    sigset_t stop, before;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop, &before);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGTERM, SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &stop, NULL);
        become(command, files);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return child;
}

bool read_some(int fd, struct buf *text)
{
    const ssize_t got = read(fd, buf_room(text, READ_SIZE), READ_SIZE);
    text->n += got > 0 ? (size_t)got : 0;
    return got > 0 || (got < 0 && errno == EINTR);
}

struct answer sibling_ask(struct words command, int input)
{
    struct answer a = {0};
    int out[2], errors[2];
    pid_t child = -1;
    if (!private_pipe(out) || !private_pipe(errors) ||
        (child = sibling_start(command, (int[]){input, out[1], errors[1]})) < 0)
        die("cannot start %s: %s", command.at[0], strerror(errno));
    close(out[1]);
    close(errors[1]);
    struct pollfd open[] = {{.fd = out[0], .events = POLLIN}, {.fd = errors[0], .events = POLLIN}};
    while (open[0].fd >= 0 || open[1].fd >= 0) {
        const bool is_ready = poll(open, COUNT(open), -1) > 0;
        for (size_t i = 0; is_ready && i < COUNT(open); i++)
            if (open[i].revents && !read_some(open[i].fd, i ? &a.errors : &a.out))
                open[i].fd = -1;
    }
    close(out[0]);
    close(errors[0]);
    waitpid(child, &a.status, 0);
    return a;
}

void end_by_signal(int number)
{
    signal(number, SIG_DFL);
    raise(number);
    exit(EXIT_BY_SIGNAL + number);
}

void end_as(const char *tool, int status, struct str errors)
{
    diag_flush();
    write_all(STDERR_FILENO, errors);
    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGPIPE)
        end_by_signal(SIGPIPE);
    fprintf(
        stderr, "traceweir: %s was ended by a signal: %s%s\n", tool, strsignal(WTERMSIG(status)),
        WTERMSIG(status) == SIGKILL ? "; if memory ran out, lower --jobs or --buffer-size" : "");
    exit(EXIT_BY_SIGNAL + WTERMSIG(status));
}

void answer_free(struct answer *a)
{
    buf_free(&a->out);
    buf_free(&a->errors);
}
