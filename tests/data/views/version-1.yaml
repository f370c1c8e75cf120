# Every kind of key that the first release took. It must load in all later ones.
name: version-1
title: Everything
description: A little of each widget
order: 15
hidden: false
when: exists(heap.used)
x-limits: &limits
  - 80% * heap.max
  - {above: 95% * heap.max, color: critical, label: full}
rows:
  - height: 30%
    min_height: 5
    priority: 2
    panels:
      - type: chart
        title: Heap
        width: 2fr
        min_width: 20
        style: stacked
        scale: linear
        legend: true
        window: 5m
        min: 0
        max: heap.max
        thresholds: *limits
        series:
          - heap.live
          - {value: heap.used - heap.live, label: garbage, color: series2, when: heap.live > 0}
      - rows:
          - {type: gauge, value: heap.used, max: heap.max, thresholds: *limits, border: false}
          - {type: value, value: gc.phase, label: phase, detail: "cycle {gc.cycle}"}
          - {type: sparkline, value: "rate(sun.gc.collector.0.time, 10s)", unit: ratio}
          - {type: text, text: "{heap.used} of {heap.max}", color: muted, height: fit}
  - panels:
      - {type: histogram, kinds: pause, scale: log, buckets: 8}
      - {type: heatmap, table: threads, value: cpu, row_label: name, filter: role == 'app'}
      - {type: regions, color_by: fill}
      - {type: region_totals}
  - height: 8
    panels:
      - type: table
        table: threads
        columns:
          - name
          - {value: alloc_rate, label: ALLOC, style: bar, aggregate: sum, width: 16, priority: 1}
          - {value: rate(paced_time), optional: true, max: 100%, thresholds: {below: 1%}}
        group: pool
        sort: ALLOC
        order: descending
        limit: 5
        total: true
        empty: No threads
      - {type: events, kinds: [pause, stall], min_duration: 1ms}
  - panels:
      - {type: timeline, lanes: [phases, pauses]}
      - {type: cycles}
      - {type: pauses}
