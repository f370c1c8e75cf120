# The workload is compiled when the demo starts, so building heaptop needs no JDK.
sources += custom_target(
  'demo-files',
  input: files('HeaptopDemo.java', 'demo.heaptop'),
  output: 'demo_files.c',
  command: [embed, '@OUTPUT@', 'demo_files', '@INPUT@'],
)
