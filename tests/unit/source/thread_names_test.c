/* Thread names under each layout of an array's header, in a made-up JVM. */
#include "source/jvm/memory/thread_names.h"
#include "support/testing.h"
#include "unit/source/support/fake_jvm.h"

enum {
    JAVA_THREAD = FAKE_BASE + FAKE_MEMORY_SIZE - 4096,
    THREAD = JAVA_THREAD + 64,
    STRING = THREAD + 64,
    ARRAY = STRING + 64,
    STRING_CLASS = ARRAY + 128,
    ARRAY_CLASS = STRING_CLASS + 64,
};
enum { FIRST_FIELD = 16, SECOND_FIELD = 24, LAYOUT_HELPER_AT = 8, CLASS_SHIFT = 32 };

#define NAME "http-worker-thread-1"
#define BYTE_ARRAY UINT32_C(0xC0000800)

struct header {
    const char *flag; /* takes the place of the collector's, which is on */
    bool flag_value;
    size_t length_offset;
    uint32_t data_offset;
};

static void export_layout(struct fake_jvm *jvm, const struct header *header)
{
    fake_choose_collector(jvm, header->flag);
    fake_put(jvm, fake_get(jvm, jvm->collector_flag + WORD_SIZE), header->flag_value);
    fake_export(jvm, FAKE_FIELDS, "JavaThread::_threadObj", 0);
    fake_export(jvm, FAKE_FIELDS, "Klass::_layout_helper", LAYOUT_HELPER_AT);
    fake_export(jvm, FAKE_CONSTANTS, "Klass::_lh_array_tag_shift", 30);
    fake_export(jvm, FAKE_CONSTANTS, "Klass::_lh_array_tag_type_value", UINT64_MAX);
    fake_export(jvm, FAKE_CONSTANTS, "Klass::_lh_header_size_shift", 16);
    fake_export(jvm, FAKE_CONSTANTS, "Klass::_lh_log2_element_size_shift", 0);
    if (header->length_offset == OBJECT_CLASS_OFFSET) {
        fake_export(jvm, FAKE_CONSTANTS, "markWord::klass_shift", CLASS_SHIFT);
    }
    fake_export_static(jvm, "java_lang_Thread::_eetop_offset", FIRST_FIELD);
    fake_export_static(jvm, "java_lang_Thread::_name_offset", SECOND_FIELD);
    fake_export_static(jvm, "java_lang_String::_value_offset", FIRST_FIELD);
    fake_export_static(jvm, "java_lang_String::_coder_offset", SECOND_FIELD);
    fake_export_static(jvm, "vmClasses::_klasses[static_cast<int>(vmClassID::String_klass_knum)]",
                       STRING_CLASS);
}

static void put_objects(struct fake_jvm *jvm, const struct header *header, uint32_t helper)
{
    const size_t class_at =
        header->length_offset == OBJECT_CLASS_OFFSET ? CLASS_SHIFT / 8 : OBJECT_CLASS_OFFSET;
    fake_put(jvm, JAVA_THREAD, THREAD);
    fake_put(jvm, THREAD + FIRST_FIELD, JAVA_THREAD);
    fake_put(jvm, THREAD + SECOND_FIELD, STRING);
    fake_put(jvm, STRING + class_at, STRING_CLASS);
    fake_put(jvm, STRING + FIRST_FIELD, ARRAY);
    fake_put(jvm, ARRAY + class_at, ARRAY_CLASS);
    fake_put(jvm, ARRAY + header->length_offset, strlen(NAME));
    memcpy(jvm->memory + (ARRAY - FAKE_BASE) + header->data_offset, NAME, sizeof NAME);
    fake_put(jvm, ARRAY_CLASS + LAYOUT_HELPER_AT, helper | header->data_offset << 16);
}

static const char *name_under(struct header header, uint32_t helper)
{
    struct fake_jvm *jvm = fake_jvm_new(NULL);
    export_layout(jvm, &header);
    put_objects(jvm, &header, helper);
    struct error err;
    assert_ok(fake_open(jvm, &err), &err);
    struct thread_names names;
    struct thread_description thread = {.address = JAVA_THREAD};
    thread_names_open(&names, jvm->described.vm, jvm->described.objects);
    thread_names_read(&names, &thread, 1);
    thread_names_free(&names);
    fake_jvm_free(jvm);
    return textf("%s", thread.name);
}

static void the_array_class_says_where_the_characters_are(void **state)
{
    static const struct header headers[] = {
        {"UseCompressedClassPointers", true, 12, 16},
        {"UseCompressedClassPointers", false, 16, 24}, /* up to JDK 22 */
        {"UseCompressedClassPointers", false, 16, 20},
        {"UseCompactObjectHeaders", true, 8, 12},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        assert_string_equal(name_under(headers[i], BYTE_ARRAY), NAME);
    }
}

static void a_layout_that_is_not_proved_gives_no_name(void **state)
{
    const struct header usual = {"UseCompressedClassPointers", true, 12, 16};
    assert_string_equal(name_under(usual, BYTE_ARRAY | 2), "");    /* of ints */
    assert_string_equal(name_under(usual, UINT32_C(1) << 31), ""); /* of objects */
    assert_string_equal(name_under(usual, 24), "");                /* no array */
    assert_string_equal(name_under((struct header){usual.flag, true, 12, 24}, BYTE_ARRAY), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_array_class_says_where_the_characters_are),
        cmocka_unit_test(a_layout_that_is_not_proved_gives_no_name),
    };
    return run_tests_in(tests);
}
