/* A made-up recording, and views that spell out which of its frames is on screen. */
#pragma once

#include "screen/support/pty.h"

/*
 * Frame N, from 0 to 600, is at N seconds. Frame 100 has a pause of 5 ms, frame 300 one of 250 ms,
 * frame 400 the mark "deploy", and the last an exit. Its threads are alpha, beta and gamma.
 */
const char *story_recording(void);
/* A view with the text "<frame N>" and, titled Workers, a table of the threads. */
const char *story_view(void);

/* Replays it in that view, paused at frame 0. `before` goes in front of the command. */
struct pty *story_start(int width, int height, const char *before, const char *options);
/* Sends keys, and waits for that frame. */
void story_press(struct pty *pty, const char *keys, int frame);
