/* The native half of the Java class heaptop.Probe: a few plain loads from the JVM's own state. */
#include "agent/tally.h"
#include "agent/x86.h"

#include <string.h>

/* As Probe.java has them. The barrier's figures follow. */
enum { FIGURE_CYCLE, FIGURE_PHASE, FIGURE_PACED, FIGURE_BARRIER };
enum { FIGURE_COUNT = FIGURE_BARRIER + BARRIER_FIGURES, ABSENT = -1 };

enum { NEXT_CYCLE, PHASE, PHASE_NAMES, PACE, PACING, USE_SHENANDOAH, CURRENT_THREAD, SYMBOL_LIMIT };

static const char *const symbol_names[SYMBOL_LIMIT] = {
    [NEXT_CYCLE] = "_ZN4GCId8_next_idE",
    [PHASE] = "_ZN24ShenandoahTimingsTracker14_current_phaseE",
    [PHASE_NAMES] = "_ZN22ShenandoahPhaseTimings12_phase_namesE",
    [PACE] = "_ZN15ShenandoahPacer14pace_for_allocEm",
    [PACING] = "ShenandoahPacing",
    [USE_SHENANDOAH] = "UseShenandoahGC",
    [CURRENT_THREAD] = CURRENT_THREAD_SYMBOL,
};

/* Found by `open`, which the class calls before `read`. */
struct sources {
    const volatile uint32_t *next_cycle;
    const volatile int32_t *phase;
    current_thread_function *current_thread; /* NULL when there is no paced time */
    int paced_field;
};

static struct sources sources;

/* The JVM looks for native methods in its agents too. */
JNIEXPORT jobjectArray JNICALL Java_heaptop_Probe_open(JNIEnv *jni, jclass class);
JNIEXPORT void JNICALL Java_heaptop_Probe_read(JNIEnv *jni, jclass class, jlongArray figures);

static bool is_set(const struct libjvm_symbol *flag)
{
    return flag->address != NULL && *flag->address != 0;
}

static struct sources find_sources(const struct libjvm_symbol *symbols)
{
    struct sources found = {.next_cycle = (void *)symbols[NEXT_CYCLE].address};
    if (!is_set(&symbols[USE_SHENANDOAH])) {
        return found;
    }
    found.phase = symbols[PHASE_NAMES].size > 0 ? (void *)symbols[PHASE].address : NULL;
    found.paced_field = X86_IS_THIS_MACHINE ? x86_summed_field(&symbols[PACE]) : X86_NO_FIELD;
    if (is_set(&symbols[PACING]) && found.paced_field != X86_NO_FIELD) {
        found.current_thread =
            AS_FUNCTION(current_thread_function, symbols[CURRENT_THREAD].address);
    }
    return found;
}

/* Returns the names of Shenandoah's phases. */
JNIEXPORT jobjectArray JNICALL Java_heaptop_Probe_open(JNIEnv *jni, jclass class)
{
    (void)class;
    JavaVM *vm = NULL;
    struct libjvm_symbol symbols[SYMBOL_LIMIT] = {0};
    if ((*jni)->GetJavaVM(jni, &vm) == JNI_OK &&
        libjvm_find(vm, symbol_names, symbols, SYMBOL_LIMIT)) {
        sources = find_sources(symbols);
    }
    const char *const *names = (const void *)symbols[PHASE_NAMES].address;
    const jsize count = (jsize)(symbols[PHASE_NAMES].size / sizeof *names);
    jclass string = (*jni)->FindClass(jni, "java/lang/String");
    jobjectArray array = string != NULL ? (*jni)->NewObjectArray(jni, count, string, NULL) : NULL;
    for (jsize i = 0; array != NULL && i < count && !(*jni)->ExceptionCheck(jni); i++) {
        jstring name = (*jni)->NewStringUTF(jni, names[i] != NULL ? names[i] : "");
        if (name != NULL) {
            (*jni)->SetObjectArrayElement(jni, array, i, name);
            (*jni)->DeleteLocalRef(jni, name);
        }
    }
    return array;
}

static int64_t paced_nanoseconds(void)
{
    const uint8_t *thread = sources.current_thread != NULL ? sources.current_thread() : NULL;
    double seconds = ABSENT;
    if (thread != NULL) {
        memcpy(&seconds, thread + sources.paced_field, sizeof seconds);
    }
    return seconds >= 0 && seconds < 1e9 ? (int64_t)(seconds * 1e9) : ABSENT;
}

JNIEXPORT void JNICALL Java_heaptop_Probe_read(JNIEnv *jni, jclass class, jlongArray figures)
{
    (void)class;
    jlong values[FIGURE_COUNT] = {
        [FIGURE_CYCLE] = sources.next_cycle != NULL ? (jlong)*sources.next_cycle - 1 : ABSENT,
        [FIGURE_PHASE] = sources.phase != NULL ? *sources.phase : ABSENT,
        [FIGURE_PACED] = paced_nanoseconds(),
    };
    tally_of_this_thread(values + FIGURE_BARRIER);
    (*jni)->SetLongArrayRegion(jni, figures, 0, FIGURE_COUNT, values);
}
