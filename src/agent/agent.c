/* The agent's entry points, and its one thread, which sleeps until a watcher asks for samples. */
#include "agent/barriers.h"
#include "agent/libjvm.h"
#include "agent/sampling.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/memfd.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { TICK_NANOSECONDS = 100 * 1000 * 1000 };

/* A JVM has one agent, which it cannot unload. */
static struct {
    jvmtiEnv *jvmti;
    int fd;
    struct agent_memory *memory;
    struct agent_barriers *barriers;
    bool has_thread;
} agent;

/* The raw calls here spare the library symbols that an older container's libc lacks. */
static void *share_memory(const char *name, size_t size, int *fd)
{
    *fd = (int)syscall(SYS_memfd_create, name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*fd < 0) {
        return NULL;
    }
    void *memory = MAP_FAILED;
    if (ftruncate(*fd, (off_t)size) == 0 &&
        syscall(SYS_fcntl, *fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
    }
    if (memory == MAP_FAILED) {
        close(*fd);
        return NULL;
    }
    return memory;
}

/* The kernel drops a watcher's lock however the watcher ends. */
static bool is_watched(void)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return syscall(SYS_fcntl, agent.fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static void wait_for_request(uint32_t served, const struct timespec *timeout)
{
    syscall(SYS_futex, &agent.memory->request, FUTEX_WAIT, served, timeout, NULL, 0);
}

static void serve(JNIEnv *jni, uint32_t request)
{
    struct agent_memory *memory = agent.memory;
    const enum agent_verdict verdict =
        sampling_start(agent.jvmti, jni, &memory->sampling, memory->interval);
    memory->verdict = verdict;
    memory->answer = request;
    if (verdict != VERDICT_SAMPLING) {
        return;
    }
    while (memory->request == request && is_watched()) {
        sampling_tick(jni);
        wait_for_request(request, &(struct timespec){.tv_nsec = TICK_NANOSECONDS});
    }
    sampling_stop(agent.jvmti, jni);
}

static void JNICALL run(jvmtiEnv *jvmti, JNIEnv *jni, void *unused)
{
    (void)jvmti;
    (void)unused;
    for (uint32_t served = 0;;) {
        wait_for_request(served, NULL);
        const uint32_t request = agent.memory->request;
        if (request != served && is_watched()) {
            serve(jni, request);
        }
        served = request;
    }
}

static jobject new_thread(JNIEnv *jni)
{
    jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
    jmethodID constructor =
        class != NULL ? (*jni)->GetMethodID(jni, class, "<init>", "(Ljava/lang/String;)V") : NULL;
    jstring name = constructor != NULL ? (*jni)->NewStringUTF(jni, "heaptop agent") : NULL;
    return name != NULL ? (*jni)->NewObject(jni, class, constructor, name) : NULL;
}

static void JNICALL start_thread(jvmtiEnv *jvmti, JNIEnv *jni, jthread current)
{
    (void)current;
    jobject thread = new_thread(jni);
    (*jni)->ExceptionClear(jni);
    agent.has_thread = thread != NULL && (*jvmti)->RunAgentThread(jvmti, thread, run, NULL,
                                                                  JVMTI_THREAD_NORM_PRIORITY) == 0;
}

/*
 * From JDK 21, merely asking for a JVMTI environment has the JVM report each switch of a virtual
 * thread until it ends, even if the environment is disposed of. So only sampling asks for one.
 */
static bool prepare(JavaVM *vm)
{
    if (agent.jvmti == NULL && (*vm)->GetEnv(vm, (void **)&agent.jvmti, JVMTI_VERSION_1_2) != 0) {
        return false;
    }
    const jvmtiEventCallbacks callbacks = {
        .VMInit = start_thread,
        .SampledObjectAlloc = sampling_on_allocation,
        .ThreadStart = sampling_on_thread_start,
        .ThreadEnd = sampling_on_thread_end,
    };
    if ((*agent.jvmti)->SetEventCallbacks(agent.jvmti, &callbacks, sizeof callbacks) != 0) {
        return false;
    }
    if (agent.memory == NULL) {
        agent.memory = share_memory(AGENT_MEMORY_NAME, sizeof *agent.memory, &agent.fd);
    }
    return agent.memory != NULL;
}

/* This JVM may start others with its own options, so the next heaptop must leave the library. */
static void hold_folder(void)
{
    const char *path = library_path_of((uintptr_t)&agent);
    const char *name = path != NULL ? strrchr(path, '/') : NULL;
    char folder[PATH_MAX] = {0};
    if (name == NULL || name - path >= PATH_MAX || strstr(path, "/" AGENT_FOLDER_PREFIX) == NULL) {
        return;
    }
    memcpy(folder, path, (size_t)(name - path));
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        flock(fd, LOCK_SH | LOCK_NB);
    }
}

/* It always reports success: a failure here would keep the JVM from starting. */
/* NOLINTNEXTLINE(readability-non-const-parameter): jvmti.h declares it so */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    hold_folder();
    const char *wanted = options != NULL && options[0] != '\0' ? options : AGENT_SAMPLING_OPTION;
    if (strstr(wanted, AGENT_SAMPLING_OPTION) != NULL && prepare(vm)) {
        (*agent.jvmti)
            ->SetEventNotificationMode(agent.jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    }
    if (strstr(wanted, AGENT_BARRIERS_OPTION) != NULL && agent.barriers == NULL) {
        agent.barriers = share_memory(AGENT_BARRIERS_NAME, sizeof *agent.barriers, &(int){0});
        if (agent.barriers != NULL) {
            agent.barriers->state = barriers_wrap(vm, agent.barriers);
        }
    }
    return JNI_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): jvmti.h declares it so */
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)options;
    (void)reserved;
    JNIEnv *jni = NULL;
    if (!agent.has_thread && prepare(vm) &&
        (*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_6) == JNI_OK) {
        start_thread(agent.jvmti, jni, NULL);
    }
    return agent.has_thread ? JNI_OK : JNI_ERR;
}
