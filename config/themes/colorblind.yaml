# The dark theme, with no meaning in the difference between red and green.
extends: dark
roles:
  good: 74/cyan
  info: 153/blue
  warning: 220/yellow
  critical: bold 202/magenta
  banner_warning: 16/black on 220/yellow
  banner_critical: bold 16/white on 202/magenta
  series1: 74/cyan
  series2: 214/yellow
  series3: 36/green
  series4: 175/magenta
  series5: 227/default
  series6: 32/blue
  series7: 166/red
  series8: 250/default
  heat1: 60/blue
  heat2: 67/blue
  heat3: 109/cyan
  heat4: 144/cyan
  heat5: 185/yellow
  heat6: 226/yellow
  eden: 74/cyan
  survivor: 36/green
  old: 32/blue
  humongous: 166/red
  cset: 227/yellow
  pinned: 175/magenta
  trash: 246/default
  tlab: 74/cyan
  gclab: 214/magenta
  shared: 36/green
  young: 74/cyan
  global: 175/magenta
  mark: 74/cyan
  evacuate: 227/yellow
  update-refs: 175/magenta
  phase: 109/blue
  degenerated: bold 214/yellow
  full: bold 202/red
  pause: 202/red
  safepoint: 250/default
  pacing: 220/yellow
  stall: 175/magenta
  lock: 117/cyan
  throttle: 32/blue
