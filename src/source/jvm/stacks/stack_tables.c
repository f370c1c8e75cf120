#include "source/jvm/stacks/stack_tables.h"

#include "base/memory.h"

#define STALE_AFTER 3.0
#define OWNER_STANDS_IN 1.0

static const char unread_note[] = "stacks are read while a thread waits or they are on screen; "
                                  "use 'heaptop stacks PID', or --stacks";

static const char *waits_for(const struct watched_thread *thread)
{
    if (thread->lock.lock == 0) {
        return wait_watch_word(thread->wait.reason);
    }
    return thread->lock.is_deadlocked ? "deadlock" : thread->lock.is_monitor ? "monitor" : "lock";
}

static void put_filled(struct table *table, struct column *column, size_t row, const char *text)
{
    if (text != NULL && text[0] != '\0') {
        table_set_text(table, column, row, text);
    }
}

static void write_stacks(struct stack_tables *tables, const struct roster *roster,
                         struct table *table)
{
    struct column *sites = table_column(table, "site");
    struct column *stacks = table_column(table, "stack");
    key_map_clear(&tables->rows);
    for (size_t row = 0; row < roster->count; row++) {
        const struct watched_thread *thread = &roster->items[row];
        const uint32_t stack = thread->wait.stack != NO_STACK ? thread->wait.stack : thread->stack;
        const size_t first = key_map_get(&tables->rows, stack);
        if (first != KEY_MISSING) {
            sites->cells[row] = sites->cells[first];
            stacks->cells[row] = stacks->cells[first];
            continue;
        }
        char room[TEXT_MAX_SIZE];
        key_map_set(&tables->rows, stack, row);
        put_filled(table, sites, row, stack_site(stack));
        put_filled(table, stacks, row, stack_text(stack, room));
    }
}

void stack_tables_write_threads(struct stack_tables *tables, const struct roster *roster,
                                bool is_whole, double now, struct frame *part)
{
    struct table *table = frame_begin_table(part, "threads");
    table_resize(table, roster->count);
    struct column *tids = table_column(table, "tid");
    struct column *reasons = table_column(table, "waits_for");
    struct column *locks = table_column(table, "lock");
    struct column *owners = table_column(table, "lock_owner");
    struct column *owner_tids = table_column(table, "lock_owner_tid");
    struct column *mounted = table_column(table, "virtual");
    bool is_stale = false;
    for (size_t row = 0; row < roster->count; row++) {
        const struct watched_thread *thread = &roster->items[row];
        tids->cells[row] = thread->tid;
        put_filled(table, reasons, row, waits_for(thread));
        put_filled(table, locks, row, thread->lock.class);
        put_filled(table, owners, row, thread->lock.owner_name);
        const struct watched_thread *owner = roster_find(roster, thread->lock.owner);
        owner_tids->cells[row] = owner != NULL ? owner->tid : (double)NAN;
        put_filled(table, mounted, row, thread->virtual_name);
        is_stale |= thread->stack != NO_STACK && now - thread->stack_read_at > STALE_AFTER;
    }
    write_stacks(tables, roster, table);
    if (is_stale || !is_whole) {
        const char *note =
            is_stale ? "so many stacks are read in turn, over some seconds" : unread_note;
        const enum quality quality = is_stale ? QUALITY_STALE : QUALITY_LOWER_BOUND;
        column_qualify(table_column(table, "site"), quality, note);
        column_qualify(table_column(table, "stack"), quality, note);
    }
}

static struct table *begin_locks(struct frame *part)
{
    struct table *table = frame_begin_table(part, "locks");
    table_column(table, "id");
    table_column(table, "lock");
    table_column(table, "owner");
    table_column(table, "owner_tid");
    table_column(table, "site");
    table_column(table, "waiters");
    table_column(table, "wait_site");
    table_column(table, "deadlocked");
    return table;
}

static struct known_owner *memory_of(struct stack_tables *tables, uint64_t lock)
{
    struct known_owner *oldest = tables->owners;
    for (struct known_owner *known = oldest; known < tables->owners + KNOWN_OWNERS; known++) {
        if (known->lock == lock) {
            return known;
        }
        oldest = known->seen_at < oldest->seen_at ? known : oldest;
    }
    *oldest = (struct known_owner){.lock = lock, .seen_at = -INFINITY};
    return oldest;
}

/* A busy lock is often seen between two owners, so the last one stands in for a moment. */
static void put_owner(struct stack_tables *tables, const struct roster *roster,
                      const struct lock_wait *lock, double now, struct table *table, size_t row)
{
    const struct watched_thread *owner = roster_find(roster, lock->owner);
    struct known_owner *known = memory_of(tables, lock->lock);
    const bool stands_in = lock->owner_name[0] == '\0' && now - known->seen_at < OWNER_STANDS_IN;
    if (!stands_in) {
        known->seen_at = owner != NULL ? now : -(double)INFINITY;
        known->tid = owner != NULL ? owner->tid : 0;
        known->stack = owner != NULL ? owner->stack : NO_STACK;
        text_copy(known->name, sizeof known->name, lock->owner_name);
    }
    put_filled(table, table_column(table, "owner"), row, known->name);
    put_filled(table, table_column(table, "site"), row, stack_site(known->stack));
    table_put(table, "owner_tid", row, known->tid != 0 ? known->tid : (double)NAN);
    static const char *const columns[] = {"owner", "owner_tid", "site"};
    for (size_t i = 0; stands_in && i < COUNT_OF(columns); i++) {
        column_qualify(table_column(table, columns[i]), QUALITY_STALE,
                       "a lock is changing hands, so its last owner is given");
    }
}

static size_t add_lock(struct table *table, const struct watched_thread *waiter)
{
    const size_t row = table_add_row(table);
    put_filled(table, table_column(table, "lock"), row, waiter->lock.class);
    table_put(table, "waiters", row, 0);
    table_put(table, "deadlocked", row, 0);
    return row;
}

/* Readers and writers want one lock at different sites. A running vote finds the majority's. */
static void vote_for_site(struct key_map *leads, struct table *table, size_t row, const char *site)
{
    const char *leader = table_text_at(table, "wait_site", row);
    const size_t known = key_map_get(leads, row);
    const size_t lead = known != KEY_MISSING ? known : 0;
    if (lead == 0) {
        put_filled(table, table_column(table, "wait_site"), row, site);
    }
    key_map_set(leads, row, lead == 0 || text_equals(leader, site) ? lead + 1 : lead - 1);
}

static void explain_if_empty(struct table *table, const char *name, const char *why)
{
    struct column *column = table_column(table, name);
    size_t row = 0;
    while (row < table->row_count && isnan(column->cells[row])) {
        row++;
    }
    if (row > 0 && row == table->row_count) {
        column_qualify(column, QUALITY_ABSENT, why);
    }
}

void stack_tables_write_locks(struct stack_tables *tables, const struct roster *roster, double now,
                              struct frame *part)
{
    struct table *table = begin_locks(part);
    double blocked = 0;
    double deadlocked = 0;
    struct key_map leads = {0};
    key_map_clear(&tables->rows);
    for (const struct watched_thread *thread = roster->items;
         thread < roster->items + roster->count; thread++) {
        if (thread->lock.lock == 0) {
            continue;
        }
        size_t row = key_map_get(&tables->rows, thread->lock.lock);
        if (row == KEY_MISSING) {
            row = add_lock(table, thread);
            put_owner(tables, roster, &thread->lock, now, table, row);
            key_map_set(&tables->rows, thread->lock.lock, row);
        }
        const char *site = stack_site(thread->stack);
        if (site[0] != '\0') {
            vote_for_site(&leads, table, row, site);
        }
        double *id = &table_column(table, "id")->cells[row];
        *id = fmin(*id, thread->tid);
        table_column(table, "waiters")->cells[row]++;
        table_column(table, "deadlocked")->cells[row] += thread->lock.is_deadlocked;
        blocked++;
        deadlocked += thread->lock.is_deadlocked;
    }
    key_map_free(&leads);
    static const char no_owner[] =
        "no owner was seen: a lock has none between two owners, or while readers hold it";
    explain_if_empty(table, "owner", no_owner);
    explain_if_empty(table, "site",
                     table_cells(table, "owner") == NULL
                         ? no_owner
                         : "the owner's stack was not read at this moment");
    frame_set(part, "threads.blocked", blocked);
    frame_set(part, "threads.deadlocked", deadlocked);
}

void stack_tables_write_calm(struct frame *part)
{
    struct table *threads = frame_begin_table(part, "threads");
    column_qualify(table_column(threads, "site"), QUALITY_ABSENT, unread_note);
    column_qualify(table_column(threads, "stack"), QUALITY_ABSENT, unread_note);
    begin_locks(part);
    frame_set(part, "threads.blocked", 0);
    frame_set(part, "threads.deadlocked", 0);
}

void stack_tables_add_frames(const struct stack_walker *walker, pid_t tid, enum walk_result result,
                             struct table *frames)
{
    const struct methods *methods = &walker->methods;
    const size_t first = frames->row_count;
    const size_t count = walker->count + (result != WALK_WHOLE);
    if (first + count > TABLE_MAX_ROWS) {
        table_qualify(frames, QUALITY_LOWER_BOUND, "the table has no room for more frames");
        return;
    }
    table_resize(frames, first + count);
    struct column *ids = table_column(frames, "id");
    struct column *tids = table_column(frames, "tid");
    struct column *classes = table_column(frames, "class");
    struct column *names = table_column(frames, "method");
    struct column *files = table_column(frames, "file");
    struct column *lines = table_column(frames, "line");
    for (size_t row = first; row < first + count; row++) {
        ids->cells[row] = (double)row;
        tids->cells[row] = tid;
        if (row - first == walker->count) {
            table_set_text(frames, names, row, result == WALK_CUT ? FRAME_CUT : FRAME_RUNNING);
            break;
        }
        const struct java_place *place = &methods->places[walker->places[row - first]];
        const struct java_method *method = &methods->items[place->method];
        table_set_text(frames, classes, row, string_pool_get(&methods->texts, method->class));
        table_set_text(frames, names, row, string_pool_get(&methods->texts, method->name));
        put_filled(frames, files, row,
                   method->kind != METHOD_JAVA ? FILE_OF_NATIVE
                                               : string_pool_get(&methods->texts, method->file));
        lines->cells[row] = place->line != NO_LINE ? place->line : (double)NAN;
    }
}

void stack_tables_free(struct stack_tables *tables)
{
    key_map_free(&tables->rows);
}
