"""Readers of a model's output that the analysis never followed, and that may notice a fix."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from pathlib import Path

from headlint.fixes import readers
from headlint.fixes.draft import describe_place, files_of
from headlint.fixes.names import Names
from headlint.fixes.splices import last_name
from headlint.fixes.surroundings import Surroundings
from headlint.project import Project
from headlint.repairs import AddActivation, BypassStep, Change, ReplaceMetric, SwapArguments
from headlint.sites import Analysis, TrainingSite
from headlint.syntax.nodes import Assign, Attribute, Call, ClassDef, Compare, Constant, Display, Name, Node

# These keep a whole model, or call it themselves.
_TAKE_MODELS = (
    *("torch.save", "torch.export.", "pickle.", "cloudpickle.", "dill.", "joblib."),
    *("mlflow.", "bentoml.", "coremltools.", "skorch.", "shap.", "captum.", "ignite."),
)
_OF_MODELS = ("parameters", "state_dict", "eval")


class Exposure:
    def __init__(self, analysis: Analysis, project: Project, entry: Path, surroundings: Surroundings) -> None:
        self._analysis = analysis
        self._project = project
        self._entry = entry
        self._surroundings = surroundings
        self._where = partial(describe_place, entry=entry)
        self._copy_in = cache(lambda file: readers.model_copy(file, surroundings) or self._handover(file))
        self._idle_cut_in = cache(self._idle_cut)

    def note(self, site: TrainingSite, changes: Sequence[Change], edited: set[Path]) -> str:
        """Who may notice the changes; empty if nobody can."""
        if all(isinstance(change, ReplaceMetric | SwapArguments | BypassStep) for change in changes):
            return ""
        if readers.ends_probabilities(site, changes) and (note := self._probability_reader(site)):
            return note
        if any(isinstance(change, AddActivation) for change in changes) and self._later_activation:
            return f"{self._where(self._later_activation)} may apply an activation to the output too, so check it"
        importer = readers.unfollowed_importer(self._project, self._entry, edited)
        if importer is None:
            return ""
        if importer == self._project.root:
            return "other files may use this code too, so check them"
        return f"{Path(os.path.relpath(importer, self._entry.parent)).as_posix()} may use this code too, so check it"

    def _probability_reader(self, site: TrainingSite) -> str:
        if site.head and site.head.layer is None:
            reader = readers.untraced_reader(site, self._surroundings)
            return f"{self._where(reader)} passes the probabilities on, so check it" if reader else ""
        files = files_of(site, self._entry)
        if copy := next(filter(None, map(self._copy_in, files)), None):
            return f"users of the model at {self._where(copy)} may expect probabilities"
        cut = next(filter(None, map(self._idle_cut_in, files)), None)
        return f"{self._where(cut)} may expect probabilities, so check it" if cut else ""

    def _handover(self, file: Path) -> Call | None:
        """A call that gives a model to a library, or to a Lightning trainer's `predict`."""
        names, models = Names(self._surroundings), set(self._models(file))
        for call in self._surroundings.nodes(file):
            if isinstance(call, Call) and any(argument.value.text in models for argument in call.args):
                meaning = names.meaning(call.func)
                is_trainer = isinstance(call.func, Attribute) and call.func.attr == "predict"
                if meaning.startswith(_TAKE_MODELS) if meaning else is_trainer:
                    return call
        return None

    def _models(self, file: Path) -> Iterator[str]:
        """The expressions that a file treats as PyTorch models."""
        layers = {site.head.layer for site in self._analysis.sites if site.head and site.head.layer}
        around = (each for layer in layers for each in self._surroundings.ancestors(layer))
        classes = {each.name for each in around if isinstance(each, ClassDef)}
        for node in self._surroundings.nodes(file):
            match node:
                case Assign(value=Call(func=func)) if last_name(func) in (*classes, "Sequential", "deepcopy"):
                    yield node.targets[0].text
                case Attribute(value=model, attr=method) if method in _OF_MODELS:
                    yield model.text

    def _idle_cut(self, file: Path) -> Compare | None:
        """A comparison with a probability, in a function that only a framework or a later cell would call."""
        nodes = self._surroundings.nodes(file)
        named = {last_name(node) for node in nodes if isinstance(node, Name | Attribute)}
        traced = {_span(use.place) for site in self._analysis.sites for use in site.uses}
        for node in nodes:
            if isinstance(node, Compare) and _cuts_probabilities(node) and _span(node) not in traced:
                function = self._surroundings.function(node)
                if function and function.name not in (*named, "forward", "call") and not function.name.startswith("__"):
                    return node
        return None

    @cached_property
    def _later_activation(self) -> Node | None:
        """Where a Keras model's output may get an activation: here, or in a file beside this one that loads it."""
        for call in self._activations(self._entry):
            listed = self._surroundings.parent(call)
            before = listed.items[-2:-1] if isinstance(listed, Display) else ()  # `[model, Softmax()]`
            if any(isinstance(each, Name) for each in before) or ".predict(" in call.text:
                return call
        if any(self._surroundings.calls(self._entry, name) for name in ("save", "save_model", "ModelCheckpoint")):
            for file in sorted({*self._entry.parent.glob("*.py"), *self._entry.parent.glob("*.ipynb")} - {self._entry}):
                loads = any("load_model" in source.text for source in self._project.document(file).sources)
                if loads and (calls := self._activations(file)):
                    return calls[0]
        return None

    def _activations(self, file: Path) -> list[Call]:
        calls = partial(self._surroundings.calls, file)
        layers = [call for call in calls("Activation") if any(name in call.text for name in readers.PROBABILITIES)]
        return [*calls("softmax"), *calls("Softmax"), *calls("sigmoid"), *layers]


def _span(node: Node) -> object:
    return node.source.path, node.source.cell, node.start, node.end


def _cuts_probabilities(test: Compare) -> bool:
    numbers = (each.value for each in test.operands if isinstance(each, Constant))
    is_coin_toss = any(isinstance(each, Call) and "rand" in each.func.text for each in test.operands)
    return not is_coin_toss and any(isinstance(number, float) and 0.1 <= number < 1 for number in numbers)
