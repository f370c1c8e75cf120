name: threads
title: Threads
description: Who allocates and who uses the CPU, with thread pools grouped, and their stacks
rows:
  - type: text
    when: not exists(process.state)
    height: fit
    border: false
    color: muted
    priority: 2
    text: " Logs and counter files tell little of threads: watch the process itself."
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
    when: exists(threads.mounted)
    height: fit
    border: false
    color: muted
    text: " Virtual threads are in use: only the {threads.mounted} on a carrier now can be seen."
  - min_height: 7
    priority: -1
    panels:
      - type: chart
        title: Allocation
        style: area
        value: alloc.rate
        label: all threads
      - type: chart
        title: CPU
        min_width: 44
        series:
          - {value: "process.cpu.with_threads ?? process.cpu", label: process}
          - value: sum(threads.cpu where role == 'gc')
            label: GC
            when: exists(gc.cpu.time)
          - value: sum(threads.cpu where role == 'jit')
            label: JIT
            when: exists(jit.cpu.time)
  - height: 2fr
    min_height: 9
    priority: 1
    panels:
      - type: table
        title: Application threads
        width: 2fr
        min_width: 64
        priority: 1
        table: threads
        filter: (role ?? 'app') == 'app'
        group: pool
        sort: alloc_rate
        total: true
        columns:
          - name
          - {value: tid, priority: -3}
          - {value: state, priority: 2, optional: true}
          - {value: alloc_rate, label: ALLOC/S, style: bar, priority: 3}
          - {value: alloc_rate, label: TREND, style: sparkline, priority: -2, optional: true}
          - {value: alloc_total, label: ALLOCATED}
          - {value: cpu, style: bar, max: 100%, priority: 1}
          - {value: cpu_time, priority: -1}
          - {value: paced_time, label: PACED, optional: true}
          - {value: stall_time, label: STALLED, optional: true}
      - type: table
        title: GC, JIT and VM threads
        when: exists(process.state)
        min_width: 33
        table: threads
        filter: role != 'app'
        group: pool
        sort: cpu
        total: true
        empty: None is known
        columns:
          - name
          - {value: role, priority: -1}
          - {value: cpu, style: bar, max: 100%}
          - {value: cpu_time, label: CPU TIME}
  - type: stacks
    title: Stacks
    when: exists(threads.blocked)
    height: 2fr
    min_height: 7
