name: counters
title: Counters
description: Every raw counter, with its rate and its recent course
rows:
  - type: table
    title: Raw counters
    table: counters
    sort: name
    columns:
      - name
      - {value: value, priority: 3}
      - {value: rate(value), label: CHANGE/S, priority: 2}
      - value: if(kind == 'counter', rate(value), value)
        label: TREND
        style: sparkline
        priority: 1
      - {value: kind, priority: -1}
      - {value: unit, priority: -2}
