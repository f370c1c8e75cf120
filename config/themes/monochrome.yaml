# No colours at all. NO_COLOR chooses it.
extends: monochrome
roles:
  muted: dim
  strong: bold
  absent: dim
  accent: bold
  border: dim
  focus: bold
  title: bold
  header: bold underline
  selected: reverse
  match: bold underline
  cursor: reverse
  track: dim
  tab_active: bold reverse
  key: bold
  warning: bold
  critical: bold underline
  banner_info: reverse
  banner_warning: reverse
  banner_critical: bold reverse
  series2: dim
  series3: bold
  series5: dim
  series6: bold
  series8: dim
  heat1: dim
  heat2: dim
  heat5: bold
  heat6: bold
  free: dim
  uncommitted: dim
  humongous: bold
  cset: bold
  pinned: bold
  trash: dim
  evacuate: bold
  phase: dim
  degenerated: bold
  full: bold
  pause: bold
  stall: bold
  bookmark: bold
