/* The README's table of what each collector gives at each level of access, held against a JVM. */
#pragma once

/* For run_test_on_setups. */
void test_the_readme_tells_the_truth(void **state);
