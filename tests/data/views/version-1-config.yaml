# Every key that the first release took. It must load in all later ones.
interval: 250ms
history: 32MiB
window: 5m
view: gc
theme: light
glyphs: ascii
mouse: false
keys:
  quit: [x, F10]
  pause: p
  attach: []
alerts:
  - name: heap-high
    when: heap.used / heap.max > 90%
    for: 10s
    severity: critical
    message: "{heap.used} of {heap.max}"
  - {name: gc-overhead, enabled: false}
