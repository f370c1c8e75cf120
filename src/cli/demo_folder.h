/* The demo's temporary folder, which goes when heaptop does, however that ends. */
#pragma once

#include "base/error.h"

#include <limits.h>
#include <sys/types.h>

struct demo_folder {
    char path[PATH_MAX];
    pid_t janitor;  /* the process that removes it; 0 for none */
    int janitor_fd; /* closing this tells it to */
};

/* Also removes the folders of earlier demos whose janitors were killed too. */
bool demo_folder_make(struct demo_folder *folder, struct error *err);
/* Waits until it is gone. `folder` may be all zeros. */
void demo_folder_remove(struct demo_folder *folder);
