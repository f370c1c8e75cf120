/* The signals that concern a full-screen program, as reads from a descriptor. */
#pragma once

#include "base/error.h"

#include <signal.h>

enum { SIGNALS_TAKEN = 8 };

struct signals {
    int fd;
    sigset_t mask_before;
    struct sigaction actions_before[SIGNALS_TAKEN];
};

/* Blocks them. */
bool signals_take(struct signals *signals, struct error *err);
/* Takes away the handlers that ncurses has installed since. */
void signals_settle(const struct signals *signals);
/* 0 when none is pending. */
int signals_next(const struct signals *signals);
/* Stops this process as Ctrl-Z does, and returns when it is continued. */
void signals_suspend(void);
/* Gives all back but SIGHUP. */
void signals_release(struct signals *signals);

/* Starts a program with no signal blocked, and with `input` as its standard input. */
bool signals_spawn(char *const *argv, int input, pid_t *pid, struct error *err);
