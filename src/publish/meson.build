# It runs inside other programs, so it links libc alone. It is never unloaded, as threads that end
# later call into it.
libheaptop = both_libraries(
  'heaptop',
  files('counters.c', 'image.c', 'lifecycle.c', 'phases.c', 'values.c'),
  c_args: strict_warnings,
  include_directories: source_include,
  dependencies: dependency('threads'),
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-z,nodelete',
  version: '1.0.0',
  install: true,
)
install_headers('heaptop.h')
import('pkgconfig').generate(
  libheaptop,
  description: 'Publish counters, regions and collection phases to heaptop',
)

publisher = declare_dependency(
  link_with: libheaptop.get_static_lib(),
  include_directories: include_directories('.'),
  dependencies: dependency('threads'),
)
