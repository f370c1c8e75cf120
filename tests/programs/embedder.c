/*
 * embedder LIBJVM CLASSPATH [OPTION]: runs the workload Sleeper in a JVM started through JNI.
 * Each SIGUSR1 ends the oldest thread: the first one, and then a spare.
 */
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

typedef jint jvm_maker(JavaVM **vm, void **environment, void *arguments);

static sigset_t cue;

static void *run_jvm(void *argument)
{
    char **words = argument;
    char class_path[4096];
    snprintf(class_path, sizeof class_path, "-Djava.class.path=%s", words[2]);
    JavaVMOption options[] = {
        {class_path, NULL}, {"-Xmx64m", NULL}, {"-Xint", NULL}, {words[3], NULL}};
    JavaVMInitArgs arguments = {JNI_VERSION_1_8, words[3] != NULL ? 4 : 3, options, JNI_FALSE};
    void *library = dlopen(words[1], RTLD_NOW | RTLD_GLOBAL);
    jvm_maker *make = NULL;
    *(void **)&make = library != NULL ? dlsym(library, "JNI_CreateJavaVM") : NULL;
    JavaVM *vm = NULL;
    JNIEnv *jni = NULL;
    if (make != NULL && make(&vm, (void **)&jni, &arguments) == JNI_OK) {
        jclass sleeper = (*jni)->FindClass(jni, "Sleeper");
        (*jni)->CallStaticVoidMethod(
            jni, sleeper, (*jni)->GetStaticMethodID(jni, sleeper, "main", "([Ljava/lang/String;)V"),
            NULL);
    }
    exit(EXIT_FAILURE);
}

static void *end_after(void *thread)
{
    int number = 0;
    if (thread != NULL) {
        pthread_join(*(pthread_t *)thread, NULL);
    }
    sigwait(&cue, &number);
    return NULL;
}

int main(int count, char **words)
{
    static pthread_t first;
    pthread_t other;
    first = pthread_self();
    sigemptyset(&cue);
    sigaddset(&cue, SIGUSR1);
    if (count < 3 || pthread_sigmask(SIG_BLOCK, &cue, NULL) != 0 ||
        pthread_create(&other, NULL, end_after, &first) != 0 ||
        pthread_create(&other, NULL, run_jvm, words) != 0) {
        return EXIT_FAILURE;
    }
    pthread_exit(end_after(NULL));
}
