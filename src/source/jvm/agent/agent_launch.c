#include "source/jvm/agent/agent_launch.h"

#include "base/agent_format.h"
#include "base/memory.h"
#include "source/jvm/agent/agent_library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct agent_launch {
    struct process self;
    struct agent_library library;
    char option[sizeof(struct agent_library) + 64];
    char **command;
};

bool agent_launch_is_possible(char *const *command)
{
    return command != NULL && command[0] != NULL &&
           (text_equals(command[0], "java") || text_ends_with(command[0], "/java"));
}

static const char *options_for(uint32_t requests)
{
    if ((requests & REQUEST_BARRIERS) == 0) {
        return "";
    }
    return (requests & REQUEST_AGENT) != 0 ? "=" AGENT_BARRIERS_OPTION "," AGENT_SAMPLING_OPTION
                                           : "=" AGENT_BARRIERS_OPTION;
}

struct agent_launch *agent_launch_new(char *const *command, uint32_t requests, struct error *err)
{
    struct agent_launch *launch = memory_alloc(1, sizeof *launch);
    if (!process_open(&launch->self, getpid(), err) ||
        !agent_library_place(&launch->library, &launch->self, USUAL_TEMP_FOLDER, err)) {
        process_close(&launch->self);
        free(launch);
        return NULL;
    }
    agent_library_sweep(&launch->self, USUAL_TEMP_FOLDER);
    snprintf(launch->option, sizeof launch->option, "-agentpath:%s%s", launch->library.path,
             options_for(requests));
    size_t count = 1;
    while (command[count] != NULL) {
        count++;
    }
    launch->command = memory_alloc(count + 2, sizeof *launch->command);
    launch->command[0] = command[0];
    launch->command[1] = launch->option;
    memcpy(launch->command + 2, command + 1, (count - 1) * sizeof *command);
    return launch;
}

char *const *agent_launch_command(const struct agent_launch *launch)
{
    return launch->command;
}

void agent_launch_free(struct agent_launch *launch, bool program_has_ended)
{
    if (launch != NULL) {
        agent_library_close(&launch->library, program_has_ended);
        process_close(&launch->self);
        free(launch->command);
        free(launch);
    }
}
