#include "recording/losses.h"

#include "base/buffer.h"

#include <math.h>
#include <string.h>

enum { MAX_NAMED = 4 };

static double lower(struct loss loss)
{
    return isnan(loss.after) ? -(double)INFINITY : loss.after;
}

static double upper(struct loss loss)
{
    return isnan(loss.before) ? (double)INFINITY : loss.before;
}

static struct loss join(struct loss a, struct loss b)
{
    return (struct loss){.after = lower(a) < lower(b) ? a.after : b.after,
                         .before = upper(a) > upper(b) ? a.before : b.before};
}

void losses_add(struct losses *losses, struct loss loss)
{
    losses->any_damage = true;
    size_t first = 0;
    while (first < losses->count && upper(losses->items[first]) <= lower(loss) &&
           lower(losses->items[first]) < lower(loss)) {
        first++;
    }
    size_t next = first;
    while (next < losses->count && (lower(losses->items[next]) < upper(loss) ||
                                    lower(losses->items[next]) == lower(loss))) {
        loss = join(loss, losses->items[next++]);
    }
    if (next == first && losses->count == MAX_LOSSES) {
        first -= first == MAX_LOSSES;
        loss = join(loss, losses->items[first]);
        next = first + 1;
    }
    memmove(&losses->items[first + 1], &losses->items[next], (losses->count - next) * sizeof loss);
    losses->items[first] = loss;
    losses->count = losses->count + 1 - (next - first);
}

/* As --at takes it. */
static void add_time(struct buffer *text, double seconds)
{
    const double tenths = round(fmax(seconds, 0) * 10);
    const double minutes = floor(tenths / 600);
    if (minutes >= 60) {
        buffer_printf(text, "%.0fh", floor(minutes / 60));
    }
    if (minutes > 0) {
        buffer_printf(text, "%.0fm", fmod(minutes, 60));
    }
    buffer_printf(text, "%.1fs", fmod(tenths, 600) / 10);
}

static void add_span(struct buffer *text, struct loss loss, double start)
{
    if (isnan(loss.after)) {
        buffer_add_text(text, "before the first intact one");
        return;
    }
    buffer_add_text(text, "from ");
    add_time(text, loss.after - start);
    buffer_add_text(text, " to ");
    if (isnan(loss.before)) {
        buffer_add_text(text, "the end");
    } else {
        add_time(text, loss.before - start);
    }
}

bool losses_describe(const struct losses *losses, const char *name, double start, bool cut_off,
                     struct error *warning)
{
    if (losses->count == 0) {
        if (losses->any_damage) {
            error_set(warning, "%s is damaged, but no frame is lost", name);
        }
        return losses->any_damage;
    }
    if (isnan(losses->items[0].after) && isnan(losses->items[0].before)) {
        error_set(warning, "%s is cut off or damaged, and has no intact frame", name);
        return true;
    }
    struct buffer spans = {0};
    for (size_t i = 0; i < losses->count && i < MAX_NAMED; i++) {
        buffer_add_text(&spans, i > 0 ? ", and " : "");
        add_span(&spans, losses->items[i], start);
    }
    if (losses->count > MAX_NAMED) {
        buffer_printf(&spans, ", and in %zu more spans", losses->count - MAX_NAMED);
    }
    const bool only_cut = cut_off && losses->count == 1;
    error_set(warning, "%s is %s: frames are lost %s", name,
              only_cut ? "cut off, or its recorder was killed" : "damaged", buffer_text(&spans));
    error_advise(warning, "the rest is intact");
    buffer_free(&spans);
    return true;
}
