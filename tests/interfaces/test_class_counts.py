"""A message that rests on a loader's number of classes says where that came from, and how it may be wrong."""

import json
import re

import pytest
from samples import notebook

KERAS = """\
import keras

data = keras.utils.image_dataset_from_directory("data/pets"{options})
model = keras.Sequential([keras.layers.Dense({head})])
model.compile("adam", loss="{loss}")
model.fit(data)
"""
TOO_FEW = {"head": '2, activation="softmax"', "loss": "sparse_categorical_crossentropy", "options": ""}
TORCH = """\
import torch
from torchvision.datasets import ImageFolder

for x, y in torch.utils.data.DataLoader(ImageFolder("data/pets")):
    torch.nn.functional.cross_entropy(torch.nn.Linear(8, 2)(x), y)
"""
FOLDERS = {f"data/pets/{name}/1.jpg": "" for name in ("cats", "dogs", "old")}


@pytest.mark.parametrize(
    ("program", "code"),
    [
        (KERAS.format_map(TOO_FEW), "HL203"),
        (TORCH, "HL203"),
        (KERAS.format(head='1, activation="sigmoid"', loss="binary_crossentropy", options=""), "HL204"),
        (KERAS.format_map(TOO_FEW | {"head": '1, activation="softmax"'}), "HL102"),
    ],
    ids=["keras", "torch", "binary", "one unit"],
)
def test_a_count_of_subfolders_asks_for_a_look_at_the_folder(project, program, code):
    project.write({"a.py": program, **FOLDERS})
    line = project.run("check").stdout
    assert f" {code} " in line
    assert re.search("; give .* 3 units.*, unless pets/ holds a stray subfolder", line)
    assert "3 classes, from the subfolders of pets/" in project.run("inspect").stdout


def test_a_count_from_saved_output_says_so(project):
    saved = json.loads(notebook(KERAS.format_map(TOO_FEW)))
    text = ["Found 90 files belonging to 4 classes.\n"]
    saved["cells"][1]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": text}]
    line = project.write({"nb.ipynb": json.dumps(saved)}).run("check").stdout
    assert "4 classes (from the cell's saved output); give it 4 units, unless the saved output is out of date" in line


def test_a_listed_count_is_not_in_doubt(project):
    program = KERAS.format_map(TOO_FEW | {"options": ', class_names=["a", "b", "c", "d"]'})
    line = project.write({"a.py": program, **FOLDERS}).run("check").stdout
    assert line.endswith("4 classes (from the list given as class_names); give it 4 units\n")


@pytest.mark.parametrize("change", ['os.chdir("/content")', 'shutil.rmtree("data/pets/old")'])
def test_subfolders_are_not_counted_once_the_program_changes_them(project, change):
    project.write({"a.py": f"import os, shutil\n{change}\n{TORCH}", **FOLDERS})
    assert "HL203" not in project.run("check").stdout
