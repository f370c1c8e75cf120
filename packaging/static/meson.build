# One file for a machine that has no libraries, locales or terminfo. `./dev package` builds it.

terminals = custom_target(
  'terminals',
  output: 'terminals.c',
  command: [files('terminals.sh')],
  capture: true,
)
measure = executable(
  'measure',
  'measure.c',
  c_args: '-D_GNU_SOURCE',
  native: true,
  build_by_default: false,
)
widths = custom_target('widths', output: 'widths.c', command: [measure], capture: true)

# The linker sends calls of these to locale.c and terminfo.c.
replaced = []
foreach name : ['getenv', 'nl_langinfo', 'setlocale', 'wcrtomb', 'wcwidth']
  replaced += '-Wl,--wrap=' + name
endforeach

# The archives are named here, as `core` would bring the shared libraries with it.
executable(
  'heaptop',
  [main_source, 'decoders.c', 'locale.c', 'no_server.c', 'terminfo.c', terminals, widths],
  c_args: main_arguments + ['-Wno-overlength-strings'],
  include_directories: source_include,
  link_args: replaced + [
    '-static',
    '-Wl,-Map=' + meson.current_build_dir() / 'heaptop.map',
    core_library.full_path(),
    '-larchive', '-llzma', '-lbz2', '-ljansson',
    '-lcyaml', '-lyaml', '-lncursesw', '-ltinfo', '-lzstd', '-lz', '-lm', '-pthread',
  ],
  link_depends: core_library,
  build_by_default: false,
)
