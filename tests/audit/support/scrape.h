/* A page of /metrics, read back into a frame. */
#pragma once

#include "frame/frame.h"

/* The series of one process. False when the page has none. */
bool scrape_to_frame(const char *page, int pid, struct frame *frame);
