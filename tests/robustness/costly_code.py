"""Code that would take for ever, or all the memory, if it were followed naively. Each piece leaves a `value`."""

from textwrap import indent


def lines(template, count):
    """The template once for each `n`, with `{next}` for n + 1."""
    return "".join(template.format(n=n, next=n + 1) + "\n" for n in range(count))


def chain(template, count, separator):
    return separator.join(template.format(n=n) for n in range(count))


def nested(header, depth, body):
    for n in range(depth):
        body = f"{header.format(n=n)}\n{indent(body, ' ')}"
    return body + "\n"


def doubled(start, step):
    return f"value = {start}\n" + f"{step}\n" * 60


RECURSION = {
    "recursion": "def f(n):\n    return f(n + 1)\nvalue = f(0)\n",
    "mutual recursion": "def f(n):\n    return g(n) + g(n)\ndef g(n):\n    return f(n) + f(n)\nvalue = f(0)\n",
    "Fibonacci": "def f(n):\n    return n if n < 2 else f(n - 1) + f(n - 2)\nvalue = f(90)\n",
    "self-application": "value = (lambda f: f(f))(lambda f: f(f))\n",
    "recursive generator": "def f():\n    yield 1\n    yield from f()\n    yield from f()\nvalue = list(f())\n",
    "recursive constructor": "class A:\n    def __init__(self):\n        self.a, self.b = A(), A()\nvalue = A()\n",
    "recursive property": "class A:\n    @property\n    def a(self):\n        return self.a\nvalue = A().a\n",
    "recursive __getattr__": "class A:\n    def __getattr__(self, name):\n        return self.b\nvalue = A().a\n",
    "object that is its own __call__": "class A:\n    pass\nA.__call__ = A()\nvalue = A()()\n",
    "object that is its own iterator": "class A:\n    def __iter__(self):\n        return self\nvalue = list(A())\n",
    "exponential call tree": lines("def f{n}():\n    return f{next}() + f{next}()", 35) + "value = f0()\n",
    "chain of 2,000 functions": lines("def f{n}():\n    return f{next}()", 2000) + "value = f0()\n",
    "chain of 500 subclasses": "class C0:\n    a = 1\n"
    + lines("class C{next}(C{n}): pass", 500)
    + "value = C500().a\n",
    "ladder of diamonds": "class A0: pass\nclass B0: pass\n"
    + lines("class A{next}(A{n}, B{n}): pass\nclass B{next}(A{n}, B{n}): pass", 40)
    + "value = A40().missing\n",
}
BRANCHES = {
    "40 ifs on one name": "value = 0\n" + lines("if flag{n}:\n    value += 2 ** {n}", 40),
    "40 ifs on one list": "value = []\n" + lines("if flag{n}:\n    value.append({n})", 40) + "value = sum(value)\n",
    "40 ifs on the front of a list": "value = []\n" + lines("if flag{n}:\n    value = [{n}, *value]", 40),
    "list filtered 40 times": "value = [a, b, c]\n" + lines("if flag{n}:\n    value = [v for v in value if v]", 40),
    "40 ifs on one dict": "value = {}\n"
    + lines("if flag{n}:\n    value['k{n}'] = {n}", 40)
    + "value = dict(**value)\n",
    "40 ifs that meet in a sum": lines("v{n} = 1 if flag{n} else 2", 40) + f"value = {chain('v{n}', 40, ' + ')}\n",
    "40 ifs that meet in a call": lines("v{n} = 1 if flag{n} else 2", 40) + f"value = max({chain('v{n}', 40, ', ')})\n",
    "40 ifs that meet in a string": lines("v{n} = 'a' if flag{n} else 'b'", 40)
    + f"value = f'{chain('{{v{n}}}', 40, '')}'\n",
    "40 pairs in one test": f"value = 1 if {chain('(a{n} or b{n})', 40, ' and ')} else 2\n",
    "test built on itself": "value = flag\n" + lines("value = (value and a{n}) or (not value and b{n})", 60),
    "1,000 elifs on a name": "if key == -1:\n    value = 0\n" + lines("elif key == {n}:\n    value = {n}", 1000),
    "1,000 unrelated elifs": "if flag:\n    value = 0\n" + lines("elif flag{n}:\n    value = {n}", 1000),
    "1,000 match cases": "match key:\n" + lines("    case {n}:\n        value = {n}", 1000),
    "1,000 ors": f"value = {chain('flag{n}', 1000, ' or ')}\n",
    "1,000 comparisons": f"value = {chain('v{n}', 1000, ' < ')}\n",
    "500 early returns": "def f(key):\n" + lines("    if key == {n}:\n        return {n}", 500) + "value = f(key)\n",
    "500 guards": lines("if flag{n}:\n    raise ValueError", 500) + "value = 1\n",
    "200 continues": "for value in range(9):\n" + lines("    if flag{n}:\n        continue", 200),
    "100 fallbacks": lines("try:\n    value = load{n}(value)\nexcept OSError:\n    value = [value, make{n}()]\n", 100),
}
SIZES = {
    "long range": "value = 0\nfor i in range(10**9):\n    value += i\n",
    "range beyond a machine word": "value = len(range(-(2**63), 2**63))\n",
    "long range made real": "value = sum(list(range(10**9))), sorted(range(10**9)), [*range(10**9)]\n",
    "long comprehension": "value = [i * j for i in range(10**9) for j in range(10**9)]\n",
    "endless loop": "value = 1\nwhile True:\n    value += value\n    if done():\n        break\n",
    "tower of powers": "value = 10**10**10\n",
    "powers in disguise": "value = pow(10, pow(10, 10)), round(1, -(10**9)), 1 << 10**10\n",
    "infinities": "value = int(1e999), round(1e999 - 1e999), 2.0**5000, range(int(1e308)), 1 / 0, (-1) ** 0.5\n",
    "5,000 digits": f"value = str(0x{'f' * 5000}), int('9' * 100 * 50)\n",
    "long list": "value = [0] * 10**9\n",
    "long tuple": "value = 10**9 * (0,)\n",
    "long string": "value = 'a' * 10**10\n",
    "wide formats": "value = '%9999999999d' % 1, f'{1:9999999999}', '{:9999999999}'.format(1), 'a'.zfill(10**10)\n",
    "large arrays": "import numpy as np\nvalue = np.eye(10**9)[np.arange(10**9)], np.zeros([1] * 9000)\n",
    "squared number": doubled("3", "value = value * value"),
    "doubled string": doubled("'a'", "value += value"),
    "doubled f-string": doubled("'a'", "value = f'{value}{value}'"),
    "joined string": doubled("'a'", "value = value.join([value, value, value])"),
    "doubled path": "from pathlib import Path\n" + doubled("Path('a')", "value = value / value"),
    "joined path": "import os\n" + doubled("'a'", "value = os.path.join(value, value)"),
    "doubled list": doubled("[0]", "value = value + value"),
    "extended list": doubled("[0]", "value.extend(value)"),
    "list added in place": doubled("[0]", "value += value"),
    "unpacked list": doubled("[0]", "value = [*value, *value]"),
    "doubled tuple": doubled("(0,)", "value = value + value"),
    "doubled arguments": "def f(*a):\n    return a\n" + doubled("(0,)", "value = f(*value, *value)"),
    "list that grows as it is read": "value = [0]\nfor item in value:\n    value.append(item)\n",
}
_USES = "print(value)\nvalue == value\nvalue in [value]\nimport copy, numpy\ncopy.deepcopy(value)\nnumpy.array(value)\n"
STRUCTURES = {
    "list in itself": "value = []\nvalue.append(value)\n" + _USES,
    "dict in itself": "value = {}\nvalue['a'] = value\n" + _USES,
    "object in itself": "class A:\n    pass\nvalue = A()\nvalue.a = value\n" + _USES,
    "tree of lists": doubled("[0]", "value = [value, value]") + _USES,
    "tree of tuples": doubled("(0,)", "value = (value, value)") + _USES,
    "tree of dicts": doubled("{}", "value = {'a': value, 'b': value}") + _USES,
    "tree of tuples as a key": doubled("(0,)", "value = (value, value)") + "{value: 1}[value]\n",
    "trees of tuples on two paths": doubled("(0,)", "value = (value, value)")
    + "other = value\n"
    + doubled("(1,)", "value = (value, value)")
    + "value = value if flag else other\n",
    "tree of unknown values": doubled("load()", "value = mix(value, value) + value") + _USES,
    "1,000-term sum": f"value = {chain('{n}', 1000, ' + ')}\n",
    "1,000-term unknown sum": f"value = {chain('v{n}', 1000, ' + ')}\n",
    "2,000 links of calls": f"value = start{'.step()' * 1000}\n",
    "2,000 attributes": f"value = start{'.part' * 2000}\n",
    "nested brackets": f"value = {'[' * 150}0{']' * 150}\n",
    "nested calls": f"def f(a):\n    return a\nvalue = {'f(' * 150}0{')' * 150}\n",
    "nested ifs": nested("if flag{n}:", 90, "value = 1"),
    "nested loops": nested("for i{n} in (1, 2, 3):", 18, "value = 1"),
    "nested counting loops": nested("for i{n} in range(2):", 18, "value = 1"),
    "nested functions": nested("def f{n}():", 90, "pass") + "value = f89()\n",
}
_TORCH = "import torch\nfrom torch import nn\n"
MODELS = {
    "Keras model in itself": "value = keras.Sequential()\nvalue.add(value)\nvalue.compile(loss='mse')\nvalue(x)\n",
    "tree of Keras models": doubled("keras.layers.Dense(2)", "value = keras.Sequential([value, value])")
    + "value.compile(loss='mse')\n",
    "40 optional Keras layers": "value = keras.Sequential()\n"
    + lines("if flag{n}:\n    value.add(keras.layers.Dense({next}))", 40)
    + "value.compile(loss='mse')\n",
    "tree of Keras outputs": doubled("keras.layers.Dense(2)(keras.Input((2,)))", "value = [value, value]")
    + "keras.Model(inputs, value).compile(loss='mse')\n",
    "PyTorch module in itself": _TORCH + "value = nn.Sequential()\nvalue.append(value)\nnn.MSELoss()(value(x), y)\n",
    "tree of PyTorch modules": _TORCH
    + doubled("nn.Linear(2, 2)", "value = nn.Sequential(value, value)")
    + "nn.MSELoss()(value.to('cpu').eval()(x), y)\n",
    "tree of tensors": _TORCH
    + doubled("nn.Linear(2, 2)(x)", "value = torch.cat([value, value]) + value")
    + "nn.MSELoss()(value, y)\n",
}
COSTLY = RECURSION | BRANCHES | SIZES | STRUCTURES | MODELS
