# jvmti.h lies beside the bin folder of the JDK that javac belongs to.
jdk_headers = ''
jdk_compiler = find_program('javac', required: false)
if jdk_compiler.found()
  real_path = run_command('readlink', '-f', jdk_compiler.full_path(), check: true).stdout().strip()
  jdk_headers = fs.parent(fs.parent(real_path)) / 'include'
endif
jdk_arguments = ['-isystem', jdk_headers, '-isystem', jdk_headers / 'linux']

if not cc.has_header_symbol('jvmti.h', 'JVMTI_EVENT_SAMPLED_OBJECT_ALLOC', args: jdk_arguments)
  warning('no JDK 11 or later was found, so heaptop is built without its agent')
  sources += custom_target(
    'no-agent-files',
    output: 'agent_files.c',
    command: [embed, '@OUTPUT@', 'agent_files'],
  )
  subdir_done()
endif

# It runs inside a JVM, perhaps in a container with an older libc, and is never unloaded.
agent = shared_library(
  'heaptop-agent',
  files(
    'agent.c',
    'barriers.c',
    'counts.c',
    'libjvm.c',
    'names.c',
    'probe.c',
    'sampling.c',
    'survivors.c',
    'tally.c',
    'thread_bytes.c',
    'x86.c',
  ),
  c_args: strict_warnings + jdk_arguments + ['-U_FORTIFY_SOURCE', '-g0'],
  include_directories: source_include,
  dependencies: cc.find_library('m'),
  implicit_include_directories: false,
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,nodelete', '-Wl,-z,now'],
  override_options: ['b_sanitize=none', 'b_coverage=false'],
  install: true,
)

sources += custom_target(
  'agent-files',
  input: agent,
  output: 'agent_files.c',
  command: [embed, '@OUTPUT@', 'agent_files', '@INPUT@'],
)

custom_target(
  'probe-jar',
  input: 'java/heaptop/Probe.java',
  output: 'heaptop-probe.jar',
  command: [files('../../tools/jar.sh'), '@OUTPUT@', '@INPUT@'],
  build_by_default: true,
  install: true,
  install_dir: get_option('datadir') / 'java',
)
