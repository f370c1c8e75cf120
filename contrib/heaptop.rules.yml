groups:
  - name: heaptop
    rules:
      - alert: JvmStoppedForGc
        expr: rate(heaptop_gc_pause_seconds_total[5m]) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} spends {{ $value | humanizePercentage }} of its time in GC pauses"

      - alert: JvmThreadsPaced
        expr: rate(heaptop_pacing_seconds_total[5m]) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} allocates faster than its collector frees memory"

      - alert: JvmFullGc
        expr: increase(heaptop_gc_full_total[10m]) > 2
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} ran {{ $value | humanize }} full collections in 10 minutes"

      - alert: JvmHeapNearlyFull
        expr: heaptop_heap_live_bytes / heaptop_heap_max_bytes > 0.9
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }} has {{ $value | humanizePercentage }} of its heap in use after GC"

      - alert: ProcessNearMemoryLimit
        expr: heaptop_cgroup_memory_used_bytes / heaptop_cgroup_memory_limit_bytes > 0.9
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The cgroup of {{ $labels.name }} is at {{ $value | humanizePercentage }} of its memory limit"

      - alert: HeaptopCannotRead
        expr: heaptop_processes{readable="false"} > 0
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "heaptop cannot read {{ $value }} JVMs; 'heaptop list' tells why"
