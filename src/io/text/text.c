#include "io/text/text.h"

#include <errno.h>
#include <string.h>

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { WINDOW_BYTES = LOOK_AHEAD_BYTES + 64, ENCODED_BYTES = 64 }; /* a fuzzer's short inputs make this window slide */
#else
enum { WINDOW_BYTES = 2 << 20, ENCODED_BYTES = 64 << 10 };
#endif

typedef struct replacement {
    const char *bytes;
    char plain; /* 0 drops the bytes */
} replacement;

static const replacement replacements[] = {
    {"\r\n", '\n'},
    {"\r", '\n'},
    {"\f", ' '},
    {"\v", ' '},
    {"\x1A", ' '},                    /* the end of a DOS file */
    {"\xC2\xA0", NO_BREAK_SPACE},     /* U+00A0 */
    {"\xE2\x80\xAF", NO_BREAK_SPACE}, /* narrow */
    {"\xE2\x80\x89", NO_BREAK_SPACE}, /* thin */
    {"\xE2\x80\x87", NO_BREAK_SPACE}, /* as wide as a digit */
    {"\xE2\x80\x82", ' '},            /* en space */
    {"\xE2\x80\x83", ' '},            /* em space */
    {"\xE3\x80\x80", ' '},            /* ideographic space */
    {"\xE2\x88\x92", '-'},            /* minus */
    {"\xE2\x80\x93", '-'},            /* en dash */
    {"\xE2\x80\x99", '\''},           /* between Swiss thousands */
    {"\xE2\x80\xA8", '\n'},           /* line separator */
    {"\xE2\x80\x8B", 0},              /* zero-width space */
    {"\xEF\xBB\xBF", 0},              /* byte order mark */
};

static bool is_plain(char c)
{
    return ((unsigned char)(c - ' ') < 0x60) | (c == '\n') | (c == '\t');
}

static bool all_plain(const char *at, const char *end)
{
    unsigned char all = 1;
    for (; at < end; at++)
        all &= is_plain(*at);
    return all;
}

static const replacement *replacement_at(const char *at)
{
    for (size_t i = 0; i < sizeof replacements / sizeof *replacements; i++) {
        if (strncmp(at, replacements[i].bytes, strlen(replacements[i].bytes)) == 0)
            return &replacements[i];
    }
    return NULL;
}

/* Applies the replacements in place, holds back the last bytes if more will come, and returns the new end. */
static char *normalise(text *t, char *from, char *end)
{
    const char *stop = t->ended ? end : end - smaller(end - from, sizeof t->held);
    if (all_plain(from, stop))
        from += stop - from;
    char *to = from;
    *end = '\0';
    while (from < stop) {
        const replacement *found = is_plain(*from) ? NULL : replacement_at(from);
        if (found) {
            *to = found->plain;
            to += found->plain != 0;
            from += strlen(found->bytes);
        } else if (*from) {
            *to++ = *from++;
        } else {
            bad_file(t->job, 0,
                     "it holds NUL bytes, so it is damaged, binary, or UTF-16 without a byte order mark; "
                     "save it as UTF-8 text, Matrix Market or .npy");
            return to;
        }
    }
    t->held_size = (size_t)(end - from);
    memcpy(t->held, from, t->held_size);
    return to;
}

static char *decode(text *t, char *to, size_t room)
{
    for (;;) {
        size_t wanted = ENCODED_BYTES - t->encoded_size;
        size_t fresh = input_read(t->source, t->encoded + t->encoded_size, wanted);
        char *from = t->encoded;
        t->encoded_size += fresh;
        int problem = iconv(t->decoder, &from, &t->encoded_size, &to, &room) == (size_t)-1 ? errno : 0;
        memmove(t->encoded, from, t->encoded_size);
        if (problem == E2BIG)
            return to;
        if (problem == EILSEQ || (problem && fresh < wanted))
            bad_file(t->job, 0, "its UTF-16 or UTF-32 text is damaged or cut short");
        t->ended = fresh < wanted || !reading_ok(t->job);
        if (t->ended)
            return to;
    }
}

void text_slide(text *t)
{
    do {
        size_t kept = (size_t)(t->end - t->at);
        t->at = memmove(t->window, t->at, kept);
        char *end = mempcpy(t->window + kept, t->held, t->held_size);
        size_t room = (size_t)(t->window + WINDOW_BYTES - end);
        if (t->encoded) {
            end = decode(t, end, room);
        } else {
            size_t fresh = input_read(t->source, end, room);
            t->ended = fresh < room;
            end += fresh;
        }
        end = normalise(t, t->window + kept, end);
        *end = '\0';
        t->end = end;
        t->ended |= !reading_ok(t->job);
    } while (t->end - t->at < LOOK_AHEAD_BYTES && !t->ended);
}

static bool open_decoder(text *t)
{
    const input *in = t->source;
    bool wide = input_starts_with(in, "\xFF\xFE\0\0", 4) || input_starts_with(in, "\0\0\xFE\xFF", 4);
    if (!wide && !input_starts_with(in, "\xFF\xFE", 2) && !input_starts_with(in, "\xFE\xFF", 2))
        return true;
    iconv_t decoder = iconv_open("UTF-8", wide ? "UTF-32" : "UTF-16");
    if ((intptr_t)decoder == -1)
        return bad_file(t->job, 0, "this system can't decode UTF-16 or UTF-32; save it as UTF-8");
    t->decoder = decoder;
    t->encoded = host_allocate(ENCODED_BYTES);
    return t->encoded || reading_fail(t->job, CROUT_NO_MEMORY, "no memory to decode it");
}

bool text_open(text *t, input *source)
{
    *t = (text){.job = source->job, .line = 1, .source = source, .window = host_allocate(WINDOW_BYTES + 1)};
    if (!t->window)
        return reading_fail(t->job, CROUT_NO_MEMORY, "no memory to read it");
    t->at = t->end = t->window;
    if (open_decoder(t))
        text_slide(t);
    return reading_ok(t->job);
}

void text_close(text *t)
{
    if (t->decoder)
        (void)iconv_close(t->decoder);
    host_release(t->encoded);
    host_release(t->window);
}

void skip_line(text *t)
{
    t->after_separator = false;
    for (; *t->at != '\n'; t->at = strchrnul(t->at, '\n')) {
        look_ahead(t);
        if (!*t->at)
            return;
    }
    t->at++;
    t->line++;
    look_ahead(t);
}

bool spells(const char *at, const char *lower_case)
{
    for (; *lower_case; at++, lower_case++) {
        if ((is_letter(*at) ? *at | ' ' : *at) != *lower_case)
            return false;
    }
    return true;
}
