/* --help, made from the tables of commands and options. */
#include "cli/command.h"

#include <stdio.h>
#include <string.h>

enum { LEFT_WIDTH = 24 };

static void print_row(const char *left, const char *right)
{
    if (strlen(left) < LEFT_WIDTH) {
        printf("  %-*s%s\n", LEFT_WIDTH, left, right);
    } else {
        printf("  %s\n  %*s%s\n", left, LEFT_WIDTH, "", right);
    }
}

static void print_option(const struct option_spec *spec)
{
    const char letter[] = {'-', spec->letter, ',', '\0'};
    char left[128];
    snprintf(left, sizeof left, "%3s --%s%s%s", spec->letter != 0 ? letter : "", spec->name,
             spec->value != NULL ? " " : "", spec->value != NULL ? spec->value : "");
    print_row(left, spec->help);
}

static void print_usage(const char *lead, const struct command *command, const char *operands)
{
    printf("%s heaptop%s%s%s%s%s\n", lead, command->name[0] != '\0' ? " " : "", command->name,
           command->options[0] != NULL ? " [OPTION...]" : "", operands[0] != '\0' ? " " : "",
           operands);
}

static void print_commands(void)
{
    puts("\nCommands ('heaptop COMMAND --help' tells more):");
    for (size_t i = 0; command_at(i) != NULL; i++) {
        if (command_at(i)->name[0] != '\0') {
            print_row(command_at(i)->name, command_at(i)->summary);
        }
    }
}

void usage_print(const struct command *command)
{
    const bool whole_program = command->name[0] == '\0';
    print_usage("Usage:", command, command->operands);
    if (command->launches) {
        print_usage("      ", command, "-- COMMAND...");
    }
    printf("\n%s\n", command->summary);
    if (command->details != NULL) {
        printf("\n%s\n", command->details);
    }
    if (whole_program) {
        print_commands();
    }
    puts("\nOptions:");
    for (size_t i = 0; command->options[i] != NULL; i++) {
        print_option(command->options[i]);
    }
    print_row("    --help", "show this help");
    if (whole_program) {
        print_row("    --version", "show the version");
        puts("\nTARGET is a pid, a :PORT, a part of a name in the list, or a file: a recording, a\n"
             "counter file or a GC log. D is a duration: 250ms, 10s, 5m, 1h.\n"
             "Exit status: 0 done, 1 the target cannot be read, 2 bad arguments, view or config.");
    }
}
