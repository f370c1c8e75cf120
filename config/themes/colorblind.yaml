# The dark theme, with no meaning in the difference between red and green.
extends: dark
letters: true
roles:
  good: 74/cyan
  info: 153/blue
  warning: 220/yellow
  critical: bold 202/magenta
  banner_warning: 16/black on 220/yellow
  banner_critical: bold 16/white on 202/magenta
  series1: 74/cyan
  series2: 252/default
  series3: 36/green
  series4: 175/magenta
  series5: 153/cyan
  series6: 32/blue
  series7: 141/magenta
  series8: 61/blue
  heat1: 60/blue
  heat2: 67/blue
  heat3: 109/cyan
  heat4: 152/cyan
  heat5: 189/default
  heat6: 231/default
  eden: 74/cyan
  survivor: 36/green
  old: 32/blue
  humongous: 141/magenta
  cset: 255/default
  pinned: 175/magenta
  trash: 246/default
  tlab: 74/cyan
  gclab: 252/magenta
  shared: 36/green
  young: 74/cyan
  global: 175/magenta
  mark: 74/cyan
  evacuate: 252/default
  update-refs: 175/magenta
  phase: 109/blue
  degenerated: bold 141/magenta
  full: bold 207/magenta
  pause: 110/cyan
  safepoint: 250/default
  pacing: 141/magenta
  stall: 175/magenta
  lock: 117/cyan
  throttle: 32/blue
