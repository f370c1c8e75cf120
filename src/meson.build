subdir('base')
subdir('frame')
subdir('source')
subdir('source/agent')
subdir('source/attach')
subdir('source/gclog')
subdir('source/hotspot')
subdir('source/hsperf')
subdir('source/mmv')
subdir('source/native')
subdir('source/proc')
subdir('source/published')
subdir('source/rings')
subdir('source/timeline')
subdir('recording')
subdir('history')
subdir('view')
subdir('session')
subdir('export')
subdir('analysis')
subdir('report')
subdir('ui')
subdir('ui/widgets')
subdir('ui/terminal')
subdir('ui/dashboard')
subdir('cli')

source_include = include_directories('.')
subdir('agent')
subdir('publish')

core_library = static_library(
  'core',
  sources,
  c_args: strict_warnings,
  include_directories: source_include,
  implicit_include_directories: false,
  dependencies: libraries,
)
core = declare_dependency(
  link_with: core_library,
  include_directories: source_include,
  dependencies: libraries,
)
