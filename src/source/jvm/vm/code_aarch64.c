#include "source/jvm/vm/code.h"

/* An instruction is one of these where it has `bits` under `mask`. */
struct form {
    uint32_t mask;
    uint32_t bits;
};

static const struct form hint = {0xFFFFF01F, 0xD503201F}; /* such as bti and paciasp */
static const struct form add_constant = {0xFF800000, 0x91000000};
static const struct form load_byte = {0xFFC00000, 0x39400000};
static const struct form load_word = {0xFFC00000, 0xB9400000};
static const struct form store_word = {0xFFC00000, 0xB9000000};
static const struct form load_double = {0xFFC00000, 0xFD400000};
static const struct form store_double = {0xFFC00000, 0xFD000000};
static const struct form add_doubles = {0xFFE0FC00, 0x1E602800};
static const struct form compare_first_argument = {0xFFC003FF, 0x7100001F};
static const struct form branch_if_within = {0xFF00001F, 0x54000009};
static const struct form page_address = {0x9F000000, 0x90000000};
static const struct form near_address = {0x9F000000, 0x10000000};
static const struct form load_table_byte = {0xFFFFFC00, 0x38604800}; /* by the first argument */
static const struct form add_scaled_byte = {0xFFE0FC00, 0x8B208800};
static const struct form leave = {0xFFFFFFFF, 0xD65F03C0};

enum { INSTRUCTION_SIZE = 4, PAGE_SHIFT = 12 };
/* The bits that give the base and the offset of a field. */
enum { FIELD_OPERAND = 0x003FFFE0 };

static bool is(uint32_t instruction, struct form form)
{
    return (instruction & form.mask) == form.bits;
}

static uint32_t base_of(uint32_t instruction)
{
    return instruction >> 5 & 31;
}

/* Of a load or store, in units of its width. */
static int64_t constant_of(uint32_t instruction)
{
    return instruction >> 10 & 0xFFF;
}

static int64_t added_by(uint32_t instruction)
{
    return constant_of(instruction) << ((instruction >> 22 & 1) != 0 ? PAGE_SHIFT : 0);
}

static int64_t with_sign(uint32_t value, int width)
{
    return (int64_t)value - ((int64_t)(value >> (width - 1) & 1) << width);
}

static int64_t distance_of(uint32_t instruction)
{
    return with_sign((instruction >> 5 & 0x7FFFF) << 2 | (instruction >> 29 & 3), 21);
}

static int64_t first_field(const uint8_t *bytes, size_t length)
{
    struct cursor code = cursor_over(bytes, length);
    uint32_t next = cursor_u32(&code);
    next = is(next, hint) ? cursor_u32(&code) : next;
    int64_t offset = 0;
    uint32_t base = 0;
    if (is(next, add_constant) && base_of(next) == 0) {
        offset = added_by(next);
        base = next & 31;
        next = cursor_u32(&code);
    }
    offset += constant_of(next) * (is(next, load_word) ? (int64_t)sizeof(uint32_t) : 1);
    return (is(next, load_byte) || is(next, load_word)) && base_of(next) == base &&
                   offset < VM_MAX_OFFSET
               ? offset
               : VM_NO_OFFSET;
}

static bool is_stored_soon(struct cursor code, uint32_t load, struct form store)
{
    for (int i = 0; i < LONGEST_CODE_PATTERN / INSTRUCTION_SIZE; i++) {
        const uint32_t next = cursor_u32(&code);
        if (is(next, store) && (next & FIELD_OPERAND) == (load & FIELD_OPERAND)) {
            return true;
        }
    }
    return false;
}

static int64_t updated_field(const uint8_t *bytes, size_t length)
{
    for (struct cursor code = cursor_over(bytes, length); !code.failed;) {
        const uint32_t next = cursor_u32(&code);
        const int64_t offset = constant_of(next) * (int64_t)sizeof(uint32_t);
        if (is(next, load_word) && offset > INT8_MAX && is_stored_soon(code, next, store_word)) {
            return offset;
        }
    }
    return VM_NO_OFFSET;
}

static size_t paced_time_updates(const uint8_t *bytes, size_t length, size_t starts,
                                 int64_t *offset)
{
    size_t found = 0;
    for (size_t at = 0; at < starts && at < length; at += INSTRUCTION_SIZE) {
        struct cursor code = cursor_over(bytes + at, length - at);
        const uint32_t load = cursor_u32(&code);
        const int64_t field = constant_of(load) * (int64_t)sizeof(double);
        if (is(load, load_double) && field >= PACED_TIME_LOWEST && field <= PACED_TIME_HIGHEST &&
            is(cursor_u32(&code), add_doubles)) {
            const uint32_t store = cursor_u32(&code);
            if (is(store, store_double) && (store & FIELD_OPERAND) == (load & FIELD_OPERAND)) {
                *offset = field;
                found++;
            }
        }
    }
    return found;
}

/* 0, which is no instruction, where it cannot be read. */
static uint32_t instruction_at(const struct reader *reader, uint64_t start, int index)
{
    uint32_t instruction = 0;
    const uint64_t address = start + (uint64_t)index * INSTRUCTION_SIZE;
    return reader_read(reader, address, &instruction, sizeof instruction) ? instruction : 0;
}

/* What the two instructions at `at` make of a page and an offset; 0 for any others. */
static uint64_t address_made_at(const struct reader *reader, uint64_t at)
{
    const uint32_t page = instruction_at(reader, at, 0);
    const uint32_t add = instruction_at(reader, at, 1);
    return is(page, page_address) && is(add, add_constant) && base_of(add) == (page & 31)
               ? (((at >> PAGE_SHIFT) + (uint64_t)distance_of(page)) << PAGE_SHIFT) +
                     (uint64_t)added_by(add)
               : 0;
}

static uint64_t switch_result(const struct reader *reader, uint64_t function, uint32_t value)
{
    enum { LOAD = 2, ORIGIN, SUM };
    function += is(instruction_at(reader, function, 0), hint) ? INSTRUCTION_SIZE : 0;
    const uint32_t compare = instruction_at(reader, function, 0);
    const uint32_t branch = instruction_at(reader, function, 1);
    if (!is(compare, compare_first_argument) || value > constant_of(compare) ||
        !is(branch, branch_if_within)) {
        return 0;
    }
    /* A table of bytes gives each case's distance, in instructions. */
    const uint64_t jump =
        function + (uint64_t)(1 + with_sign(branch >> 5 & 0x7FFFF, 19)) * INSTRUCTION_SIZE;
    const uint64_t table = address_made_at(reader, jump);
    const uint32_t origin = instruction_at(reader, jump, ORIGIN);
    uint8_t step = 0;
    if (table == 0 || !is(instruction_at(reader, jump, LOAD), load_table_byte) ||
        !is(origin, near_address) || !is(instruction_at(reader, jump, SUM), add_scaled_byte) ||
        !reader_read(reader, table + value, &step, 1)) {
        return 0;
    }
    const uint64_t chosen =
        jump + (uint64_t)(distance_of(origin) + (ORIGIN + with_sign(step, 8)) * INSTRUCTION_SIZE);
    return is(instruction_at(reader, chosen, 2), leave) ? address_made_at(reader, chosen) : 0;
}

const struct code_patterns code_patterns_aarch64 = {
    .first_field = first_field,
    .updated_field = updated_field,
    .paced_time_updates = paced_time_updates,
    .switch_result = switch_result,
};
