"""Removes, replaces and adds the steps of a head, in whichever form the user wrote them."""

from __future__ import annotations

from headlint.fixes import references, splices
from headlint.fixes.arguments import set_argument
from headlint.fixes.draft import Draft
from headlint.fixes.reuse import require_single_purpose
from headlint.fixes.splices import UnwritableError, last_name
from headlint.fixes.surroundings import same
from headlint.sites import Head, Scale, Setting, Step, StepKind
from headlint.syntax.nodes import Assign, Attribute, Call, Display, Expr, ExprStmt, Node, Return, Stmt

_TORCH_MODULES = {"sigmoid": "Sigmoid", "softmax": "Softmax", "log_softmax": "LogSoftmax"}
_SOFTMAXES = ("softmax", "log_softmax")
_RECURRENT = ("LSTM", "GRU", "RNN")


def drop(draft: Draft, step: Step) -> None:
    if setting := _layer_parameter(draft, step):
        layer = last_name(setting.call.func)
        is_default = setting.name == "activation" and not any(word in layer for word in _RECURRENT)
        set_argument(draft, setting, None, may_add=True, is_default=is_default)
    elif step.applied and _applies_only(draft, step.applied, step):
        _unwrap(draft, step, step.applied)
    elif step.built:
        _remove_layer(draft, step.built)
    else:
        raise UnwritableError


def replace(draft: Draft, step: Step, activation: str) -> None:
    setting = _layer_parameter(draft, step) or step.setting
    if setting and (setting.origin is None or step.built is setting.origin):
        set_argument(draft, setting, activation, may_add=True)
    elif setting:
        require_single_purpose(draft, setting.call)
        target = draft.value_to_edit(setting, setting.origin)
        if target is setting.origin and not splices.is_string(target):
            draft.add(*draft.names.rename(target, activation))
        else:
            draft.add(splices.replace(target, splices.literal(activation, target)))
    elif step.built:
        _replace_layer(draft, step, step.built, activation)
    elif step.applied and step.applied.func is step.spelling:
        _replace_function(draft, step, step.applied, activation)
    else:
        raise UnwritableError


def add(draft: Draft, head: Head, activation: str) -> None:
    # The layer's own activation would come before any dropout, and before a reshape that makes the class axis.
    misses_classes = activation == "softmax" and head.units is not None and head.units_setting is None
    if (setting := head.activation_setting) is None or head.steps or misses_classes:
        raise UnwritableError
    require_single_purpose(draft, setting.call)
    set_argument(draft, setting, activation, may_add=True)


def mind_new_axis(draft: Draft, step: Step) -> None:
    """A softmax that is moved to the class axis gives larger values."""
    steps = own_steps(draft)
    for later in steps[steps.index(step) + 1 :]:
        if later.kind is StepKind.HIDDEN and draft.site.loss and draft.site.loss.takes is Scale.PROBABILITIES:
            raise UnwritableError(f"and remove the {later.name} that follows it")


def _layer_parameter(draft: Draft, step: Step) -> Setting | None:
    """The setting, if the step is the `activation` of some other layer."""
    if step.built_in and (step.setting is None or step.kind is StepKind.HIDDEN):
        raise UnwritableError  # a recurrent layer's tanh is part of how it works
    if step.setting is None or step.setting.call is step.built:
        return None
    require_single_purpose(draft, step.setting.call)
    return step.setting


def _applies_only(draft: Draft, call: Call, step: Step) -> bool:
    """Whether the call can mean nothing but this step, unlike `layer(x)` in a loop over layers."""
    made = step.built or step.spelling
    if call.func is made:
        return True
    parent = draft.surroundings.parent(made)
    if not isinstance(parent, Assign) or last_name(parent.targets[0]) != last_name(call.func):
        return False
    return len(_assignments(draft, parent.targets[0])) == 1


def _namesakes(draft: Draft, target: Node) -> list[Node]:
    """The places that spell a variable or an attribute alike, within its class if it has one."""
    outer = draft.surroundings.ancestors(target)[-1]
    nodes = draft.surroundings.nodes(target.source.path)
    alike = [node for node in nodes if type(node) is type(target) and node.text == target.text]
    is_local = target.text.startswith("self.")
    return [node for node in alike if not is_local or same(draft.surroundings.ancestors(node)[-1], outer)]


def _assignments(draft: Draft, target: Node) -> list[Node]:
    def is_target(node: Node) -> bool:
        parent = draft.surroundings.parent(node)
        return isinstance(parent, Assign) and any(same(each, node) for each in parent.targets)

    return list(filter(is_target, _namesakes(draft, target)))


def input_of(draft: Draft, step: Step, call: Call) -> tuple[Expr, bool]:
    """The tensor that a step is applied to, and whether that is by one of its methods."""
    if call.func is step.spelling and isinstance(call.func, Attribute) and not draft.names.meaning(call.func):
        return call.func.value, True
    if argument := splices.find_argument(call, 0, "input", "inputs", "x", "logits", "features"):
        return argument.value, False
    raise UnwritableError


def _unwrap(draft: Draft, step: Step, call: Call) -> None:
    _claim_step(draft, step, call)
    if step.built and draft.site.framework == "keras":  # there, applying a layer is what makes it part of the model
        references.mind_removed_layer(draft, step.built)
    inner, _ = input_of(draft, step, call)
    parent = draft.surroundings.parent(call)
    if isinstance(parent, Display) and any(item.text == inner.text for item in parent.items):
        raise UnwritableError("the model returns its raw scores too, so give the loss those")
    rebinds = isinstance(parent, Assign) and [target.text for target in parent.targets] == [inner.text]
    if isinstance(parent, Stmt) and (rebinds or isinstance(parent, ExprStmt)):  # a bare call works in place
        _remove_statement(draft, parent)
    else:
        stands_alone = isinstance(parent, Assign | Return) and "\n" not in inner.text
        before, after = ("", "") if splices.is_atom(inner) or stands_alone else ("(", ")")
        draft.add(*splices.rewrap(call, inner, before, after))


def _remove_layer(draft: Draft, built: Call) -> None:
    draft.claim(built)
    require_single_purpose(draft, built)
    references.mind_removed_layer(draft, built)
    item: Node = built
    parent = draft.surroundings.parent(item)
    if isinstance(parent, Display) and len(parent.items) == 2 and splices.is_string(parent.items[0]):
        item, parent = parent, draft.surroundings.parent(parent)  # a named layer of an OrderedDict
    if (isinstance(parent, Display) and parent.kind == "list") or (
        isinstance(parent, Call) and last_name(parent.func) == "Sequential"
    ):
        draft.add(splices.remove_item(parent, item))
    elif (
        isinstance(parent, Call)
        and last_name(parent.func) in ("add", "append", "add_module")
        and isinstance(statement := draft.surroundings.parent(parent), ExprStmt)
    ):
        _remove_statement(draft, statement)
    elif draft.site.framework == "torch" and isinstance(parent, Assign) and _is_applied_once(draft, parent):
        draft.add(*draft.names.rename(built.func, "Identity"), splices.set_arguments(built, ""))
    else:
        raise UnwritableError


def _remove_statement(draft: Draft, statement: Stmt) -> None:
    lines = None if draft.surroundings.is_only_statement(statement) else splices.remove_lines(statement)
    draft.add(lines or splices.replace(statement, "pass"))


def _is_applied_once(draft: Draft, assignment: Assign) -> bool:
    target = assignment.targets[0]
    return len(_namesakes(draft, target)) - len(_assignments(draft, target)) <= 1


def _claim_step(draft: Draft, step: Step, call: Call) -> None:
    if any(use.place is call and step not in own_steps(draft) for use in draft.site.uses):
        draft.claim_use(call)
    else:
        draft.claim(call)
        require_single_purpose(draft, call)


def own_steps(draft: Draft) -> tuple[Step, ...]:
    return draft.site.head.steps if draft.site.head else ()


def _replace_layer(draft: Draft, step: Step, built: Call, activation: str) -> None:
    draft.claim(built)
    require_single_purpose(draft, built)
    parent = draft.surroundings.parent(built)
    if isinstance(parent, Assign) and not _is_applied_once(draft, parent):
        raise UnwritableError(f"{parent.targets[0].text} is applied in other places too")
    if built.func is not step.spelling:
        raise UnwritableError
    if draft.site.framework == "keras":
        named = [argument.text for argument in built.args if argument.keyword in ("name", "dtype")]
        arguments = ", ".join([splices.literal(activation, built), *named])
        draft.add(*draft.names.rename(built.func, "Activation"), splices.set_arguments(built, arguments))
        return
    draft.add(*draft.names.rename(built.func, _TORCH_MODULES[activation]))
    if step.name not in _SOFTMAXES or activation not in _SOFTMAXES:
        draft.add(splices.set_arguments(built, _axis_argument(draft, activation)))


def _replace_function(draft: Draft, step: Step, call: Call, activation: str) -> None:
    _claim_step(draft, step, call)
    inner, is_method = input_of(draft, step, call)
    if isinstance(draft.surroundings.parent(call), ExprStmt):
        raise UnwritableError  # it works in place, and its replacement would not
    draft.add(*draft.names.rename(call.func, activation))
    if step.name in _SOFTMAXES and activation in _SOFTMAXES:
        return
    axis = _axis_argument(draft, activation)
    if is_method:
        draft.add(splices.set_arguments(call, axis))
    else:
        draft.add(
            splices.Splice(call.source, splices.holding(call, inner).end, call.end, f", {axis})" if axis else ")")
        )


def _axis_argument(draft: Draft, activation: str) -> str:
    return "dim=1" if activation in _SOFTMAXES and draft.site.framework == "torch" else ""
