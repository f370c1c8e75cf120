# Programs that the tests watch.
add_languages('cpp', native: false)
programs = [
  example_collector,
  executable(
    'publisher',
    'publisher.cpp',
    include_directories: include_directories('../../src/publish'),
    link_with: libheaptop.get_shared_lib(),
    dependencies: dependency('threads'),
  ),
  executable(
    'mmv_writer',
    'mmv_writer.c',
    dependencies: [cc.find_library('pcp_mmv'), cc.find_library('pcp')],
  ),
]
