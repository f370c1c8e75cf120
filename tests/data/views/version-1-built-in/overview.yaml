name: overview
title: Overview
description: The heap, allocation, collections and the busiest threads at a glance
rows:
  - type: findings
    height: 1
    border: false
    priority: 4
  - height: fit
    min_height: 4
    priority: 2
    panels:
      - type: gauge
        title: Memory
        width: 3fr
        min_width: 46
        priority: 2
        series:
          - label: Heap
            value: heap.used
            max: heap.max
          - label: After GC
            value: heap.live
            max: heap.max
            color: series2
            when: exists(heap.live)
            thresholds:
              - above: heap.max * 75%
              - {above: heap.max * 90%, color: critical}
          - label: Old
            value: max(spaces.used where name == 'old')
            max: max(spaces.max where name == 'old')
            color: old
            when: exists(max(spaces.used where name == 'old'))
          - label: Committed
            value: heap.committed
            max: greatest(heap.max, heap.committed) # heap.max leaves out an empty survivor space
            color: series8
            when: not exists(heap.live) or not exists(max(spaces.used where name == 'old'))
      - type: value
        title: Process
        width: 27
        priority: 1
        series:
          - label: RSS
            value: process.rss
            when: (gc.collector ?? '') != 'ZGC' or (gc.mode ?? '') != 'single' or not exists(process.rss)
          - label: RSS, heap x3
            value: process.rss
            when: gc.collector == 'ZGC' and gc.mode == 'single' and exists(process.rss)
          - {label: CPU, value: "process.cpu.with_threads ?? process.cpu"}
          - label: In GC pauses
            value: rate(gc.pause.time, 10s)
            thresholds:
              - above: 5%
              - {above: 20%, color: critical}
      - type: value
        title: Collector
        width: 2fr
        min_width: 38
        series:
          - label: Pauses
            value: gc.pause.count
            detail: "for {gc.pause.time}"
          - label: Full GCs
            value: gc.full.count
            detail: "for {gc.full.time}"
            when: exists(gc.full.count)
          - label: Stalls
            value: stall.count
            detail: "for {stall.time}"
            when: exists(stall.count) and not exists(gc.full.count)
          - label: Paced
            value: pacing.time
            when: exists(pacing.time) and not exists(stall.count ?? gc.full.count)
          - label: Safepoints
            value: safepoint.count
            detail: "for {safepoint.time}"
      - type: value
        title: Runtime
        width: 28
        priority: -1
        series:
          - {label: Threads, value: threads.live ?? process.threads}
          - {label: Classes, value: class.loaded - class.unloaded}
          - {label: Metaspace, value: metaspace.used}
  - height: 4fr
    min_height: 6
    priority: 5
    panels:
      - type: chart
        title: Heap
        width: 3fr
        min_width: 36
        priority: 2
        style: area
        max: heap.max
        series:
          - {label: used, value: heap.used}
          - {label: after GC, value: heap.live, color: series2, when: exists(heap.live)}
      - type: chart
        title: Allocation
        width: 2fr
        min_width: 30
        priority: 1
        style: area
        series:
          - {label: rate, value: alloc.rate, color: series4}
      - type: chart
        title: CPU
        width: 2fr
        min_width: 60
        style: area
        series:
          - {label: process, value: "process.cpu.with_threads ?? process.cpu", color: series5}
          - label: GC threads
            value: sum(threads.cpu where role == 'gc')
            color: series3
            when: exists(gc.cpu.time)
  - type: timeline
    title: Collections and waits
    height: fit
    min_height: 5
    legend: false
    priority: 4
  - height: 5fr
    min_height: 5
    priority: 3
    panels:
      - type: regions
        title: Regions
        width: 3fr
        min_width: 38
        priority: 2
        when: exists(regions.count)
      - type: table
        title: Top allocators
        when: exists(max(threads.alloc_rate))
        table: threads
        width: 2fr
        min_width: 36
        priority: 1
        columns:
          - name
          - {value: alloc_rate, label: ALLOC/S, style: bar}
          - {value: cpu, priority: -1}
          - {value: paced_time, label: PACED, optional: true, priority: -2}
        sort: alloc_rate
      - type: table
        title: Busiest threads
        when: exists(max(threads.cpu)) and not exists(max(threads.alloc_rate))
        table: threads
        width: 2fr
        min_width: 36
        priority: 1
        columns: [name, {value: cpu, style: bar}]
        sort: cpu
      - type: events
        title: Events
        width: 2fr
        min_width: 42
