# For a light background.
extends: light
light: true
roles:
  text: default
  muted: 242
  strong: bold
  absent: 244
  accent: 25/blue
  border: 249
  focus: 25/blue
  title: bold
  header: bold 24/blue
  selected: 16/black on 153/cyan
  match: bold underline 130/magenta
  cursor: reverse
  track: 252
  bar: default
  tab: 240
  tab_active: bold 231/white on 25/blue
  key: bold 25/blue
  good: 28/green
  info: 25/blue
  warning: 166/yellow
  critical: bold 160/red
  banner_info: 231/white on 25/blue
  banner_warning: 16/black on 220/yellow
  banner_critical: bold 231/white on 160/red
  series1: 26/blue
  series2: 28/green
  series3: 239/default
  series4: 127/magenta
  series5: 30/cyan
  series6: 63/blue
  series7: 64/green
  series8: 55/magenta
  heat1: 110/cyan
  heat2: 37/cyan
  heat3: 28/green
  heat4: 26/blue
  heat5: 55/magenta
  heat6: 234/default
  free: 248
  uncommitted: 252
  eden: 34/green
  survivor: 30/cyan
  old: 26/blue
  regular: 67/blue
  humongous: 127/magenta
  cset: 236/default
  pinned: 55/magenta
  trash: 102/default
  tlab: 34/green
  gclab: 91/magenta
  shared: 31/cyan
  young: 34/green
  global: 97/magenta
  mark: 26/blue
  evacuate: 28/green
  update-refs: 127/magenta
  phase: 66/cyan
  degenerated: bold 55/magenta
  full: bold 164/magenta
  pause: 67/cyan
  safepoint: 60/blue
  pacing: 91/magenta
  stall: 127/magenta
  lock: 30/cyan
  throttle: 61/blue
  bookmark: bold 30/cyan
