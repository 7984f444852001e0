/* The line that shows long work on a terminal, and stopping that work on a signal. */
#include "session.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

#define QUIET_SECONDS 2.0
#define REDRAW_SECONDS 0.1

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t deferred_signal;

static struct {
    bool wanted, visible;
    double next_drawing;
} line;

double seconds_now(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void show_progress(const char *doing, double fraction_done)
{
    if (line.wanted && seconds_now() >= line.next_drawing) {
        if (fraction_done > 0)
            (void)fprintf(stderr, "\r%s %3.0f%%\033[K", doing, 100 * fraction_done);
        else
            (void)fprintf(stderr, "\r%s ...\033[K", doing);
        line.visible = true;
        line.next_drawing = seconds_now() + REDRAW_SECONDS;
    }
}

static int on_progress(const char *doing, double fraction_done, void *unused)
{
    (void)unused;
    show_progress(doing, fraction_done);
    return deferred_signal != 0;
}

void watch_progress(crout_context *context, bool may_show)
{
    clear_progress();
    line.wanted = may_show && isatty(STDERR_FILENO);
    if (line.next_drawing == 0)
        line.next_drawing = seconds_now() + QUIET_SECONDS;
    (void)crout_set_progress(context, on_progress, NULL);
}

void clear_progress(void)
{
    if (line.visible)
        (void)fputs("\r\033[K", stderr);
    line.visible = false;
}

static void on_signal(int number)
{
    deferred_signal = number;
}

/* Signals that the caller set to be ignored, as nohup does, stay so. */
static void handle_ending_signals(void (*handler)(int))
{
    for (size_t i = 0; i < sizeof ending_signals / sizeof *ending_signals; i++) {
        struct sigaction before, after = {.sa_handler = handler};
        if (sigaction(ending_signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            (void)sigaction(ending_signals[i], &after, NULL);
    }
}

void defer_signals(void)
{
    handle_ending_signals(on_signal);
}

void honour_signals(void)
{
    handle_ending_signals(SIG_DFL);
    clear_progress();
    if (deferred_signal)
        (void)raise(deferred_signal);
}
