foreach name : [
  'discovery', 'event_merger', 'file_source', 'launch', 'maps', 'process', 'process_file', 'rate',
  'secrets',
]
  if fs.exists(name + '.c')
    sources += files(name + '.c')
  endif
endforeach
