#include "frame/stack.h"

#include "base/key_map.h"
#include "base/memory.h"

#include <pthread.h>

enum { MOST_CALLS = 1 << 19, MOST_NAME_BYTES = 16 << 20, NO_ROOM = 1 };

struct frame_name {
    const char *text;
    uint32_t length;
    bool is_site; /* it is the program's own */
};

struct stack_call {
    uint32_t caller;
    uint32_t name;
    uint32_t site;
};

static struct {
    pthread_mutex_t lock;
    struct frame_name *names;
    size_t name_count, name_capacity, name_bytes;
    struct key_map names_by_hash;
    struct stack_call *calls;
    size_t call_count, call_capacity;
    struct key_map calls_by_parts;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool starts_with_any(const char *frame, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (text_starts_with(frame, prefixes[i])) {
            return true;
        }
    }
    return false;
}

bool stack_frame_is_of_jdk(const char *frame)
{
    static const char *const prefixes[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    return starts_with_any(frame, prefixes, COUNT_OF(prefixes));
}

bool stack_frame_is_plumbing(const char *frame)
{
    static const char *const prefixes[] = {"[",
                                           "jakarta.",
                                           "kotlin.",
                                           "kotlinx.",
                                           "scala.",
                                           "akka.",
                                           "reactor.",
                                           "io.netty.",
                                           "io.grpc.",
                                           "io.undertow.",
                                           "io.vertx.",
                                           "io.quarkus.",
                                           "io.micronaut.",
                                           "org.apache.catalina.",
                                           "org.apache.coyote.",
                                           "org.apache.jasper.",
                                           "org.apache.tomcat.",
                                           "org.eclipse.jetty.",
                                           "org.glassfish.",
                                           "org.jboss.",
                                           "org.springframework.",
                                           "org.xnio."};
    return stack_frame_is_of_jdk(frame) || starts_with_any(frame, prefixes, COUNT_OF(prefixes));
}

const char *stack_frame_without_package(const char *frame)
{
    const char *method = strrchr(frame, '.');
    const char *dot = method != NULL ? memrchr(frame, '.', (size_t)(method - frame)) : NULL;
    return dot != NULL ? dot + 1 : frame;
}

static uint32_t add_name(const char *text)
{
    const uint64_t hash = text_hash(text);
    const size_t known = key_map_get(&pool.names_by_hash, hash);
    if (known != KEY_MISSING || pool.name_bytes > MOST_NAME_BYTES) {
        return known != KEY_MISSING ? (uint32_t)known : NO_ROOM;
    }
    const size_t length = strlen(text);
    pool.name_bytes += length + 8 * sizeof(size_t);
    key_map_set(&pool.names_by_hash, hash, pool.name_count);
    *ARRAY_ADD(pool.names, pool.name_count, pool.name_capacity) =
        (struct frame_name){memory_copy_text(text), (uint32_t)length,
                            length > 0 && text[0] != '[' && !stack_frame_is_of_jdk(text)};
    return (uint32_t)pool.name_count - 1;
}

static void lock_pool(void)
{
    pthread_mutex_lock(&pool.lock);
    if (pool.call_count == 0) {
        ARRAY_GROW(pool.calls, pool.call_capacity, NO_ROOM + 1);
        add_name("");
        add_name("[no room]");
        pool.calls[NO_ROOM] = (struct stack_call){NO_STACK, NO_ROOM, NO_ROOM};
        pool.call_count = NO_ROOM + 1;
    }
}

static uint32_t add_call(uint32_t caller, uint32_t name)
{
    const uint64_t key = (uint64_t)caller << 32 | name;
    const size_t known = key_map_get(&pool.calls_by_parts, key);
    if (known != KEY_MISSING || pool.call_count == MOST_CALLS) {
        return known != KEY_MISSING ? (uint32_t)known : NO_ROOM;
    }
    const uint32_t outer = pool.calls[caller].site;
    const uint32_t site = pool.names[name].is_site || !pool.names[outer].is_site ? name : outer;
    key_map_set(&pool.calls_by_parts, key, pool.call_count);
    *ARRAY_ADD(pool.calls, pool.call_count, pool.call_capacity) =
        (struct stack_call){caller, name, site};
    return (uint32_t)pool.call_count - 1;
}

static uint32_t add_safe_name(const char *name, size_t length)
{
    char safe[FRAME_NAME_SIZE];
    text_copy_bytes(safe, sizeof safe, name, length);
    for (char *at = strchr(safe, ';'); at != NULL; at = strchr(at, ';')) {
        *at = '?';
    }
    return add_name(safe);
}

uint32_t stack_name_frame(const char *name)
{
    lock_pool();
    const uint32_t number = add_safe_name(name, strlen(name));
    pthread_mutex_unlock(&pool.lock);
    return number;
}

uint32_t stack_of_frames(const uint32_t *frames, size_t count)
{
    uint32_t stack = NO_STACK;
    lock_pool();
    while (count > 0) {
        stack = add_call(stack, frames[--count]);
    }
    pthread_mutex_unlock(&pool.lock);
    return stack;
}

uint32_t stack_parse(const char *text)
{
    uint32_t stack = NO_STACK;
    lock_pool();
    for (const char *at = text; *(at += strspn(at, ";")) != '\0'; at += strcspn(at, ";")) {
        stack = add_call(stack, add_safe_name(at, strcspn(at, ";")));
    }
    pthread_mutex_unlock(&pool.lock);
    return stack;
}

const char *stack_text(uint32_t stack, char room[TEXT_MAX_SIZE])
{
    char *start = room + TEXT_MAX_SIZE - 1;
    *start = '\0';
    lock_pool();
    while (stack != NO_STACK) {
        struct frame_name name = pool.names[pool.calls[stack].name];
        stack = pool.calls[stack].caller;
        if ((size_t)(start - room) <= name.length + (stack != NO_STACK ? sizeof FRAME_DEEPER : 0)) {
            name = (struct frame_name){FRAME_DEEPER, sizeof FRAME_DEEPER - 1, false};
            stack = NO_STACK;
        }
        if (*start != '\0') {
            *--start = ';';
        }
        start -= name.length;
        memcpy(start, name.text, name.length);
    }
    pthread_mutex_unlock(&pool.lock);
    return start;
}

const char *stack_site(uint32_t stack)
{
    if (stack == NO_STACK) {
        return "";
    }
    lock_pool();
    const char *site = pool.names[pool.calls[stack].site].text;
    pthread_mutex_unlock(&pool.lock);
    return stack_frame_without_package(site);
}
