/* Acting with no more rights than a watched process has, and asking the user for more. */
#pragma once

#include "process/process.h"

#include <linux/capability.h>
#include <sys/stat.h>

enum { BORROWED_GROUPS = 64 };

#define CAPABILITY_BIT(capability) (UINT64_C(1) << (capability))

/* This thread's rights, saved while it uses those of a process. */
struct borrowed_rights {
    bool changed_ids;
    bool changed_groups;
    bool changed_capabilities;
    int group_count;
    gid_t groups[BORROWED_GROUPS];
    struct __user_cap_data_struct capabilities[_LINUX_CAPABILITY_U32S_3];
};

/*
 * Gives this thread the process's user, groups and capabilities for access to files. It keeps
 * CAP_SYS_PTRACE, which leads into /proc/PID. Only root can take on another user's rights.
 */
bool rights_borrow(const struct process *process, struct borrowed_rights *saved);
/* The same, and it also keeps these of heaptop's capabilities. */
bool rights_borrow_keeping(const struct process *process, uint64_t kept,
                           struct borrowed_rights *saved);
void rights_return(const struct borrowed_rights *saved);

/* For where no rights could be borrowed: whether the file's owner and mode let the process read. */
bool process_may_read(const struct process *process, const struct stat *file);

/*
 * Sets the remedy for a refusal, and returns false. Root is told the capability that it lacks;
 * anyone else to run heaptop as `user`, or with sudo. `user` is NULL where only root will do.
 */
bool rights_advise(struct error *err, const char *user, const char *capability);
/* Says that the process is another user's, and what would help. Returns false. */
bool rights_refuse(const struct process *process, struct error *err);
