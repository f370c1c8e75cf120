# For a dark background. After a slash comes what a terminal of 8 colours shows instead.
# Red and amber are kept for trouble.
extends: dark
light: false
roles:
  text: default
  muted: 245
  strong: bold
  absent: 243
  accent: 75/cyan
  border: 240
  focus: 75/cyan
  title: bold
  header: bold 110/cyan
  selected: 231/black on 24/cyan
  match: bold underline 220/yellow
  cursor: reverse
  track: 238
  bar: default
  tab: 247
  tab_active: bold 16/black on 75/cyan
  key: bold 75/cyan
  good: 114/green
  info: 75/cyan
  warning: 214/yellow
  critical: bold 203/red
  banner_info: 231/white on 25/blue
  banner_warning: 16/black on 214/yellow
  banner_critical: bold 231/white on 160/red
  series1: 75/cyan
  series2: 114/green
  series3: 252/default
  series4: 176/magenta
  series5: 80/blue
  series6: 63/blue
  series7: 157/green
  series8: 141/magenta
  heat1: 25/blue
  heat2: 32/blue
  heat3: 37/cyan
  heat4: 78/green
  heat5: 156/green
  heat6: 231/default
  free: 242
  uncommitted: 238
  eden: 77/green
  survivor: 80/cyan
  old: 69/blue
  regular: 110/blue
  humongous: 176/magenta
  cset: 255/default
  pinned: 141/magenta
  trash: 102/default
  tlab: 77/green
  gclab: 135/magenta
  shared: 39/cyan
  young: 77/green
  global: 140/magenta
  mark: 75/cyan
  evacuate: 114/green
  update-refs: 176/magenta
  phase: 109/blue
  degenerated: bold 141/magenta
  full: bold 207/magenta
  pause: 110/cyan
  safepoint: 103/blue
  pacing: 141/magenta
  stall: 176/magenta
  lock: 73/cyan
  throttle: 105/blue
  bookmark: bold 87/cyan
