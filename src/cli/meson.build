foreach name : [
  'arguments', 'check', 'commands', 'completion', 'dashboard', 'demo', 'demo_workload', 'doctor', 'export', 'help', 'list',
  'metrics', 'output', 'record', 'replay', 'settings', 'stat', 'serve', 'report', 'report_reader', 'snapshot', 'target', 'views',
]
  if fs.exists(name + '.c')
    sources += files(name + '.c')
  endif
endforeach
