name: allocations
title: Alloc
description: What is allocated; with the agent, also where, and what stays alive
rows:
  - type: table
    title: Classes, by rate
    when: not exists(sites) and exists(classes)
    height: 3fr
    priority: 2
    table: classes
    filter: alloc_rate > 0 or not exists(max(classes.alloc_rate))
    sort: alloc_rate
    total: true
    empty: Nothing is being allocated
    columns:
      - class
      - {value: alloc_rate, label: ALLOC/S, style: bar, priority: 3}
      - {value: alloc_rate / sum(classes.alloc_rate), label: SHARE, priority: 2}
      - {value: bytes, label: IN HEAP, priority: 1}
      - {value: live_bytes, label: LIVE}
  - type: text
    when: agent.dropped > 0 or agent.untracked > 0
    height: fit
    border: false
    color: warning
    text: >-
      The agent's buffers were full: {agent.dropped} samples count as [dropped], and
      {agent.untracked} are missing from what is live. A larger --agent-interval gives fewer.
  - when: exists(sites)
    height: 2fr
    min_height: 7
    panels:
      - type: table
        title: Classes, by rate
        width: 2fr
        min_width: 44
        priority: -1
        table: sites
        group: short_class
        sort: rate
        total: true
        empty: No sample so far
        columns:
          - {value: short_class, label: CLASS}
          - {value: rate, label: ALLOC/S, style: bar, priority: 3}
          - {value: rate_samples, label: SAMPLES, priority: 2}
          - {value: live_bytes, label: LIVE, priority: 1}
          - {value: objects, priority: -1}
      - type: table
        title: Sites, by rate
        width: 3fr
        min_width: 60
        table: sites
        group: site
        sort: rate
        empty: No sample so far
        columns:
          - site
          - {value: short_class, label: CLASS, priority: 1}
          - {value: thread, priority: -2}
          - {value: rate, label: ALLOC/S, style: bar, priority: 3}
          - {value: rate_samples, label: SAMPLES, priority: 2}
          - {value: bytes, label: ALLOCATED, priority: -1}
  - when: exists(sites)
    height: 2fr
    min_height: 6
    priority: -1
    panels:
      - type: table
        title: Classes, by live bytes
        width: 2fr
        min_width: 44
        priority: -1
        table: sites
        filter: live_bytes > 0
        group: short_class
        sort: live_bytes
        total: true
        empty: No sample has survived a collection so far
        columns:
          - {value: short_class, label: CLASS}
          - {value: live_bytes, label: LIVE, style: bar, priority: 3}
          - {value: live_samples, label: SAMPLES, priority: 2}
          - {value: live_objects, label: OBJECTS}
      - type: table
        title: Sites, by live bytes
        width: 3fr
        min_width: 60
        table: sites
        filter: live_bytes > 0
        group: site
        sort: live_bytes
        empty: No sample has survived a collection so far
        columns:
          - site
          - {value: short_class, label: CLASS, priority: 1}
          - {value: thread, priority: -2}
          - {value: live_bytes, label: LIVE, style: bar, priority: 3}
          - {value: live_samples, label: SAMPLES, priority: 2}
          - {value: live_objects, label: OBJECTS, priority: -1}
  - type: text
    when: not exists(sites) and exists(classes)
    height: fit
    border: false
    color: muted
    text: For the stacks behind these, use --agent, or press A while the JVM runs.
  - type: flame
    when: exists(sites) or not exists(classes)
    title: Stacks
    height: 3fr
    min_height: 8
    priority: 1
    table: sites
    stack: stack
    leaf: class
    series:
      - {value: rate, label: rate}
      - {value: rate_samples, label: recent samples}
      - {value: live_bytes, label: live}
      - {value: live_samples, label: live samples}
      - {value: bytes, label: allocated}
      - {value: samples, label: samples}
