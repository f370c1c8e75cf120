# Programs that the tests watch.
programs = [example_collector]
programs += executable('mapper', 'mapper.c', override_options: 'b_sanitize=none')

if add_languages('cpp', native: false, required: false)
  programs += executable(
    'publisher',
    'publisher.cpp',
    include_directories: include_directories('../../src/publish'),
    link_with: libheaptop.get_shared_lib(),
    dependencies: dependency('threads'),
  )
endif

pcp = [
  cc.find_library('pcp_mmv', required: false),
  cc.find_library('pcp', has_headers: 'pcp/pmapi.h', required: false),
]
if pcp[0].found() and pcp[1].found() and cc.has_function('mmv_stats_init', dependencies: pcp)
  programs += executable('mmv_writer', 'mmv_writer.c', dependencies: pcp)
endif

if is_variable('agent')
  programs += shared_library(
    'other_profiler',
    'other_profiler.c',
    c_args: jdk_arguments,
    override_options: 'b_sanitize=none',
  )
  programs += executable(
    'embedder',
    'embedder.c',
    c_args: jdk_arguments,
    dependencies: [dependency('threads'), cc.find_library('dl', required: false)],
    override_options: 'b_sanitize=none',
  )
endif

# Not named libnuma: Meson puts this folder on every test's library path.
programs += shared_module(
  'two_nodes',
  'two_nodes.c',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'two_nodes.map',
  override_options: 'b_sanitize=none',
)
