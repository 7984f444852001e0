/* Sorts the words of the command line into a command, operands and options.
 * getopt would take a literal like '-1 2; 2 1' for an option. */
#include "session.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool refuse_unknown(session *s, const char *kind, const char *typed, const char *suggestion)
{
    if (suggestion)
        return stop(s, CROUT_BAD_ARGUMENT, "unknown %s '%s'; did you mean '%s'?", kind, typed, suggestion);
    return stop(s, CROUT_BAD_ARGUMENT, "unknown %s '%s'; crout --help lists them", kind, typed);
}

static bool is_option(const char *word)
{
    if (word[0] != '-')
        return false;
    bool negative_number = strncasecmp(word, "-inf", 4) == 0 || strncasecmp(word, "-nan", 4) == 0 ||
                           (word[1] && strchr("ij", word[1]) && !isalpha((unsigned char)word[2]));
    return word[1] == '-' || (isalpha((unsigned char)word[1]) && !negative_number);
}

/* Records an option, and returns how many words it takes up. */
static int take_option(session *s, const char *word, const char *next)
{
    char name[40];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const char *equals = strchr(word, '=');
    int id = 0;
    while (id < OPTION_COUNT && strcmp(name, options[id].name) != 0 &&
           !(options[id].short_name && strcmp(name, options[id].short_name) == 0))
        id++;
    if (id == OPTION_COUNT)
        refuse_unknown(s, "option", name, suggest_option(name));
    else if (!options[id].value && equals)
        stop(s, CROUT_BAD_ARGUMENT, "%s takes no value", name);
    else if (!options[id].value)
        s->request.given[id] = "";
    else if (equals ? !equals[1] : !next || !*next || strncmp(next, "--", 2) == 0)
        stop(s, CROUT_BAD_ARGUMENT, "%s needs a value: %s %s", name, name, options[id].value);
    else
        s->request.given[id] = equals ? equals + 1 : next;
    return id < OPTION_COUNT && options[id].value && !equals && s->request.given[id] ? 2 : 1;
}

static void take_word(session *s, const char *word)
{
    request *r = &s->request;
    if (r->command) {
        if (r->operand_count < MAX_OPERANDS)
            r->operands[r->operand_count] = word;
        r->operand_count++;
    } else if (strcmp(word, "help") == 0) {
        r->given[OPTION_HELP] = "";
    } else {
        for (const command *c = commands; c->name; c++)
            r->command = strcmp(word, c->name) == 0 ? c : r->command;
        if (!r->command)
            refuse_unknown(s, "command", word, suggest_command(word));
    }
}

static bool fits_command(session *s)
{
    const request *r = &s->request;
    const command *c = r->command;
    if (!c)
        return stop(s, CROUT_BAD_ARGUMENT, "no command is given; crout --help lists them");
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (asks(r, id) && !takes_option(c, id))
            return stop(s, CROUT_BAD_ARGUMENT, "%s doesn't take %s; usage: crout %s %s", c->name, options[id].name,
                        c->name, c->usage);
    }
    bool too_many = r->operand_count > c->max_operands;
    if (too_many || r->operand_count < c->min_operands)
        return stop(s, CROUT_BAD_ARGUMENT, "too %s operands; usage: crout %s %s%s", too_many ? "many" : "few", c->name,
                    c->usage, too_many && c->max_operands ? " (put a literal in quotes, and an output after -o)" : "");
    return true;
}

bool parse_arguments(session *s, int count, char **words)
{
    /* The loop goes on after a fault, so that a later --json is still honoured. */
    bool options_ended = false;
    for (int i = 0; i < count;) {
        if (!options_ended && strcmp(words[i], "--") == 0) {
            options_ended = true;
            i++;
        } else if (!options_ended && is_option(words[i])) {
            i += take_option(s, words[i], i + 1 < count ? words[i + 1] : NULL);
        } else {
            take_word(s, words[i++]);
        }
    }
    return s->exit_code == 0 &&
           (asks(&s->request, OPTION_HELP) || asks(&s->request, OPTION_VERSION) || fits_command(s));
}
