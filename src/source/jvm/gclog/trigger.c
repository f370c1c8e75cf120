#include "source/jvm/gclog/trigger.h"

#include "base/text.h"

void trigger_parse(struct string_view reason, struct cycles *cycles)
{
    /* Without its figures, the reason is the same from cycle to cycle. */
    char plain[sizeof cycles->trigger];
    size_t length = 0;
    string_view_take(&reason, "Handle ");
    while (reason.length > 0 && length < sizeof plain) {
        if (reason.length > 2 && string_view_starts_with(reason, " (") &&
            ascii_is_digit(reason.at[2]) && string_view_take_through(&reason, ")")) {
            continue;
        }
        plain[length++] = reason.at[0];
        string_view_skip(&reason, 1);
    }
    text_copy_bytes(cycles->trigger, sizeof cycles->trigger, plain, length);
}
