# heaptop's built-in configuration. To change a setting, put just that one in
# ~/.config/heaptop/config.yaml. `heaptop check` then tells you whether it loads.

interval: 100ms # between samples
history: 4MiB   # the most memory that past samples may take
window: 1m      # across a chart at the start
view: overview  # a name, or a file
theme: auto     # or dark, light, colorblind, monochrome, or a file
glyphs: auto    # or unicode, ascii
mouse: true

# keys:
#   quit: [q, F10]
#   pause: [Space, P]

# Yours are added to these. `- {name: gc-overhead, enabled: false}` turns one off.
alerts:
  - name: heap-full
    when: heap.live / heap.max > 90%
    for: 10s
    severity: critical
    message: "{heap.live} of {heap.max} is still in use after collection"

  - name: gc-overhead
    when: rate(gc.pause.time, 10s) > 25%
    for: 10s
    severity: warning
    message: "stopped for GC {rate(gc.pause.time, 10s)} of the time"

  - name: allocation-stall
    when: rate(stall.time, 5s) > 10%
    for: 2s
    severity: warning
    message: "threads waited {delta(stall.time, 5s)} for memory in the last 5 s"
