name: regions
title: Regions
description: The heap region by region, and how its states change over time
rows:
  - type: regions
    title: Heap map
    height: 3fr
    priority: 2
  - height: 2fr
    min_height: 7
    panels:
      - type: region_totals
        title: In use, by state
        when: exists(regions) or exists(spaces)
        legend: false
        priority: 1
      - type: chart
        title: In use
        when: not exists(regions) and not exists(spaces)
        style: area
        value: heap.used
        label: used
        max: heap.max
        priority: 1
      - type: value
        title: Heap
        width: 31
        series:
          - {value: heap.used, label: used}
          - {value: heap.live, label: after last GC}
          - {value: heap.committed, label: committed}
          - {value: heap.max, label: max}
          - {value: alloc.rate, label: allocation}
          - {value: gc.phase, label: phase, when: exists(gc.phase)}
          - {value: gc.cycle, label: cycle, when: exists(gc.cycle)}
