name: overview
title: Overview
rows:
  - panels:
      - type: chart
        title: Heap
        value: heap.used
