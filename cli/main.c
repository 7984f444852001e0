/* Runs one command, and reports how it ended. */
#include "session.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>

static bool open_contexts(session *s)
{
    const request *r = &s->request;
    if (!succeeded(s, crout_context_create(r->device, &s->context)) ||
        !succeeded(s, crout_context_create(CROUT_CPU, &s->host)))
        return false;
    watch_progress(s->context, true);
    return succeeded(s, crout_set(s->context, CROUT_SETTING_STRICT, asks(r, OPTION_STRICT))) &&
           succeeded(s, crout_set(s->context, CROUT_SETTING_CHECK, !asks(r, OPTION_NO_CHECK))) &&
           succeeded(s, crout_set(s->context, CROUT_SETTING_MIXED, asks(r, OPTION_MIXED))) &&
           succeeded(s, crout_set(s->context, CROUT_SETTING_PORTABLE, asks(r, OPTION_PORTABLE))) &&
           succeeded(s, crout_set(s->context, CROUT_SETTING_PROFILE, r->profile)) &&
           succeeded(s, crout_set(s->context, CROUT_SETTING_GPU_MEMORY, r->gpu_memory));
}

/* Returns whether there was a notice, such as that the driver has to compile the kernels. */
static bool pass_on_notice(session *s)
{
    const char *notice = crout_gpu_notice();
    if (notice)
        note(s, "%s", notice);
    return notice != NULL;
}

/* The notice comes before the wait if a GPU was named. Otherwise it isn't known until the work has looked for one. */
static void run_command(session *s)
{
    bool told = pass_on_notice(s);
    s->request.command->run(s);
    if (!told)
        (void)pass_on_notice(s);
}

static void run(session *s, int count, char **words)
{
    const request *r = &s->request;
    bool understood = parse_arguments(s, count, words);
    if (understood && asks(r, OPTION_HELP)) {
        print_help(stdout, r->command);
    } else if (understood && asks(r, OPTION_VERSION)) {
        printf("crout %s\n", crout_version());
    } else {
        if (understood && parse_option_values(s) && check_destinations(s) && open_contexts(s))
            run_command(s);
        clear_progress();
        if (asks(r, OPTION_VERBOSE) && (s->computed || s->written))
            print_verbose(s);
        if (asks(r, OPTION_JSON))
            print_json(s);
    }
    flush_standard_output(s);
}

static void close_buffer(text_buffer *buffer)
{
    if (buffer->stream)
        (void)fclose(buffer->stream);
    free(buffer->bytes);
}

static void release(session *s)
{
    for (int i = 0; i < MAX_OPERANDS; i++)
        crout_free(s->operands[i].view);
    crout_free(s->pivots.view);
    crout_free(s->q.view);
    crout_free(s->result.view);
    free(s->reports);
    free(s->determinants);
    for (int64_t member = 0; s->digits && member < s->count; member++)
        free(s->digits[member]);
    free((void *)s->digits);
    close_buffer(&s->notes);
    close_buffer(&s->lines);
    crout_context_free(s->context);
    crout_context_free(s->host);
}

int main(int count, char **words)
{
    if (count < 2) {
        print_help(stderr, NULL);
        return EXIT_BAD_INPUT;
    }
    /* With SIGXFSZ ignored, a limit on file size is an error like a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);

    session s = {.count = 1, .residual = NAN};
    s.notes.stream = open_memstream(&s.notes.bytes, &s.notes.size);
    s.lines.stream = open_memstream(&s.lines.bytes, &s.lines.size);
    if (s.notes.stream && s.lines.stream)
        run(&s, count - 1, words + 1);
    else
        stop(&s, CROUT_NO_MEMORY, "not enough memory to start");
    if (s.exit_code != 0)
        (void)fprintf(stderr, "crout: %s\n", s.message);
    release(&s);
    return s.exit_code;
}
