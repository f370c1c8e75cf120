/* Why the kernel refuses to let a process's memory be read, and what would change its mind. */
#pragma once

#include "process/process.h"

/* All that bears on the kernel's answer. */
struct circumstances {
    pid_t pid;
    char user[64];
    bool same_user;
    bool same_group;
    bool root;          /* heaptop's effective user */
    bool may_trace;     /* heaptop holds CAP_SYS_PTRACE */
    bool maps_readable; /* the ordinary permission check passes */
    bool call_works;    /* heaptop can read its own memory that way */
    int yama_scope;     /* 0 where there is no Yama */
};

/* Both return false. */
bool refusal_explain(const struct circumstances *known, struct error *err);
bool refusal_diagnose(const struct process *process, bool maps_readable, struct error *err);
