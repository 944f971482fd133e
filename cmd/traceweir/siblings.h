/* The filters. They lie in this program's folder, and their names have the prefix that its has. */
#ifndef TRACEWEIR_SIBLINGS_H
#define TRACEWEIR_SIBLINGS_H

#include <sys/types.h>

#include "base/options.h"

/* Finds the folder and the prefix from the name that this program was started by. */
void siblings_find(const char *own_name);
/* Appends a word that starts the tool in a shell: its name if PATH leads to it, else its path. */
void buf_sibling(struct buf *b, const char *tool);

/* A pipe that no tool inherits unless it is given one end. False, with errno, if there is none. */
bool private_pipe(int ends[2]);
/* Starts a command with these as its standard input, output and error. -1, with errno, if not. */
pid_t sibling_start(struct words command, const int files[3]);

/* Appends what one read() gives. False at the end of the file. */
bool read_some(int fd, struct buf *text);

/* What a tool wrote, and how it ended. */
struct answer {
    struct buf out, errors;
    int status; /* as waitpid() gives it */
};

/* Runs a command to its end, with `input` as its standard input. */
struct answer sibling_ask(struct words command, int input);
/* Ends this program as the tool ended, after passing on what it said. */
_Noreturn void end_as(const char *tool, int status, struct str errors);
_Noreturn void end_by_signal(int number);
void answer_free(struct answer *a);

#endif
