# Every C file is a part of the program's library, but for main and those that run elsewhere.
sources += files(
  run_command(
    'sh',
    '-c',
    'cd "$0" && find . -name "*.c" | cut -c 3- | grep -vE "^(agent/|publish/|cli/main.c)" | sort',
    meson.current_source_dir(),
    check: true,
  ).stdout().split(),
)
sources += custom_target(
  'page_styles',
  input: 'report/page.css',
  output: 'page_styles.c',
  command: [embed, '@OUTPUT@', 'page_styles', '@INPUT@'],
)

libraries = [
  cc.find_library('m'),
  dependency('threads'),
  dependency('zlib'),
  dependency('libzstd'),
  dependency('libcyaml'),
  dependency('yaml-0.1'),
  dependency('ncursesw'),
  # These are loaded when they are needed.
  dependency('jansson').partial_dependency(compile_args: true, includes: true),
  dependency('libarchive').partial_dependency(compile_args: true, includes: true),
  dependency('libmicrohttpd').partial_dependency(compile_args: true, includes: true),
]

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
