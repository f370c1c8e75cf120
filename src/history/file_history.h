/* A recording as a history. */
#pragma once

#include "history/history.h"
#include "recording/recording.h"

/* Takes the recording. Close it as a history. */
struct file_history *file_history_new(struct recording *recording, bool show_secrets);
struct history *file_history_base(struct file_history *recorded);

/* As their namesakes in recording.h, and safe while another thread reads a cursor. */
bool file_history_refresh(struct file_history *recorded, double timeout);
bool file_history_is_growing(struct file_history *recorded);
bool file_history_damage(struct file_history *recorded, struct error *warning);
void file_history_scan(struct file_history *recorded);
