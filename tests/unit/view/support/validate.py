"""validate.py SCHEMA FILE: prints y or n for each YAML document in FILE."""
import json
import sys

import jsonschema
import yaml

with open(sys.argv[1], encoding="utf-8") as file:
    schema = json.load(file)
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
with open(sys.argv[2], encoding="utf-8") as file:
    for document in yaml.load_all(file, yaml.CSafeLoader):
        print("y" if validator.is_valid(document) else "n", end="")
