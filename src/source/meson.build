foreach name : [
  'counter_copy', 'discovery', 'ending', 'event_merger', 'file_source', 'file_stream', 'finish', 'interruption', 'jvm_name',
  'launch', 'maps', 'merge', 'process', 'process_file', 'rate', 'runner', 'sampler', 'secrets',
  'sources', 'uptime',
]
  if fs.exists(name + '.c')
    sources += files(name + '.c')
  endif
endforeach
