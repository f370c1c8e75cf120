#include "source/jvm/objects/block_cache.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static size_t slot_of(const struct block_cache *cache, uint64_t address)
{
    return (size_t)((address / BLOCK_SIZE * UINT64_C(0x9E3779B97F4A7C15)) >> 40) % cache->count;
}

static size_t copy(const struct reader *reader, const struct range *ranges, size_t count,
                   void *into)
{
    size_t copied = 0;
    for (size_t i = 0, whole = 0; i < count && copied == whole; whole += ranges[i++].length) {
        copied += block_cache_read((struct block_cache *)(uintptr_t)reader->context,
                                   ranges[i].address, (uint8_t *)into + copied, ranges[i].length);
    }
    return copied;
}

void block_cache_open(struct block_cache *cache, const struct reader *source, size_t count)
{
    *cache = (struct block_cache){
        .reader = {.copy = copy, .pid = source->pid, .context = cache},
        .source = source,
        .count = count,
        .held = memory_alloc(count, sizeof *cache->held),
        .bytes = memory_alloc(count, BLOCK_SIZE),
    };
}

void block_cache_close(struct block_cache *cache)
{
    free(cache->held);
    free(cache->bytes);
    batch_free(&cache->wanted);
}

void block_cache_clear(struct block_cache *cache)
{
    memset(cache->held, 0, cache->count * sizeof *cache->held);
}

void block_cache_drop(struct block_cache *cache, uint64_t address)
{
    cache->held[slot_of(cache, address)] = (struct range){0};
}

bool block_cache_want(struct block_cache *cache, uint64_t address)
{
    struct range *held = &cache->held[slot_of(cache, address)];
    if (address - held->address < held->length) {
        return true;
    }
    const uint64_t start = address / BLOCK_SIZE * BLOCK_SIZE;
    const uint64_t limit =
        cache->limit_at != NULL ? cache->limit_at(cache->context, address) : start + BLOCK_SIZE;
    if (limit > address) {
        *held = (struct range){start, MIN(limit - start, BLOCK_SIZE)};
        batch_add(&cache->wanted, held->address, held->length);
    }
    return limit > address;
}

void block_cache_fetch(struct block_cache *cache)
{
    struct batch *wanted = &cache->wanted;
    if (wanted->count == 0) {
        return;
    }
    batch_run(wanted, cache->source);
    for (size_t i = 0; i < wanted->count; i++) {
        const size_t slot = slot_of(cache, wanted->ranges[i].address);
        const struct cursor bytes = batch_bytes(wanted, i);
        cache->held[slot] = bytes.failed ? (struct range){0} : wanted->ranges[i];
        if (!bytes.failed) {
            memcpy(cache->bytes + slot * BLOCK_SIZE, bytes.next, bytes.left);
        }
    }
    batch_clear(wanted);
    cache->fetches++;
}

size_t block_cache_read(struct block_cache *cache, uint64_t address, void *into, size_t length)
{
    size_t done = 0;
    while (done < length) {
        const size_t slot = slot_of(cache, address + done);
        const struct range *held = &cache->held[slot];
        if (address + done - held->address >= held->length) {
            block_cache_want(cache, address + done);
            block_cache_fetch(cache);
        }
        const uint64_t offset = address + done - held->address;
        if (offset >= held->length) {
            memset((uint8_t *)into + done, 0, length - done);
            break;
        }
        const size_t part = (size_t)MIN(length - done, held->length - offset);
        memcpy((uint8_t *)into + done, cache->bytes + slot * BLOCK_SIZE + offset, part);
        done += part;
    }
    return done;
}
