name: heap
title: Heap
description: What fills the heap, by class, and who holds it
rows:
  - type: table
    title: Classes
    table: classes
    sort: BYTES
    total: true
    priority: 1
    columns:
      - {value: class, priority: 5}
      - {value: bytes, label: BYTES, style: bar, priority: 4}
      - {value: objects, priority: -1}
      - {value: live_bytes, label: LIVE, priority: 2}
      - {value: "live_bytes_change ?? bytes_change", label: GROWTH, priority: 3}
      - {value: alloc_rate, label: ALLOC/S}
  - type: holders
    title: Holders
    min_height: 5
