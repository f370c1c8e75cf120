name: gc
title: GC
description: Collections, pauses and every other wait, on one time axis
rows:
  - type: text
    when: gclog.clock == 'none'
    height: fit
    border: false
    color: warning
    priority: 4
    text: This log has no clock, so its events have no place in time. Write it with the uptime decorator.
  - type: text
    when: gc.collector == 'Epsilon'
    height: fit
    border: false
    color: muted
    text: " Epsilon never collects: the JVM ends when its heap is full."
  - type: timeline
    title: Timeline
    height: 4fr
    min_height: 9
    priority: 3
    series:
      - {value: heap.used, label: heap}
      - {value: alloc.rate, label: alloc, color: series8, when: exists(alloc.rate)}
  - type: cycles
    title: Collections
    height: 3fr
    min_height: 6
    priority: 2
  - height: 2fr
    min_height: 5
    panels:
      - type: pauses
        title: Pauses
        min_width: 60
        priority: 1
      - type: events
        title: Waits of 1 ms or more
        min_width: 44
        kinds: [pause, safepoint, pacing, stall, throttle, gap, alert, mark, exit]
        min_duration: 1ms
        empty: None seen so far
