sources += files(
  'expression.c',
  'expression/dimensions.c',
  'expression/evaluate.c',
  'expression/names.c',
  'expression/nodes.c',
  'expression/operators.c',
  'expression/parser.c',
  'expression/window.c',
  'keys.c',
  'pattern.c',
  'suggest.c',
  'template.c',
)
