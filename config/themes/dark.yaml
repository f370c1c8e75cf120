# For a dark background. After a slash comes what a terminal of 8 colours shows instead.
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
  series3: 215/yellow
  series4: 176/magenta
  series5: 80/blue
  series6: 210/red
  series7: 186/default
  series8: 141/magenta
  heat1: 25/blue
  heat2: 37/cyan
  heat3: 71/green
  heat4: 185/yellow
  heat5: 208/magenta
  heat6: 196/red
  free: 242
  uncommitted: 238
  eden: 77/green
  survivor: 80/cyan
  old: 69/blue
  regular: 110/blue
  humongous: 208/red
  cset: 220/yellow
  pinned: 217/magenta
  trash: 137/default
  tlab: 77/green
  gclab: 135/magenta
  shared: 39/cyan
  young: 77/green
  global: 174/red
  mark: 75/cyan
  evacuate: 114/green
  update-refs: 176/magenta
  phase: 109/blue
  degenerated: bold 208/yellow
  full: bold 196/red
  pause: 203/red
  safepoint: 180/yellow
  pacing: 214/yellow
  stall: 199/magenta
  lock: 75/cyan
  throttle: 141/blue
  bookmark: bold 87/cyan
