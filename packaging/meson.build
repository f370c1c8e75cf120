# What `meson install` puts in place beside the program, the libraries and the config.
datadir = get_option('datadir')

install_data(built_in_views, install_dir: datadir / 'heaptop/views')
install_data(
  '../examples/collector.c',
  '../examples/SlowRequests.java',
  install_dir: datadir / 'heaptop/examples',
)
install_subdir('../contrib', install_dir: datadir / 'heaptop')
install_subdir('../docs', install_dir: datadir / 'doc/heaptop', strip_directory: true)

install_data(
  'completions/heaptop.bash',
  rename: 'heaptop',
  install_dir: datadir / 'bash-completion/completions',
)
install_data('completions/_heaptop', install_dir: datadir / 'zsh/site-functions')
install_data('completions/heaptop.fish', install_dir: datadir / 'fish/vendor_completions.d')

man_page = []
if meson.can_run_host_binaries()
  man_page += custom_target(
    'man-page',
    input: configure_file(
      input: 'heaptop.1.in',
      output: 'heaptop.1.template',
      configuration: {
        'VERSION': meson.project_version(),
        'DATADIR': get_option('prefix') / datadir,
      },
    ),
    output: 'heaptop.1',
    command: [executable('manual', 'manual.c', c_args: strict_warnings, dependencies: core), '@INPUT@'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
else
  warning('the man page is left out: to make it, give the cross file an exe_wrapper')
endif

subdir('static')
