#include "support/capabilities.h"
#include "support/jvm.h"

int main(void)
{
    return run_test_on_setups("capabilities", test_the_readme_tells_the_truth, NULL);
}
