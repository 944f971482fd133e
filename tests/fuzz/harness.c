#include "harness.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/output.h"
#include "readers/readers.h"
#include "stream/json.h"

static jmp_buf refused;
static struct trace trace;

/* The linker sends every call of die() here. */
_Noreturn void __wrap_die(const char *format, ...); // NOLINT(bugprone-reserved-identifier)
_Noreturn void __wrap_die(const char *format, ...)  // NOLINT(bugprone-reserved-identifier)
{
    (void)format;
    longjmp(refused, 1);
}

static void check_output(void)
{
    static struct json_parser parser;
    struct str rest = buf_str(output()), line;
    while (str_split(&rest, '\n', &line) && rest.p) {
        if (!json_parse(&parser, line, false)) {
            fprintf(stderr, "invalid output: %.*s\n", (int)line.n, line.p);
            abort();
        }
    }
}

void fuzz_file(struct str input, void (*parse)(const char *path))
{
    static char path[32];
    static int fd;
    if (!fd) {
        diag_init("fuzz", true);
        settings.salvage = true;
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        fd = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    if (ftruncate(fd, 0) < 0 || pwrite(fd, input.p, input.n, 0) < 0)
        abort();
    if (!setjmp(refused)) {
        parse(path);
        check_output();
    }
    buf_clear(output());
}

static void read_trace(const char *path)
{
    trace.in = input_open(path);
    if (trace.reader->read)
        trace.reader->read(trace.in);
    else
        trace.reader->read_run(&trace, 1);
}

void fuzz_reader(struct str input, const char *names)
{
    for (size_t i = 0; i < reader_count && input.n; i++) {
        if (str_choice(str_of(readers[i].name), names) < 0 || !readers[i].probe(input))
            continue;
        trace = (struct trace){.path = "input", .reader = &readers[i]};
        fuzz_file(input, read_trace);
        input_close(trace.in);
        return;
    }
}
