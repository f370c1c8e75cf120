/* The parts of a report's page that show what a finding rests on. */
#pragma once

#include "report/page.h"

void evidence_put_stack(const struct page *page, uint32_t stack);
void evidence_put_holders(const struct page *page, const struct analysis *analysis);
void evidence_put_sizing(const struct page *page, const struct run *run);
