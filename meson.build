project(
  'heaptop',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'b_lundef=false'],
)

fs = import('fs')
cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', language: 'c')

# For the source alone. `./dev test` makes them errors.
strict_warnings = cc.get_supported_arguments(
  '-Wconversion',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wno-format-truncation',
  '-Wpedantic',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wundef',
  '-Wvla',
  '-Wwrite-strings',
)

embed = executable('embed', 'tools/embed.c', c_args: strict_warnings, native: true)

# Each folder adds the files that it generates.
sources = []

subdir('config')
subdir('demo')
subdir('views')
subdir('src')
subdir('examples')

main_source = files('src/cli/main.c')
main_arguments = strict_warnings + ['-DHEAPTOP_VERSION="@0@"'.format(meson.project_version())]
heaptop = executable('heaptop', main_source, c_args: main_arguments, dependencies: core, install: true)

subdir('packaging')

if not get_option('tests').disabled()
  subdir('tests')
endif
