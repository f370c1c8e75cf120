name: native
title: Native
description: Where the process's memory is, and what grows outside the heap
rows:
  - type: text
    when: not exists(process.state)
    height: fit
    border: false
    color: muted
    priority: 3
    text: " Logs and counter files lack native memory: watch the process itself."
  - height: fit
    priority: 3
    panels:
      - type: table
        title: Resident memory
        width: 3fr
        min_width: 46
        priority: 2
        table: resident
        total: true
        columns:
          - {value: area, priority: 6}
          - {value: bytes, label: RESIDENT, style: bar, priority: 5}
          - {value: "delta(bytes, 1m)", label: LAST MIN, priority: 3}
          - {value: bytes_change, label: CHANGE, priority: 4, when: exists(baseline.age)}
          - {value: swapped, priority: 2, when: process.swap > 0}
          - {value: committed, priority: 1}
          - reserved
      - type: value
        title: Process
        width: fit
        priority: 1
        series:
          - {value: process.rss, label: RSS}
          - {value: cgroup.memory.used, label: cgroup uses}
          - {value: cgroup.memory.limit, label: its limit, when: exists(cgroup.memory.limit)}
          - value: >-
              (cgroup.memory.limit - cgroup.memory.used) /
              greatest(slope(cgroup.memory.used, 1m), 0)
            label: reached in
            when: exists(cgroup.memory.limit)
            thresholds: [{below: 1h}, {below: 10m, color: critical}]
          - value: direct.used
            label: direct buffers
            when: exists(gc.collector)
            thresholds: 90% * direct.max
          - {value: process.swap, label: swapped, thresholds: 1KiB}
          - {value: "rate(process.faults.major, 10s)", label: major faults}
          - value: process.huge.transparent + process.huge.explicit
            label: huge pages
            when: exists(process.huge.transparent)
          - value: process.huge.explicit
            label: hugetlb pages
            when: not exists(process.huge.transparent)
          - {value: process.mappings, label: mappings, thresholds: 90% * process.mappings.max}
          - value: cgroup.memory.pressure ?? host.memory.pressure
            label: pressure
            thresholds: 5%
          - {value: baseline.age, label: baseline age, when: exists(baseline.age)}
      - type: value
        title: Host
        width: fit
        priority: -1
        series:
          - {value: host.memory.available, label: available}
          - {value: host.memory.cache, label: page cache}
          - {value: cgroup.memory.cache, label: in this cgroup}
          - {value: host.swap.used, label: swap used}
          - {value: host.swap.total, label: swap size}
          - {value: host.memory.pressure, label: pressure, thresholds: 5%}
          - {value: smaps.cost, label: counting took}
      - type: chart
        title: Totals
        width: 3fr
        min_width: 50
        priority: -2
        series:
          - {value: process.rss, label: RSS}
          - {value: cgroup.memory.used, label: cgroup, when: exists(cgroup.memory.limit)}
          - {value: direct.used, label: direct buffers, when: exists(direct.used)}
        thresholds: [{above: cgroup.memory.limit, color: critical, label: limit}]
  - height: 2fr
    min_height: 5
    priority: 2
    panels:
      - type: address_map
        title: Address space
        width: 2fr
        min_width: 44
        priority: 1
        when: not exists(native_regions)
      - type: address_map
        title: Address space, when NMT's detail was asked for
        table: native_regions
        width: 2fr
        min_width: 44
        priority: 1
        when: exists(native_regions)
      - type: table
        title: Native Memory Tracking
        min_width: 36
        priority: 2
        when: exists(native)
        table: native
        sort: committed
        total: true
        columns:
          - {value: category, priority: 5}
          - {value: committed, style: bar, priority: 4}
          - {value: committed_change, label: CHANGE, priority: 3, when: exists(baseline.age)}
          - {value: "delta(committed, 1m)", label: LAST MIN, priority: -1}
          - {value: malloc, priority: 1}
          - {value: reserved, priority: 2}
  - type: table
    title: Call sites, when NMT's detail was asked for
    priority: 4
    when: exists(native_sites)
    table: native_sites
    sort: committed
    columns: [site, category, {value: committed, style: bar}, {value: reserved, priority: -1}]
  - type: chart
    title: Resident memory over time
    min_height: 12
    priority: -2
    style: stacked
    series: # what changes least is lowest, so that its band stands still
      - value: sum(resident.bytes where area == 'files' or area == 'libraries')
        label: files, libraries
        color: series8
      - {value: "sum(resident.bytes where area == 'stacks')", label: stacks, color: series5}
      - value: sum(resident.bytes where area == 'code')
        label: code
        color: series3
        when: count(resident where area == 'code') > 0
      - value: sum(resident.bytes where area == 'metaspace')
        label: metaspace
        color: series2
        when: count(resident where area == 'metaspace') > 0
      - value: sum(resident.bytes where area == 'gc')
        label: gc
        color: series4
        when: count(resident where area == 'gc') > 0
      - {value: "sum(resident.bytes where area == 'anonymous')", label: anonymous, color: series7}
      - {value: "sum(resident.bytes where area == 'malloc')", label: malloc, color: series6}
      - value: sum(resident.bytes where area == 'heap')
        label: heap
        color: series1
        when: count(resident where area == 'heap') > 0
  - type: value
    height: fit
    border: false
    priority: 3
    when: exists(gc.collector) and exists(process.state) and not exists(native)
    value: native.committed
    label: NMT
