"""Opens each model named on stdin by the recipe in argv[1], saves it again, and prints what it found."""

import json
import os
import sys

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

answers = []
for case in json.load(sys.stdin):
    os.chdir(case["folder"])
    recipe = {}
    exec(sys.argv[1], recipe)
    with safe_open("pca.safetensors", framework="numpy") as file:
        save_file(recipe["arrays"], "again.safetensors", metadata=file.metadata())
    answers.append({
        "fields": recipe["fields"],
        "arrays": {
            name: {"dtype": array.dtype.name, "values": array.tolist()}
            for name, array in recipe["arrays"].items()
        },
        "scores": recipe["transform"](np.array(case["queries"])).tolist() if "queries" in case else None,
    })
print(json.dumps(answers))
