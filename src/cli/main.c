#include "base/text.h"
#include "cli/command.h"
#include "cli/target.h"
#include "view/suggest.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static bool asks_for(int argc, char *const *argv, const char *option)
{
    for (int i = 1; i < argc && !text_equals(argv[i], "--"); i++) {
        if (text_equals(argv[i], option)) {
            return true;
        }
    }
    return false;
}

static bool check_operands(const struct command *command, const struct arguments *arguments,
                           struct error *err)
{
    if (arguments->launch != NULL && !command->launches) {
        return error_set(err, "'%s' does not launch a command", command->name);
    }
    const size_t launched = arguments->launch != NULL;
    if (arguments->operand_count + launched < command->min_operands) {
        return error_set(err, "'%s' needs %s", command->name, command->operands);
    }
    const bool is_one_log =
        command->joins_logs && launched == 0 && target_is_on_disk(target_operands(arguments));
    if (arguments->operand_count + launched > command->max_operands && !is_one_log) {
        return error_set(err, "unexpected argument '%s'",
                         arguments->operands[command->max_operands - launched]);
    }
    return true;
}

static int run(const struct command *command, int argc, char **argv, struct error *err)
{
    if (asks_for(argc, argv, "--help") || (!command->parses_itself && asks_for(argc, argv, "-h"))) {
        usage_print(command);
        return STATUS_DONE;
    }
    struct arguments arguments = {.operands = argv + 1, .operand_count = (size_t)argc - 1};
    const bool parsed =
        command->parses_itself || arguments_parse(argc, argv, command->options, &arguments, err);
    if (!parsed || !check_operands(command, &arguments, err)) {
        error_advise(err, "see 'heaptop %s%s--help'", command->name,
                     command->name[0] != '\0' ? " " : "");
        return STATUS_USAGE;
    }
    return command->run(&arguments, err);
}

/* A mistyped command is taken for a TARGET, and then refused by its name. */
static void suggest_command(const char *word, struct error *err)
{
    struct suggestion suggestion = suggestion_for(word);
    for (size_t i = 0; command_at(i) != NULL; i++) {
        suggestion_offer(&suggestion, command_at(i)->name);
    }
    if (suggestion.best[0] != '\0' && strstr(err->cause, word) != NULL && access(word, F_OK) != 0) {
        error_advise(err, "did you mean 'heaptop %s'?", suggestion.best);
    }
}

static int dispatch(int argc, char **argv, struct error *err)
{
    if (argc > 1 && text_equals(argv[1], "--complete")) {
        completion_print(argv + 2, (size_t)argc - 2);
        return STATUS_DONE;
    }
    if (asks_for(argc, argv, "--version")) {
        puts("heaptop " HEAPTOP_VERSION);
        return STATUS_DONE;
    }
    const struct command *named = argc > 1 ? command_named(argv[1]) : NULL;
    if (named != NULL) {
        return run(named, argc - 1, argv + 1, err);
    }
    if (argc > 1 && text_equals(argv[1], "help")) {
        const struct command *topic = argc > 2 ? command_named(argv[2]) : NULL;
        usage_print(topic != NULL ? topic : command_named(""));
        return STATUS_DONE;
    }
    const int status = run(command_named(""), argc, argv, err);
    if (status != STATUS_DONE && argc > 1 && argv[1][0] != '-') {
        suggest_command(argv[1], err);
    }
    return status;
}

int main(int argc, char **argv)
{
    struct error err = {0};
    signal(SIGXFSZ, SIG_IGN); /* a file that reaches ulimit -f is an error like any other */
    int status = dispatch(argc, argv, &err);
    if (fflush(stdout) != 0 && errno != EPIPE && status == STATUS_DONE) {
        error_set_errno(&err, "cannot write the output");
        status = STATUS_UNREADABLE;
    }
    if (status != STATUS_DONE && err.cause[0] != '\0') {
        command_warn(&err);
    }
    return status;
}
