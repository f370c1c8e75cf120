# Every NAME_test.c below this folder is one test program, and every bench/NAME.c one benchmark.
# C files in any support/ folder are helpers that all of them can link.

test_libraries = [
  dependency('cmocka', required: get_option('tests')),
  dependency('jansson', required: get_option('tests')),
  dependency('vterm', required: get_option('tests')),
]
foreach library : test_libraries
  if not library.found()
    message('there are no tests: they need cmocka, jansson and libvterm')
    subdir_done()
  endif
endforeach

listing = files('list.sh')
found = {}
foreach group : ['tests', 'benchmarks', 'helpers', 'workloads']
  found += {group: run_command(listing, group, check: true).stdout().split()}
endforeach

# A test that lacks one of these is skipped.
subdir('programs')
needed = [heaptop] + man_page + programs
if find_program('javac', required: false).found()
  needed += custom_target(
    'workloads',
    input: found['workloads'],
    output: 'workloads.jar',
    command: [files('../tools/jar.sh'), '@OUTPUT@', '@INPUT@'],
    build_by_default: true,
  )
endif
alias_target('watched', needed)

test_arguments = [
  '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
  '-DHEAPTOP_PROGRAM="@0@"'.format(meson.get_external_property('emulated_heaptop', heaptop.full_path())),
  '-DHEAPTOP_VERSION="@0@"'.format(meson.project_version()),
  '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
  '-DWORKLOADS_JAR="@0@"'.format(meson.current_build_dir() / 'workloads.jar'),
] + cc.get_supported_arguments('-Wno-format-truncation', '-Wno-unused-parameter')
support = declare_dependency(
  link_with: static_library(
    'support',
    found['helpers'],
    c_args: test_arguments,
    dependencies: test_libraries + [core],
  ),
  compile_args: test_arguments,
  dependencies: test_libraries + [core, publisher],
)

test_environment = {
  'ASAN_OPTIONS': 'abort_on_error=1',
  'UBSAN_OPTIONS': 'halt_on_error=1:abort_on_error=1:print_stacktrace=1',
  'LC_ALL': 'C.UTF-8',
  'MALLOC_PERTURB_': '0',
  'TZ': 'UTC',
  'XDG_CONFIG_DIRS': '/nonexistent',
  'XDG_CONFIG_HOME': '/nonexistent',
}

foreach file : found['tests']
  name = file.replace('_test.c', '')
  suite = name.split('/')[0]
  program = executable(name.replace('/', '-'), file, dependencies: support)
  if name == 'unit/audit/catalogue' and not meson.is_cross_build()
    # A metric that nobody vouches for does not build.
    custom_target(
      'vouched',
      output: 'vouched.txt',
      command: program,
      capture: true,
      depend_files: '../docs/accuracy.md',
      env: test_environment,
      build_by_default: true,
    )
  endif
  test(
    name,
    program,
    suite: suite,
    env: test_environment,
    depends: needed,
    # Tests that look for JVMs would be held up by the blocked processes of the first. The next
    # two need seconds of calm. The last fills two cores itself, and a trace runs on what is left.
    is_parallel: name not in ['live/stuck', 'live/activity', 'slow/idle', 'slow/incidents'],
    timeout: suite == 'slow' ? 3600 : 600,
  )
endforeach

# Only `./dev fuzz` builds it, with clang.
executable(
  'fuzzer',
  'fuzz/fuzzer.c',
  link_args: '-fsanitize=fuzzer',
  dependencies: support,
  build_by_default: false,
)

benchmarks = needed
foreach file : found['benchmarks']
  name = file.replace('.c', '')
  program = executable(name.replace('/', '-'), file, dependencies: support)
  benchmark(name, program, env: test_environment, depends: needed, timeout: 3600)
  benchmarks += program
endforeach
alias_target('benchmarks', benchmarks)
