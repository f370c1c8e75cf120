/* A JVMTI agent that takes the JVM's allocation sampler and never lets go. */
#include <jvmti.h>

/* NOLINTNEXTLINE(readability-non-const-parameter): jvmti.h declares it so */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options;
    (void)reserved;
    jvmtiEnv *jvmti = NULL;
    const jvmtiCapabilities sampler = {.can_generate_sampled_object_alloc_events = 1};
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK
               ? (jint)(*jvmti)->AddCapabilities(jvmti, &sampler)
               : JNI_ERR;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    return Agent_OnLoad(vm, options, reserved);
}
