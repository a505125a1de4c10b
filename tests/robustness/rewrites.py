"""Seeded changes to a Markdown case. Each takes the case and a `Random`, and gives a case, or None if it cannot."""

import ast
import builtins
import copy
import re

UNRELATED = [
    "import logging as _logging\n_log = _logging.getLogger(__name__)",
    "_totals = {word: len(word) for word in input().split()}",
    "def _describe(model, loss='mse'):\n    x = sorted(model)\n    return x, loss",
    "class _Dense:\n    activation = 'sigmoid'\n    def forward(self, x):\n        return x",
    "if input():\n    _mood = 'softmax'\nelse:\n    _mood = None",
    "for _line in open('notes.txt'):\n    if not _line:\n        break",
    "try:\n    _size = int(input())\nexcept ValueError:\n    _size = len(input())",
]
MISLEADING_NAMES = ["logits", "probs", "one_hot", "labels", "model", "criterion", "größe"]
ODD_VALUES = """
    None; True; 0; -1; 1; 2; 0.5; 1e999; 10**30; 1j; ''; 'softmax'; b'x'; ...; (); []; {}; {1}; [[]]; [None]; (1, 2, 3);
    {'a': 1}; [1, 'a']; lambda: 0; lambda *a: a; range(0); print; opaque(); (1 if opaque() else None); [*opaque()]
""".split(";")

_MODEL = re.compile(r"Sequential|Model\b|Module\b|Linear")


def is_plain_python(case):
    """Rewriting goes through `ast`, which reads no magics and drops a `# noqa`."""
    try:
        _parse(case)
    except SyntaxError:
        return False
    return not any("noqa" in text for _, _, text in case.sources())


def rename_variables(case, random):
    trees = _parse(case)
    nodes = _walk(trees)
    names = [node for node in nodes if isinstance(node, ast.Name)]
    # A word that is also a parameter, an attribute, an import or a string may be referred to by its spelling.
    spelled = {word for node in nodes if not isinstance(node, ast.Name) for word in _words(node)}
    variables = {name.id for name in names if isinstance(name.ctx, ast.Store)} - spelled - set(dir(builtins))
    variables = sorted(name for name in variables if not name.startswith("_"))
    renamed = {old: f"{random.choice(MISLEADING_NAMES)}_{number}" for number, old in enumerate(variables)}
    for name in names:
        name.id = renamed.get(name.id, name.id)
    return _unparse(case, trees)


def reformat(case, random):
    """Other quotes, no comments, and expressions in brackets on lines of their own."""
    trees = _parse(case)
    callees = {node.func for node in _walk(trees) if isinstance(node, ast.Call)}  # nobody writes `(model.compile)(...)`
    for slot in reversed(expression_slots(trees)):
        if random.random() < 0.3 and slot.get() not in callees:
            slot.put(ast.Name(f"(  # a remark\n\t{ast.unparse(slot.get())}\n)"))
    return _unparse(case, trees)


def add_unrelated_code(case, random):
    trees = _parse(case)
    for node in _walk(trees):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.For | ast.With):
            place = random.randint(0, len(node.body))
            node.body[place:place] = ast.parse(random.choice(UNRELATED)).body
    return _unparse(case, trees)


def move_model_to_module(case, random):
    """Moves the script's start, up to its first model, into a module."""
    body = ast.parse(case.files.get("train.py", "")).body
    texts = [ast.unparse(statement) + "\n" for statement in body]
    is_model = [bool(_MODEL.search(text)) and not text.startswith(("import ", "from ")) for text in texts]
    if True not in is_model or len(case.files) > 1 or "__name__" in "".join(texts[: is_model.index(True) + 1]):
        return None
    cut = is_model.index(True) + 1
    read = {node.id for node in _walk(body[:cut]) if isinstance(node, ast.Name)}
    if read & _bound_names(body[cut:]) and any(isinstance(node, ast.FunctionDef) for node in _walk(body[:cut])):
        return None  # its functions might read globals that stay behind
    imports = [text for text in texts[:cut] if text.startswith(("import ", "from "))]
    names = random.choice(["*", ", ".join(sorted(_bound_names(body[:cut]))) or "*"])
    script = "".join([*imports, f"from moved import {names}\n", *texts[cut:]])
    return case._replace(files={"train.py": script, "moved.py": "".join(texts[:cut])})


def turn_into_notebook(case, random):
    others = {name: text for name, text in case.files.items() if name != "train.py"}
    if case.cells or others == case.files or any(re.search(r"(from|import) train\b", text) for text in others.values()):
        return None
    cells = ["%matplotlib inline\n!pip install keras\n"]
    for statement in ast.parse(case.files["train.py"]).body:
        if random.random() < 0.6:
            cells.append(random.choice(["", "", "%%time\n"]))
        cells[-1] += ast.unparse(statement) + "\n"
    return case._replace(files=others, cells=cells)


def count_hideable(case):
    return len(_hideable(_parse(case)))


def hide_expression(case, index, template):
    """Replaces an expression by the template, in which `{}` stands for the expression."""
    trees = _parse(case)
    slot = _hideable(trees)[index]
    slot.put(ast.Name(template.format(f"({ast.unparse(slot.get())})")))
    return _unparse(case, trees)


def mutate(case, random):
    """A program that is still Python, and is probably nonsense."""
    trees = _parse(case)
    for _ in range(random.randint(1, 4)):
        random.choice([_mutate_expression, _mutate_expression, _mutate_arguments, _mutate_block])(trees, random)
    return _unparse(case, trees)


def _mutate_expression(trees, random):
    if slots := expression_slots(trees):
        slot, other = random.choice(slots), copy.deepcopy(random.choice(slots).get())
        odd = ast.parse(random.choice(ODD_VALUES).strip(), mode="eval").body
        either = ast.IfExp(ast.Call(ast.Name("opaque"), [], []), slot.get(), random.choice([odd, other]))
        slot.put(random.choice([odd, odd, other, either, ast.List([slot.get()]), ast.Subscript(slot.get(), odd)]))


def _mutate_arguments(trees, random):
    if calls := [node for node in _walk(trees) if isinstance(node, ast.Call)]:
        call = random.choice(calls)
        values = call.args + [keyword.value for keyword in call.keywords]
        call.args, call.keywords = random.choice(
            [
                ([], []),
                (call.args[1:], call.keywords),
                (values[::-1], []),
                ([ast.Starred(ast.List(call.args))], call.keywords),
                (call.args[:1], [ast.keyword(None, ast.Name("options"))]),
            ]
        )


def _mutate_block(trees, random):
    if blocks := [node.body for node in _walk(trees) if isinstance(getattr(node, "body", None), list) and node.body]:
        block = random.choice(blocks)
        index = random.randrange(len(block))
        (wrapper,) = ast.parse(random.choice(["if opaque(): 0", "while opaque(): 0", "for _ in (1, 2): 0"])).body
        wrapper.body = [block[index]]
        block[index] = random.choice([ast.Pass(), wrapper, copy.deepcopy(random.choice(block))])


class Slot:
    """Where an expression stands in its parent."""

    def __init__(self, holder, key):
        self.holder, self.key = holder, key

    def get(self):
        return self.holder[self.key]

    def put(self, node):
        self.holder[self.key] = node


def expression_slots(trees):
    """Every place where a value is read and any other expression could stand, parents first."""
    nodes = _walk(trees)
    fixed = set(_walk(node for node in nodes if isinstance(node, ast.JoinedStr | ast.pattern)))
    slots = []
    for node in nodes:
        for field, value in vars(node).items():
            slots += (
                [Slot(value, n) for n in range(len(value))] if isinstance(value, list) else [Slot(vars(node), field)]
            )
    return [slot for slot in slots if _is_value(slot.get()) and slot.get() not in fixed]


def _is_value(node):
    if isinstance(node, ast.Tuple) and any(isinstance(item, ast.Slice) for item in node.elts):
        return False
    is_written = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
    return isinstance(node, ast.expr) and not is_written and not isinstance(node, ast.Starred | ast.Slice)


def _hideable(trees):
    """Without the `model` of `model.add(...)`, `extend(model)` or `model.fc = ...`, another model is built.

    So those stay, as do decorators: one that cannot be read is taken to change nothing.
    """
    kept = set()
    for node in _walk(trees):
        kept.update(_walk(getattr(node, "decorator_list", ())))
        is_target = isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
        part = node.value if is_target or isinstance(node, ast.Expr) else None
        while part is not None:
            kept.add(part)
            if isinstance(part, ast.Call) and isinstance(part.func, ast.Name):
                kept.update(argument for argument in part.args if isinstance(argument, ast.Name))
            is_link = isinstance(part, ast.Attribute | ast.Subscript)
            part = part.func if isinstance(part, ast.Call) else part.value if is_link else None
    return [slot for slot in expression_slots(trees) if slot.get() not in kept]


def _bound_names(statements):
    names = set()
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.add(statement.name)
        else:
            stored = (node for node in ast.walk(statement) if isinstance(getattr(node, "ctx", None), ast.Store))
            names.update(node.id for node in stored if isinstance(node, ast.Name))
    return names


def _words(node):
    for _, value in ast.iter_fields(node):
        for text in value if isinstance(value, list) else [value]:
            yield from re.findall(r"\w+", text) if isinstance(text, str) else ()


def _walk(trees):
    return [node for tree in trees for node in ast.walk(tree)]


def _parse(case):
    return [ast.parse(text) for _, _, text in case.sources()]


def _unparse(case, trees):
    texts = [ast.unparse(ast.fix_missing_locations(tree)) + "\n" for tree in trees]
    return case._replace(files=dict(zip(case.files, texts, strict=False)), cells=texts[len(case.files) :])
