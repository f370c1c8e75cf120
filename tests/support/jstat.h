/* Holds `heaptop stat` against jstat. */
#pragma once

/* The same fields on the same lines, whatever the blanks between them. */
void assert_same_fields(const char *actual, const char *expected);
/* Runs both with these arguments, for every output option. */
void assert_stat_equals_jstat(int jdk, const char *arguments);
