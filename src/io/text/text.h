/* A window that slides over text, so that neither a file nor a line has to fit in memory.
 * In the window the encoding is UTF-8, lines end in \n, every minus is '-', and a NUL follows the last character. */
#ifndef CROUT_IO_TEXT_TEXT_H
#define CROUT_IO_TEXT_TEXT_H

#include "io/input.h"
#include "io/numbers/number.h"

#include <iconv.h>

enum { LOOK_AHEAD_BYTES = 4096 };

/* This character stands for the spaces of typography, which may either separate entries or group thousands. */
#define NO_BREAK_SPACE '\v'

typedef struct text {
    reading *job;
    const char *at, *end;
    bool ended; /* nothing follows `end` */
    int64_t line;
    bool after_separator;
    int64_t comments, variables; /* comment lines passed, and those among them that name an Octave variable */

    input *source;
    char *window;
    char held[2]; /* the last bytes read, which may begin a character or a line end */
    size_t held_size;
    iconv_t decoder;
    char *encoded; /* UTF-16 or UTF-32 that waits for the decoder; NULL in other files */
    size_t encoded_size;
} text;

/* Call text_close after text_open, even if that fails. */
bool text_open(text *t, input *source);
void text_close(text *t);
void text_slide(text *t);

/* Makes LOOK_AHEAD_BYTES readable, unless the text ends sooner. Older pointers into the window are then stale. */
static inline void look_ahead(text *t)
{
    if (t->end - t->at < LOOK_AHEAD_BYTES && !t->ended)
        text_slide(t);
}

/* Copies the position, for looking ahead without moving. The copy ends where the window does. */
static inline text preview_of(const text *t)
{
    text preview = *t;
    preview.ended = true;
    return preview;
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == NO_BREAK_SPACE;
}

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\0';
}

static inline bool is_letter(char c)
{
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

static inline const char *after_blanks(const char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

/* Passes blanks other than `separator`, and looks ahead. */
static inline void skip_blanks(text *t, char separator)
{
    for (look_ahead(t); is_blank(*t->at) && (*t->at != separator || separator == ' '); look_ahead(t))
        t->at++;
}

/* Moves to the start of the next line. */
void skip_line(text *t);
/* Whether the text at `at` begins with `lower_case`, in either case. */
bool spells(const char *at, const char *lower_case);

#endif
