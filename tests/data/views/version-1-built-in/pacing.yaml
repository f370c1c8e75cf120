name: pacing
title: Pacing
description: Which threads the collector holds back, and for how long
rows:
  - type: text
    when: gc.collector != 'Shenandoah' and gc.collector != 'ZGC' and gc.collector != 'Epsilon'
    height: fit
    border: false
    color: muted
    text: " {gc.collector} does not pace or stall single threads: they all wait in its pauses."
  - type: text
    when: gc.collector == 'Epsilon'
    height: fit
    border: false
    color: muted
    text: " Epsilon never collects, so no thread waits for it."
  - type: text
    when: >-
      exists(gc.collector)
      and count(sources where name == 'memory' and state != 'ok' and state != 'starting') > 0
    height: fit
    border: false
    color: muted
    priority: 2
    text: " Allocation by thread needs the JVM's memory: see Sources, under Runtime."
  - type: text
    when: gc.collector == 'ZGC' and not exists(stall.time)
    height: fit
    border: false
    color: muted
    text: " ZGC tells of stalls only in its log: use --attach, or -Xlog:gc:file=FILE."
  - type: text
    when: gc.collector == 'ZGC' and exists(stall.time) and not exists(max(threads.stall_time))
    height: fit
    border: false
    color: muted
    text: " No thread has stalled since the GC log began."
  - height: 32%
    min_height: 8
    panels:
      - type: timeline
        title: Waits
        min_width: 46
        priority: 1
        lanes: [phases, pauses, pacing, stalls, throttling, marks]
        series:
          - {value: alloc.rate, label: alloc, color: series8, when: exists(alloc.rate)}
      - type: value
        title: Since the start
        width: 30
        series:
          - {value: pacing.time, label: paced, when: gc.collector == 'Shenandoah'}
          - {value: pacing.count, label: pacing waits, when: gc.collector == 'Shenandoah'}
          - {value: stall.time, label: stalled, when: gc.collector == 'ZGC' or exists(stall.time)}
          - {value: stall.count, label: stalls, when: gc.collector == 'ZGC' or exists(stall.count)}
          - {value: evacuation.bytes, label: evacuated, when: exists(evacuation.bytes)}
          - {value: barrier.slow, label: slow paths, when: exists(barrier.slow)}
          - {value: barrier.copied_bytes, label: copied in them, when: exists(barrier.slow)}
          - {value: gc.pause.time, label: in GC pauses}
          - {value: gc.pause.count, label: GC pauses}
          - {value: alloc.total, label: allocated}
  - type: table
    title: Threads, by time paced
    when: gc.collector == 'Shenandoah' or exists(pacing.time)
    height: 3fr
    min_height: 9
    priority: 1
    table: threads
    filter: (role ?? 'app') == 'app'
    sort: paced_time
    total: true
    columns:
      - name
      - {value: paced_count, label: WAITS, priority: 2}
      - {value: paced_time, label: PACED, style: bar}
      - value: rate(paced_time, 5s)
        label: SHARE
        style: bar
        max: 100%
        aggregate: none
        priority: 3
      - {value: rate(paced_time), label: TREND, style: sparkline, priority: -2, optional: true}
      - {value: stall_time, label: STALLED, optional: true, priority: 1}
      - {value: evacuated_bytes, label: EVACUATED}
      - {value: alloc_rate, label: ALLOC/S, style: bar, priority: 1}
      - {value: cpu, priority: -1, optional: true}
  - type: table
    title: Load-reference barrier, by thread
    when: exists(barrier.slow)
    height: 2fr
    min_height: 7
    priority: 2
    table: threads
    filter: (barrier_slow ?? 0) > 0
    sort: barrier_slow
    total: true
    empty: No living thread has taken the slow path
    columns:
      - name
      - {value: barrier_slow, label: SLOW PATHS, style: bar, priority: 3}
      - {value: rate(barrier_slow), label: TREND, style: sparkline, priority: -2}
      - {value: copies, label: COPIES, priority: 2}
      - {value: copied_bytes, label: COPIED, priority: 2}
      - {value: abandoned_copies, label: ABANDONED, priority: 1}
      - {value: abandoned_bytes, label: THEIR SIZE}
  - type: table
    title: Threads, by time stalled
    when: gc.collector == 'ZGC' and exists(max(threads.stall_time))
    height: 3fr
    min_height: 9
    priority: 1
    table: threads
    filter: (role ?? 'app') == 'app'
    sort: stall_time
    total: true
    columns:
      - name
      - {value: stall_count, label: STALLS, priority: 2}
      - {value: stall_time, label: STALLED, style: bar, priority: 3}
      - {value: "rate(stall_time, 5s)", label: SHARE, style: bar, max: 100%, aggregate: none}
      - {value: rate(stall_time), label: TREND, style: sparkline, priority: -2, optional: true}
      - {value: alloc_rate, label: ALLOC/S, style: bar, priority: 1}
      - {value: cpu, priority: -1, optional: true}
  - type: table
    title: Threads, by allocation
    when: >-
      not exists(pacing.time) and (gc.collector ?? '') != 'Shenandoah'
      and not exists(max(threads.stall_time))
    height: 3fr
    min_height: 9
    priority: 1
    table: threads
    filter: (role ?? 'app') == 'app'
    sort: alloc_rate
    total: true
    columns:
      - name
      - {value: alloc_rate, label: ALLOC/S, style: bar}
      - {value: alloc_rate, label: TREND, style: sparkline, priority: -2, optional: true}
      - {value: alloc_total, label: ALLOCATED}
      - {value: cpu, priority: -1, optional: true}
  - type: events
    title: Who waited, and when
    height: 2fr
    min_height: 7
    priority: -1
    kinds: [pacing, stall, throttle, pause]
    min_duration: 1ms
    empty: No wait of 1 ms or more seen so far
