#include "audit/support/audit.h"

int main(void)
{
    return audit_run("jdk17-serial jdk21-shenandoah jdk25-zgc");
}
