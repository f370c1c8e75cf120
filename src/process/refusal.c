#include "process/refusal.h"

#include "base/file.h"
#include "process/memory_reader.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <unistd.h>

enum { SMALL_FILE_LIMIT = 64 << 10, YAMA_DESCENDANTS = 1, YAMA_ADMIN_ONLY = 2, YAMA_NOBODY = 3 };

static bool explain_identity(const struct circumstances *known, struct error *err)
{
    if (known->root) {
        error_set(err, "heaptop is root but lacks CAP_SYS_PTRACE, as is usual in a container");
        return error_advise(err, "run it on the host, or start its container with "
                                 "--cap-add SYS_PTRACE");
    }
    if (!known->same_user) {
        error_set(err, "permission denied: process %d belongs to user %s", known->pid, known->user);
        return error_advise(err, "run 'sudo heaptop %d'", known->pid);
    }
    if (!known->same_group) {
        error_set(err, "permission denied: process %d runs under another group", known->pid);
    } else {
        error_set(err,
                  "permission denied: process %d is not dumpable, as after a change of user or "
                  "with capabilities set on java",
                  known->pid);
    }
    return error_advise(err, "run 'sudo heaptop %d'", known->pid);
}

static bool explain_yama(const struct circumstances *known, struct error *err)
{
    error_set(err, "Yama forbids reading the JVM's memory (kernel.yama.ptrace_scope is %d)",
              known->yama_scope);
    if (known->yama_scope >= YAMA_NOBODY) {
        return error_advise(err, "that setting binds root too, and only a reboot lowers it");
    }
    if (known->root) {
        return error_advise(err, "run heaptop on the host, or start its container with "
                                 "--cap-add SYS_PTRACE");
    }
    return error_advise(err, "run 'sudo heaptop %d'%s", known->pid,
                        known->yama_scope == YAMA_DESCENDANTS
                            ? ", or start the JVM with 'heaptop -- java ...'"
                            : "");
}

bool refusal_explain(const struct circumstances *known, struct error *err)
{
    if (!known->call_works) {
        error_set(err, "a seccomp filter or the kernel denies heaptop the call process_vm_readv");
        return error_advise(err, "run heaptop on the host, or allow the call: --cap-add SYS_PTRACE "
                                 "in Docker, SystemCallFilter=process_vm_readv in systemd");
    }
    if (!known->maps_readable && !known->may_trace) {
        return explain_identity(known, err);
    }
    if (known->yama_scope >= YAMA_NOBODY || (known->yama_scope > 0 && !known->may_trace)) {
        return explain_yama(known, err);
    }
    error_set(err, "a security module or a user namespace keeps heaptop out of process %d",
              known->pid);
    return error_advise(err,
                        "run heaptop %son the host, or look for an AppArmor or SELinux "
                        "denial of ptrace in the audit log",
                        known->root ? "" : "as root ");
}

static const char *read_small_file(const char *path, struct buffer *scratch)
{
    return file_read_at(AT_FDCWD, path, SMALL_FILE_LIMIT, scratch) ? buffer_text(scratch) : "";
}

bool refusal_diagnose(const struct process *process, bool maps_readable, struct error *err)
{
    const struct reader own = reader_of_process(getpid());
    const uint64_t probe = 1;
    struct circumstances known = {
        .pid = process->pid,
        .same_user = getuid() == process->uid,
        .same_group = getgid() == process->gid,
        .root = geteuid() == 0,
        .maps_readable = maps_readable,
        .call_works = reader_pointer(&own, (uintptr_t)&probe) == probe,
    };
    process_user_name(process, known.user, sizeof known.user);
    struct buffer scratch = {0};
    const char *held =
        process_status_field(read_small_file("/proc/self/status", &scratch), "CapEff");
    known.may_trace = held != NULL && (strtoull(held, NULL, 16) >> CAP_SYS_PTRACE & 1) != 0;
    known.yama_scope =
        (int)strtol(read_small_file("/proc/sys/kernel/yama/ptrace_scope", &scratch), NULL, 10);
    buffer_free(&scratch);
    return refusal_explain(&known, err);
}
