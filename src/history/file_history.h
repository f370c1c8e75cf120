/* A recording as a history. */
#pragma once

#include "history/history.h"
#include "recording/recording.h"

/* Takes the recording. Close it as a history. */
struct recorded *recorded_new(struct recording *recording, bool show_secrets);
struct history *recorded_history(struct recorded *recorded);

/* As their namesakes in recording.h, and safe while another thread reads a tape. */
bool recorded_refresh(struct recorded *recorded, double timeout);
bool recorded_is_growing(struct recorded *recorded);
bool recorded_damage(struct recorded *recorded, struct error *warning);
void recorded_scan(struct recorded *recorded);
