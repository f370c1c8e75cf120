name: overview
title: Overview
description: Whether all is well, where the heap is heading, who allocates, and when threads waited
rows:
  - type: findings
    height: fit
    border: false
    priority: 5
  - height: fit
    min_height: 5
    priority: 1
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
          - {label: RSS, value: process.rss}
          - {label: CPU, value: "process.cpu.with_threads ?? process.cpu"}
          - label: In GC pauses
            value: rate(gc.pause.time, 10s)
            thresholds:
              - above: 15%
              - {above: 30%, color: critical}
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
            when: gc.full.count > 0 or (exists(gc.full.count) and not exists(pacing.time))
          - label: Stalls
            value: stall.count
            detail: "for {stall.time}"
            when: exists(stall.count) and not exists(gc.full.count ?? pacing.time)
          - label: Paced
            value: pacing.time
            when: exists(pacing.time) and (gc.full.count ?? 0) == 0
          - label: Safepoints
            value: safepoint.count
            detail: "for {safepoint.time}"
      - type: value
        title: Runtime
        width: 28
        priority: -1
        series:
          - {label: Threads, value: threads.live ?? process.threads, when: not exists(threads.mounted)}
          - {label: Threads, value: threads.live, detail: + virtual, when: exists(threads.mounted)}
          - {label: Classes, value: class.loaded - class.unloaded}
          - {label: Metaspace, value: metaspace.used}
  - height: 4fr
    min_height: 6
    priority: 6
    panels:
      - type: chart
        title: Heap
        width: 3fr
        min_width: 70
        priority: 2
        style: area
        series:
          - {label: used, value: heap.used, detail: "{heap.used / heap.max} of {heap.max}"}
          - label: after GC
            value: heap.live
            detail: "trend {slope(heap.live, 30s)}"
            color: series2
            when: exists(heap.live)
      - type: regions
        title: Regions
        width: 2fr
        min_width: 38
        priority: 1
        when: exists(regions.count)
      - type: chart
        title: CPU
        width: 2fr
        min_width: 56
        style: area
        series:
          - {label: process, value: "process.cpu.with_threads ?? process.cpu", color: series5}
          - label: GC threads
            value: sum(threads.cpu where role == 'gc')
            color: series3
            when: exists(gc.cpu.time)
  - height: 3fr
    min_height: 4
    priority: 3
    panels:
      - type: table
        title: Who allocates
        when: exists(max(threads.alloc_rate))
        table: threads
        filter: alloc_rate > 0
        empty: No thread at present
        group: pool
        width: 4fr
        min_width: 44
        priority: 3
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
        group: pool
        width: 4fr
        min_width: 44
        priority: 3
        columns: [name, {value: cpu, style: bar}]
        sort: cpu
      - type: table
        title: What is allocated
        when: exists(max(classes.alloc_rate))
        table: classes
        filter: alloc_rate > 0
        empty: Nothing at present
        limit: 20
        width: 3fr
        min_width: 32
        priority: 2
        columns:
          - class
          - {value: alloc_rate, label: ALLOC/S, style: bar}
          - {value: bytes, label: IN HEAP, priority: -1}
        sort: alloc_rate
      - type: chart
        title: Allocation
        width: 3fr
        min_width: 32
        priority: 1
        style: area
        series:
          - {label: rate, value: alloc.rate, color: series4}
  - height: 3fr
    min_height: 6
    priority: 4
    panels:
      - type: timeline
        title: Collections and waits
        width: 2fr
        min_width: 76
        priority: 1
      - type: events
        title: Events
        width: 1fr
        min_width: 84
