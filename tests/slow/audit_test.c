#include "audit/support/audit.h"

#include <stddef.h>

int main(void)
{
    return audit_run(NULL);
}
