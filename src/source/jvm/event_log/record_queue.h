/* Takes the records from all of a JVM's rings before it overwrites them, in order. */
#pragma once

#include "source/jvm/event_log/event_decoder.h"
#include "source/jvm/event_log/g1_young.h"
#include "source/jvm/event_log/log_ring.h"
#include "source/jvm/event_log/zgc_pauses.h"

/* While the rings are calm, this is often enough to read them. */
#define CALM_PERIOD 0.1

struct record_queue {
    struct reader reader;
    /* One for each kind of record, but before JDK 17 the steps' ring has the operations too. */
    struct log_ring rings[RECORD_KIND_LIMIT];
    struct zgc_pauses zgc_pauses;
    struct g1_young g1_young;
    uint64_t pause_manager;

    struct record *pending; /* in order of time */
    size_t count;
    size_t capacity;
    bool lost_ids; /* records that take ids have been lost; for the caller to clear */
    double until;  /* every record up to this time has been taken, or is known to be lost */
    double period; /* between readings that would lose nothing */
    struct pause_counts counts;

    enum record_kind kind; /* of the ring that is being read */
    size_t collections;    /* that have ended, of those in this reading */
    double read_at;
};

/* False when the JVM has no ring that tells of its stops. */
bool record_queue_open(struct record_queue *queue, const struct vm *vm, enum decoder_style style);
void record_queue_close(struct record_queue *queue);
bool record_queue_has(const struct record_queue *queue, enum record_kind kind);

/* The newest record of a ring waits until it is older than `settled`. */
void record_queue_take(struct record_queue *queue, double settled);
/* Drops the oldest pending records. */
void record_queue_drop(struct record_queue *queue, size_t count);
