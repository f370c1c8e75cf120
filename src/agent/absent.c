/* Stands in for the agent where the build found no JDK. */
#include "base/embedded.h"

const struct embedded_file agent_files[] = {{0}};
