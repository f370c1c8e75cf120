/* Red and amber are for trouble. */
#pragma once

/* Fails if any view of the recording's last frame has them, in any size or coloured theme. */
void assert_calm(const char *recording);
