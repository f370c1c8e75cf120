/* The description of a JVM that its sources share, against javap and the JVM's own objects. */
#include "live/support/waits_checks.h"
#include "source/jvm/jvm.h"
#include "source/jvm/memory/heap.h"
#include "source/jvm/vm/classes.h"

#include <string.h>

static void check_methods(const struct vm *vm, uint64_t klass, const char *listing)
{
    size_t listed = 0;
    for (const char *at = listing; (at = strchr(at + 1, '(')) != NULL;) {
        listed++;
    }
    size_t named = 0;
    uint64_t method = 0;
    for (size_t i = 0; (method = class_method(vm, klass, i)) != 0; i++) {
        char name[128];
        require(method_name(vm, method, name, sizeof name));
        assert_int_equal(method_class(vm, method), klass);
        if (name[0] != '<') {
            assert_contains(listing, textf(" %s(", name));
        }
        named += !text_equals(name, "<clinit>");
    }
    assert_int_equal(named, listed);
}

static bool is_in_use(const struct heap *heap, uint64_t address)
{
    for (size_t i = 0; i < heap->region_count; i++) {
        const struct region *region = &heap->regions[i];
        if (region->used > 0 && address - region->address < region->size) {
            return true;
        }
    }
    return false;
}

static void check_description(void **state)
{
    const struct jvm_setup *setup = *state;
    struct child *child = jvm_start_setup(setup, "-Xmx64m Sleeper");
    struct sampler *sampler = watch(child->pid, REQUEST_READ_MEMORY);
    const struct jvm *jvm = (const struct jvm *)sampler_runtime(sampler);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, source_is(frame, "memory", "ok"));

    struct class_search search;
    require(class_search_begin(&search, jvm->vm));
    uint64_t klass = 0;
    wait_until((klass = class_search_continue(&search, jvm->vm, "java/lang/Number")) != 0);
    char name[128];
    require(class_name(jvm->vm, klass, name, sizeof name));
    assert_string_equal(name, "java/lang/Number");
    check_methods(jvm->vm, klass,
                  run_shell(textf("%s -p java.lang.Number", jdk_tool(setup->jdk, "javap"))).output);

    /* ZGC keeps an offset below the bits that choose a view of its heap. */
    const uint64_t mask =
        text_equals(setup->collector, "ZGC") ? (UINT64_C(1) << 34) - 1 : UINT64_MAX;
    watch_until(sampler, frame,
                is_in_use(jvm->heap, class_mirror(jvm->vm, jvm->objects, klass) & mask));

    sampler_request(sampler, REQUEST_READ_MEMORY, false);
    watch_next(sampler);
    require(jvm->vm == NULL && jvm->heap == NULL && jvm->threads == NULL);
    watch_end(sampler);
    child_stop(child);
}

int main(void)
{
    return run_test_on_setups("described", check_description,
                              "jdk8-parallel jdk11-serial jdk17-g1 jdk21-shenandoah jdk25-zgc");
}
