sources += custom_target(
  'built-in-config',
  input: 'config.yaml',
  output: 'built_in_config.c',
  command: [embed, '@OUTPUT@', 'built_in_config', '@INPUT@'],
)

# In the order of theme_built_in_name.
themes = files(
  'themes/dark.yaml',
  'themes/light.yaml',
  'themes/colorblind.yaml',
  'themes/monochrome.yaml',
)
sources += custom_target(
  'built-in-themes',
  input: themes,
  output: 'built_in_themes.c',
  command: [embed, '@OUTPUT@', 'built_in_themes', '@INPUT@'],
)

# heaptop reads none of these: they are for people to copy, and for their editors.
install_data('config.yaml', install_dir: get_option('datadir') / 'heaptop')
install_data(themes, install_dir: get_option('datadir') / 'heaptop/themes')
install_subdir('schema', install_dir: get_option('datadir') / 'heaptop')
