name: host
title: Processes
description: Every JVM on this host, the one in most trouble first; what bare heaptop shows
hidden: true
rows:
  - type: table
    title: Worst first
    when: count(processes) > 0
    priority: 1
    table: processes
    sort: trouble
    columns:
      - {value: pid, priority: 9}
      - {value: name, priority: 9}
      - {value: user, priority: -2}
      - {value: container, priority: 0, optional: true}
      - {value: jdk, priority: -4}
      - {value: collector, label: GC, priority: -1}
      - {value: uptime, label: UP, priority: -3}
      - {value: heap_used, label: HEAP, priority: 8}
      - value: heap_used / heap_max
        label: OF MAX
        style: bar
        max: 100%
        priority: 2
      - {value: heap_used, label: TREND, style: sparkline, priority: -1}
      - {value: alloc_rate, label: ALLOC/S, priority: 5}
      - {value: alloc_rate, label: TREND, style: sparkline, priority: -5}
      - value: stopped
        priority: 7
        thresholds: [{above: 5%}, {above: 25%, color: critical}]
      - value: paced
        priority: 3
        optional: true
        thresholds: [{above: 5%}, {above: 25%, color: critical}]
      - {value: cpu, priority: 1}
      - {value: rss, priority: 6}
      - value: rss / rss_limit
        label: OF LIMIT
        priority: 4
        optional: true
        thresholds: [{above: 85%}, {above: 95%, color: critical}]
  - type: table
    title: Alerts, and what cannot be read
    when: count(processes where exists(problem) or state == 'stopped') > 0
    height: fit
    table: processes
    filter: exists(problem) or state == 'stopped'
    sort: trouble
    limit: 8
    columns:
      - pid
      - name
      - {value: problem ?? 'stopped by a signal', label: PROBLEM, priority: 1}
  - type: text
    title: No JVM is running here
    when: count(processes) == 0
    text: |
      One that starts will appear.

      Inside a container, or where /proc hides other users, only some processes can be seen: try on the host, as root.

      To see heaptop at work, run: heaptop demo
  - type: text
    when: not exists(count(processes))
    text: Looking for JVMs...
