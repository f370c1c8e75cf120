name: pacing
title: Waits
description: Which threads wait, for the collector or for a lock, and where
rows:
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
    text: " ZGC's stalls are not known: see Sources, under Runtime, or use --attach."
  - type: text
    when: exists(threads.mounted)
    height: fit
    border: false
    color: muted
    priority: -1
    text: " Virtual threads are in use: one that waits off its carrier cannot be seen."
  - type: text
    when: threads.deadlocked > 0
    height: fit
    border: false
    color: critical
    priority: 2
    text: " Deadlock: {threads.deadlocked} threads wait for each other's locks."
  - height: 2fr
    min_height: 8
    priority: 1
    panels:
      - type: timeline
        title: Waits
        min_width: 46
        priority: 1
        lanes: [phases, pauses, pacing, stalls, locks, throttling, marks]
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
          - {value: lock.time, label: at locks, when: exists(lock.time)}
          - {value: evacuation.bytes, label: evacuated, when: exists(evacuation.bytes)}
          - {value: barrier.slow, label: slow paths, when: exists(barrier.slow)}
          - {value: barrier.copied_bytes, label: copied in them, when: exists(barrier.slow)}
          - {value: gc.pause.time, label: in GC pauses}
          - {value: gc.pause.count, label: GC pauses}
          - {value: alloc.total, label: allocated}
  - type: table
    title: Locks that are waited for
    when: threads.blocked > 0
    height: fit
    priority: 3
    table: locks
    limit: 6
    sort: waiters
    columns:
      - {value: waiters, priority: 3}
      - {value: site, label: HELD AT, priority: 3}
      - {value: owner, priority: 2}
      - {value: lock, priority: 1}
      - {value: wait_site, label: WANTED AT}
      - {value: deadlocked, priority: -1}
  - when: exists(waits)
    height: 3fr
    min_height: 7
    priority: 2
    panels:
      - type: table
        title: Time waited, by site
        min_width: 56
        priority: 1
        table: waits
        group: site
        sort: time
        columns:
          - site
          - {value: kind, priority: 2}
          - {value: thread, label: POOL, priority: 1}
          - {value: time, label: WAITED, style: bar, priority: 3}
      - type: flame
        title: Where they waited
        min_width: 50
        table: waits
        stack: stack
        leaf: kind
        series:
          - {value: time, label: waited}
  - type: table
    title: Threads, by time paced
    when: gc.collector == 'Shenandoah' or exists(pacing.time)
    height: 3fr
    min_height: 7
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
    when: not exists(pacing.time) and exists(max(threads.stall_time))
    height: 3fr
    min_height: 7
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
      and not exists(max(threads.stall_time)) and not exists(waits)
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
    kinds: [pacing, stall, lock, throttle, pause]
    min_duration: 1ms
    empty: No wait of 1 ms or more seen so far
