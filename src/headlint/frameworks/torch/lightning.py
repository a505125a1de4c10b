"""Lightning: the trainer calls a module's steps with batches from its loaders."""

from __future__ import annotations

from headlint.frameworks.layers import receiver
from headlint.frameworks.tensors import Tensor
from headlint.frameworks.torch.modules import MODULE
from headlint.infer.calls import Builtin, Invocation, first_argument
from headlint.infer.constants import Const
from headlint.infer.dicts import DictValue
from headlint.infer.objects import Descriptor, Function, Instance
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Unknown, UnknownInteger, Value

LIBRARY.packages |= {"lightning", "pytorch_lightning", "accelerate"}
LIBRARY.renames += [
    (r"^pytorch_lightning\b", "lightning"),
    (r"^lightning\.(?:[a-z_]+\.)+(?=(?:Lightning|Trainer$))", "lightning."),
]
LIBRARY.conventional["pl"] = "lightning"

LIGHTNING_MODULE = LIBRARY.library_class("LightningModule", MODULE, within="lightning")
DATA_MODULE = LIBRARY.library_class("LightningDataModule", within="lightning")
TRAINER = LIBRARY.library_class("Trainer", within="lightning")
TRAINER.methods.define("from_argparse_args")(lambda call: Instance(call.run, TRAINER))
LIGHTNING_MODULE.methods.define("log log_dict")(lambda call: None)
LIGHTNING_MODULE.methods["load_from_checkpoint"] = Descriptor(
    "classmethod", Builtin(lambda call: call.run.call_blindly(first_argument(call)))
)


def _save_hyperparameters(call: Invocation) -> None:
    """`self.hparams` gets the arguments of the initialiser that calls this."""
    run, scope = call.run, call.run.scope
    saved = DictValue(run.cells())
    if scope and scope.function and not call.positional[1:]:
        for parameter in scope.function.node.parameters[1:]:
            value = scope.variables.get(parameter.name, Value())
            saved.update(run, value) if parameter.kind == "**" else run.store(saved.entries, parameter.name, value)
    run.set_attribute(receiver(call), "hparams", saved if saved.entries else Unknown("it is a hyperparameter"))


for _owner in (LIGHTNING_MODULE, DATA_MODULE):
    _owner.methods.define("save_hyperparameters")(_save_hyperparameters)


def _own_method(owner: Value | None, name: str) -> Value | None:
    found = owner.type.find(name) if isinstance(owner, Instance) else None
    return found.bind(owner) if owner and isinstance(found, Function) else None


def _run_steps(call: Invocation, stages: dict[str, tuple[str, str]]) -> None:
    """Each stage names the step, the loader's method and the parameter that may give the loader instead."""
    run, model, first = call.run, call["model"], call.get(call.parameters[2])
    is_data_module = isinstance(first, Instance) and first.is_a(DATA_MODULE)
    data = call.get("datamodule") or (first if is_data_module else None)
    for owner in (data, model):
        if setup := _own_method(owner, "setup"):
            run.call_blindly(setup)
    for step_name, (method, parameter) in stages.items():
        if step := _own_method(model, step_name):
            make = _own_method(data, method) or _own_method(model, method)
            loader = None if is_data_module else call.given(parameter, parameter.removesuffix("s"))
            loader = loader or (run.call(make) if make else Unknown("no loader is in sight"))
            batch = run.items(loader).typical()
            for name in ("on_before_batch_transfer", "on_after_batch_transfer"):
                if hook := _own_method(data, name) or _own_method(model, name):
                    batch = run.call_blindly(hook, batch)
            result = run.call_blindly(step, batch, UnknownInteger())
            if step_name == "training_step":
                run.split(result, lambda one: _take_gradient(call, one))


def _take_gradient(call: Invocation, result: Value) -> None:
    loss = call.run.item(result, Const("loss")) if isinstance(result, DictValue) else result
    if isinstance(loss, Tensor):
        call.run.call_method(loss, "backward")


_FIT = {
    "training_step": ("train_dataloader", "train_dataloaders"),
    "validation_step": ("val_dataloader", "val_dataloaders"),
}
TRAINER.methods.define("fit", "self model train_dataloaders val_dataloaders datamodule")(
    lambda call: _run_steps(call, _FIT)
)
TRAINER.methods.define("test", "self model dataloaders")(
    lambda call: _run_steps(call, {"test_step": ("test_dataloader", "dataloaders")})
)


def _prepare(call: Invocation) -> Value:
    """Accelerate and Fabric hand back what they are given."""
    given = call.positional[1:]
    return given[0] if len(given) == 1 else call.run.tuple_of(given)


LIBRARY.library_class("accelerate.Accelerator lightning.Fabric").methods.define("prepare setup setup_dataloaders")(
    _prepare
)
