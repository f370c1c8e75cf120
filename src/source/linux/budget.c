#include "source/linux/budget.h"

#include "base/units.h"

#include <math.h>

#define SHORTEST_QUIET_PERIOD 5.0
#define LONGEST_QUIET_PERIOD 30.0
#define FRESH_TIME 0.5
#define NOTABLE_SHARE 0.01

static double notable_change(const struct budget *budget)
{
    return fmax(NOTABLE_SHARE * budget->then.resident, 16 * KIB);
}

bool budget_allows(const struct budget *budget, double now, const struct footprint *footprint)
{
    const struct footprint *then = &budget->then;
    const double age = now - budget->read_at;
    const double change =
        fmax(fabs(footprint->resident - then->resident),
             fmax(fabs(footprint->size - then->size), fabs(footprint->data - then->data)));
    const double quiet_period =
        budget->is_unseen ? LONGEST_QUIET_PERIOD
                          : fmin(fmax(budget->cost / SCAN_QUIET_BUDGET, SHORTEST_QUIET_PERIOD),
                                 LONGEST_QUIET_PERIOD);
    const double share = budget->is_unseen ? SCAN_UNSEEN_BUDGET : SCAN_BUDGET;
    return budget->cost == 0 || (age >= budget->cost / share &&
                                 (age >= quiet_period || change > notable_change(budget)));
}

bool budget_is_outdated(const struct budget *budget, double now, const struct footprint *footprint)
{
    return now - budget->read_at > FRESH_TIME &&
           fabs(footprint->resident - budget->then.resident) > 2 * notable_change(budget);
}
