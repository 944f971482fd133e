#include "io/cli.h"

#include <fcntl.h>
#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "base/budget.h"
#include "base/diag.h"
#include "base/number.h"
#include "io/output.h"

enum { MOST_FLAGS = 48, FIRST_LONG_CODE = 256, HELP_COLUMN = 26 };
enum { OUTPUT, QUIET, BUFFER_SIZE, HELP, VERSION, COMMON_COUNT };

static const struct tool no_tool, *running = &no_tool;
static const char *common_value[COMMON_COUNT];
static const char short_names[COMMON_COUNT] = {[OUTPUT] = 'o', [QUIET] = 'q', [HELP] = 'h'};
static const struct flag common[COMMON_COUNT] = {
    {"output", "FILE", "write FILE, whole or not at all; .gz or .zst compresses",
     &common_value[OUTPUT], NULL},
    {"quiet", NULL, "no warnings and no progress", &common_value[QUIET], NULL},
    {"buffer-size", "SIZE", "memory to use before $TMPDIR (default 128M)",
     &common_value[BUFFER_SIZE], NULL},
    {"help", NULL, "show this help", &common_value[HELP], NULL},
    {"version", NULL, "show the version", &common_value[VERSION], NULL},
};

static void describe_flag(struct buf *out, const struct flag *flag, char short_name)
{
    const size_t start = out->n;
    buf_text(out, "  ");
    if (short_name)
        buf_printf(out, "-%c, ", short_name);
    buf_printf(out, "--%s %s", flag->name, flag->argument ? flag->argument : "");
    const size_t used = out->n - start;
    if (used >= HELP_COLUMN)
        buf_char(out, '\n');
    buf_repeat(out, " ", used >= HELP_COLUMN ? HELP_COLUMN : HELP_COLUMN - used);
    buf_printf(out, "%s\n", flag->help);
}

static void write_help(const struct tool *tool, struct buf *out)
{
    buf_printf(out, "Usage: %s [OPTION]... %s\n%s\n\n", tool->name, tool->operands, tool->purpose);
    for (const struct flag *flag = tool->flags; flag && flag->name; flag++)
        describe_flag(out, flag, 0);
    for (size_t i = 0; i < COMMON_COUNT; i++)
        describe_flag(out, &common[i], short_names[i]);
    if (tool->more_help)
        tool->more_help(out);
    buf_printf(out, "\nExample:\n  %s\n\nThe manual starts at traceweir(7).\n", tool->example);
}

static size_t parse_size(const char *value)
{
    struct str digits = str_of(value);
    const char *units = "kmg",
               *unit = digits.n ? strchr(units, digits.p[digits.n - 1] | 0x20) : NULL;
    digits.n -= unit != NULL;
    const double bytes = ldexp(parse_real(digits), unit ? 10 * (int)(unit - units + 1) : 0);
    if (!(bytes >= 1024 && bytes < (double)(SIZE_MAX / 2)))
        die_usage("--buffer-size wants a size from 1K, such as 256K, 64M or 2G, not '%s'", value);
    return (size_t)bytes;
}

void cli_refuse_bad_option(int code, char **argv)
{
    if (code == ':')
        die_usage("%s needs a value", argv[optind - 1]);
    if (code == '?' && optopt && optopt < FIRST_LONG_CODE)
        die_usage("unknown option -%c", optopt);
    if (code == '?')
        die_usage("unknown option %s", argv[optind - 1]);
}

static void read_flags(const struct tool *tool, int argc, char **argv)
{
    const struct flag *flags[MOST_FLAGS];
    struct option options[MOST_FLAGS + 1] = {{0}};
    int count = 0;
    for (; count < COMMON_COUNT; count++)
        flags[count] = &common[count];
    for (const struct flag *flag = tool->flags; flag && flag->name; flag++)
        flags[count++] = flag;
    for (int i = 0; i < count; i++)
        options[i] =
            (struct option){flags[i]->name, flags[i]->argument != NULL, NULL, FIRST_LONG_CODE + i};

    for (int code; (code = getopt_long(argc, argv, ":o:qh", options, NULL)) != -1;) {
        cli_refuse_bad_option(code, argv);
        const int index = code == 'o'   ? OUTPUT
                          : code == 'q' ? QUIET
                          : code == 'h' ? HELP
                                        : code - FIRST_LONG_CODE;
        if (flags[index]->all)
            vec_push(flags[index]->all, optarg);
        else
            *flags[index]->value = flags[index]->argument ? optarg : "";
    }
}

void cli_occupy_standard_files(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
            exit(EXIT_BAD_INPUT);
}

int64_t cli_usable_cores(void)
{
#ifdef CPU_COUNT
    /* A batch scheduler may grant one core of a hundred. */
    cpu_set_t granted;
    if (sched_getaffinity(0, sizeof granted, &granted) == 0)
        return CPU_COUNT(&granted);
#endif
    return max64(1, sysconf(_SC_NPROCESSORS_ONLN));
}

const struct tool *cli_tool(void)
{
    return running;
}

struct words cli_parse(const struct tool *tool, int argc, char **argv)
{
    running = tool;
    cli_occupy_standard_files();
    diag_init(tool->name, false);
    read_flags(tool, argc, argv);
    if (common_value[HELP] || common_value[VERSION]) {
        if (common_value[HELP])
            write_help(tool, output());
        else
            buf_printf(output(), "%s (traceweir) %s\n", tool->name, TRACEWEIR_VERSION);
        output_close();
        exit(EXIT_SUCCESS);
    }
    diag_init(tool->name, common_value[QUIET] != NULL);
    if (common_value[BUFFER_SIZE])
        budget_set(parse_size(common_value[BUFFER_SIZE]));
    output_open(common_value[OUTPUT], tool->writes == WRITES_ALL_IT_READS);
    /* Before a byte is written: under `>>` that byte would land in the input. */
    const int first_file =
        optind + (optind < argc && tool->is_command && tool->is_command(argv[optind]));
    for (int i = first_file; i < argc; i++)
        output_refuse_input(argv[i]);
    if (first_file == argc)
        output_refuse_input("-");
    return (struct words){.at = (const char **)argv + optind, .n = (size_t)(argc - optind)};
}

struct words cli_inputs(struct words files)
{
    static const char *standard_input[] = {"-"};
    if (!files.n && isatty(STDIN_FILENO))
        die_usage("no input: name a file, or pipe one in");
    return files.n ? files : (struct words){.at = standard_input, .n = 1};
}
