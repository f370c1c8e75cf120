name: runtime
title: Runtime
description: The JVM itself, its flags, classes, compiler and threads, and where the numbers come from
rows:
  - type: value
    title: JVM
    height: fit
    min_height: 5
    priority: 4
    series:
      - {label: Machine, value: jvm.name, detail: "{jvm.version}, {jvm.vendor}"}
      - {label: Command, value: jvm.command}
      - {label: Options, value: jvm.arguments}
  - height: fit
    priority: 5
    panels:
      - type: value
        title: Classes
        min_width: 25
        priority: 3
        series:
          - {label: Loaded, value: class.loaded, detail: "{rate(class.loaded, 5s)}"}
          - {label: Unloaded, value: class.unloaded}
          - {label: Load time, value: class.load.time}
          - {label: Verifying, value: class.verify.time}
          - {label: Static init, value: class.init.time}
          - label: Jars opened
            value: jar.opened
            detail: "in {jar.open.time}"
            when: exists(jar.opened)
      - type: value
        title: Compiler
        min_width: 25
        priority: 2
        series:
          - {label: Compiled, value: jit.compiles, detail: "{rate(jit.compiles, 5s)}"}
          - {label: Failed, value: jit.failures}
          - {label: Invalidated, value: jit.invalidations}
          - {label: Time, value: jit.time}
          - {label: CPU time, value: jit.cpu.time}
          - {label: Code made, value: jit.code.bytes}
      - type: value
        title: Threads
        min_width: 25
        priority: 1
        series:
          - {label: Java threads, value: threads.live}
          - {label: Daemons, value: threads.daemon}
          - {label: Peak, value: threads.peak}
          - {label: Ever started, value: threads.started}
          - {label: All threads, value: process.threads}
          - {label: Safepoints, value: safepoint.count, detail: "{safepoint.time}"}
      - type: value
        title: Metaspace
        min_width: 27
        series:
          - {label: Used, value: metaspace.used}
          - {label: Committed, value: metaspace.committed}
          - {label: Class space, value: classspace.used}
          - {label: Class bytes, value: class.loaded.bytes}
          - {label: Growth, value: "slope(metaspace.used, 30s)"}
  - min_height: 7
    priority: 1
    panels:
      - type: table
        title: Flags
        width: 3fr
        min_width: 56
        priority: 3
        when: count(flags) > 0
        table: flags
        columns: [name, value, {value: origin, priority: -1}]
        sort: name
      - type: histogram
        title: Survivors by age
        width: 2fr
        min_width: 32
        priority: 2
        when: count(ages) > 0
        table: ages
        row_label: age
        value: bytes
        color: survivor
        filter: bytes > 0
        empty: No survivors
      - type: chart
        title: Loading and compiling
        width: 3fr
        min_width: 40
        priority: 1
        series:
          - {label: classes, value: rate(class.loaded), color: series3}
          - {label: methods, value: rate(jit.compiles), color: series4}
      - type: chart
        title: Metaspace
        width: 3fr
        min_width: 44
        style: area
        series:
          - {label: used, value: metaspace.used}
          - {label: committed, value: metaspace.committed}
  - type: table
    title: Sources
    min_height: 6
    priority: 3
    table: sources
    sort: if(state == 'ok', 0, if(name == 'memory', 2, 1))
    columns:
      - {value: name, priority: 2}
      - {value: state, priority: 2}
      - detail
      - {value: remedy, optional: true, priority: 1}
