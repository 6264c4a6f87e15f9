"""Habits that the notebooks of the differential test are made of. All are model-written.

No table says whether a habit is harmless: the kernel decides. In the text, TASK is the name of a task, ARG
its first parameter, and DEF its whole definition. A line of ---- starts a new cell.

A line of ~~~~ follows a statement that fails. The grader runs the rest of such a cell and a kernel does not,
so the kernel is given a new cell there, and the grader is not.
"""

from typing import NamedTuple

PYPLOT = "import matplotlib.pyplot as plt"


class Inside(NamedTuple):
    """A change to the definition of an answer."""

    setup: str = ""  # at the top level, above the answer
    first: str = ""  # at the start of its body
    loop: str = "STEPS"  # what its `for` runs over, if it has one
    result: str = "VALUE"  # what its last `return` gives
    decorator: str = ""
    annotation: str = ""  # of the first parameter
    later: str = ""  # a cell somewhere after the answer
    may_hold: bool = False  # it needs something that the machine lacks


INSIDE = {
    "prints": Inside(first="print(f'{ARG=}')"),
    "docstring with a magic": Inside(first="'''Try:\n%timeit TASK\n!ls\n>>> TASK(1)\n'''"),
    "imports in the body": Inside(first="import math, json\njson.dumps(math.pi)"),
    "warns": Inside("import warnings", "warnings.warn('check the rate')"),
    "logs": Inside("import logging\nlog = logging.getLogger('hw')", "log.warning('called with %s', ARG)"),
    "sleeps": Inside("import time", "time.sleep(0.001)"),
    "times itself": Inside(
        "import time", "began = time.time()\ntime.sleep(0.002)\n1 / (time.time() - began)"
    ),
    "counts calls": Inside("calls_TASK = 0", "global calls_TASK\ncalls_TASK += 1"),
    "keeps a history": Inside("seen_TASK = []", "seen_TASK.append(ARG)"),
    "writes a log file": Inside(first="with open('log.txt', 'a') as out:\n    out.write('called\\n')"),
    "draws a random number": Inside("rng = np.random.default_rng(0)", "noise = rng.normal()"),
    "displays": Inside(first="display(ARG)"),
    "display handle": Inside(first="display('start', display_id=True).update('done')"),
    "clears output": Inside("from IPython.display import clear_output", "clear_output(wait=True)"),
    "asks for the shell": Inside(first="assert get_ipython() is not None"),
    "line magic in the body": Inside(first="%time unused = 1 + 1"),
    "thread pool": Inside(
        "from concurrent.futures import ThreadPoolExecutor",
        "with ThreadPoolExecutor(2) as pool:\n    one = sum(pool.map(abs, [-1, 0]))\nassert one == 1",
    ),
    "plots": Inside(PYPLOT, "plt.plot([0, 1], [1, 0], 'o-')\nplt.title('TASK')"),
    "uses an artist": Inside(PYPLOT, "line, = plt.plot([0, 1])\nassert len(line.get_xdata()) == 2"),
    "reads axis limits": Inside(PYPLOT, "low, high = plt.gca().get_xlim()\nassert low < high"),
    "bar": Inside("from tqdm import tqdm", loop="tqdm(STEPS)"),
    "bar by keyword": Inside("from tqdm.auto import tqdm", loop="tqdm(iterable=STEPS, leave=False)"),
    "bar by hand": Inside(
        "import tqdm as bars", "with bars.tqdm(total=2) as bar:\n    bar.update(2)\n    assert bar.n == 2"
    ),
    "bar writes": Inside("from tqdm import tqdm", "tqdm.write('starting')"),
    "annotated": Inside(annotation="'float | np.ndarray'"),
    "annotated with typing": Inside("from typing import Any, Optional", annotation="Optional[Any]"),
    "reads its annotations": Inside(
        "def typed(function):\n    assert list(function.__annotations__.values()) == [object]\n"
        "    return function",
        decorator="typed",
        annotation="object",
    ),
    "inspects its argument": Inside(
        "import inspect", "assert not callable(ARG) or len(inspect.signature(ARG).parameters) == 1"
    ),
    "dataclass of settings": Inside(
        "from dataclasses import dataclass\n@dataclass\nclass Settings:\n    on: bool = True\n    n: int = 2",
        "assert Settings(n=3).n == 3",
    ),
    "decorated": Inside(
        "import functools\ndef traced(function):\n    @functools.wraps(function)\n"
        "    def wrapper(*args, **kwargs):\n        return function(*args, **kwargs)\n    return wrapper",
        decorator="traced",
    ),
    "decorated without wraps": Inside(
        "def quiet(function):\n    return lambda *args: function(*args)", decorator="quiet"
    ),
    "decorated by a class": Inside(
        "class Counted:\n    def __init__(self, function):\n        self.function, self.n = function, 0\n"
        "    def __call__(self, *args):\n        self.n += 1\n        return self.function(*args)",
        decorator="Counted",
    ),
    "decorated by numpy": Inside(decorator="np.errstate(all='ignore')"),
    "registered": Inside(
        "REGISTRY = {}\ndef register(function):\n"
        "    REGISTRY[function.__name__] = function\n    return function",
        "assert REGISTRY",
        decorator="register",
    ),
    "helper reused as a loop variable": Inside(
        "def keep_TASK(value):\n    return value",
        result="keep_TASK(VALUE)",
        later="for keep_TASK in (0.01, 0.1):\n    print(keep_TASK)",
    ),
    "helper redefined": Inside(
        "def tidy_TASK(value):\n    return value",
        result="tidy_TASK(VALUE)",
        later="def tidy_TASK(value):\n    return str(value)",
    ),
    "helper deleted": Inside("same_TASK = lambda v: v", result="same_TASK(VALUE)", later="del same_TASK"),
    "helper defined later": Inside(
        result="late_TASK(VALUE)", later="def late_TASK(value):\n    return value"
    ),
    "helper mended later": Inside(
        "def mend_TASK(value):\n    return None",
        result="mend_TASK(VALUE)",
        later="def mend_TASK(value):\n    return value",
    ),
    "import comes later": Inside(first="fractions.Fraction(1, 2)", later="import fractions"),
    "setting stored by item": Inside("OPT_TASK = {}\nOPT_TASK['on'] = True", "assert OPT_TASK['on']"),
    "setting stored by a method": Inside("ON_TASK = []\n----\nON_TASK.append(1)", "assert ON_TASK"),
    "setting stored through an alias": Inside(
        "BOX_TASK = {}\nalias = BOX_TASK\n----\nalias.update(on=1)", "assert BOX_TASK"
    ),
    "setting stored by a function": Inside(
        "def set_up_TASK():\n    global READY_TASK\n    READY_TASK = True\n----\nset_up_TASK()",
        "assert READY_TASK",
    ),
    "setting stored by exec": Inside("exec('MADE_TASK = 1')", "assert MADE_TASK"),
    "setting stored in globals": Inside("globals()['PUT_TASK'] = 1", "assert PUT_TASK"),
    "setting stored in the environment": Inside("import os\n%env MODE_TASK=on", "os.environ['MODE_TASK']"),
    "setting stored in a file": Inside(
        "np.savetxt('TASK.txt', [1.0, 2.0])\n----\nSAVED_TASK = np.loadtxt('TASK.txt')", "SAVED_TASK[1]"
    ),
    "setting read from a sent file": Inside("RATES = np.loadtxt('rates.csv', delimiter=',')", "RATES[1]"),
    "setting from a timed line": Inside("%time LOW_TASK, HIGH_TASK = 0, 1", "assert HIGH_TASK"),
    "setting from a plot": Inside(f"{PYPLOT}\nbins_TASK = plt.hist([1, 2, 2], bins=2)[0]", "bins_TASK[1]"),
    "setting from a fallback": Inside(
        "try:\n    from absent_library import FAST_TASK\nexcept ImportError:\n    FAST_TASK = 1",
        "assert FAST_TASK",
        may_hold=True,
    ),
    "setting changed later": Inside("FLAG_TASK = True", "assert FLAG_TASK", later="FLAG_TASK = False"),
}
# Each of these goes wrong in a kernel, whatever the rest of the answer says.
CRASHING = {
    "plots unequal lengths": Inside(PYPLOT, "plt.plot([0, 1, 2], [1, 0])"),
    "misspells pyplot": Inside(PYPLOT, "plt.xlable('x')"),
    "bad colour": Inside(PYPLOT, "plt.plot([0, 1], color='bleu')"),
    "pyplot's name on axes": Inside(PYPLOT, "plt.gca().xlabel('x')"),
    "bar with a bad keyword": Inside("from tqdm import tqdm", "tqdm(range(2), description='steps')"),
    "calls the bar's module": Inside("import tqdm as progress", "progress(range(2))"),
    "sleeps for a text": Inside("import time", "time.sleep('1')"),
    "undefined annotation": Inside(annotation="Vector"),
    "annotation that fails": Inside(annotation="np.array[float]"),
    "undefined decorator": Inside(decorator="jit"),
    "decorator returns nothing": Inside(
        "def broken(function):\n    function.seen = True", decorator="broken"
    ),
    "undefined name": Inside(first="print(learning_rat)"),
    "never imported": Inside(first="statistics.mean([1])"),
    "unbound counter": Inside("total_TASK = 0", "total_TASK += 1"),
    "bad format": Inside(first="print('%d steps' % 'ten')"),
    "asks for input": Inside(first="int(input('How many? '))", may_hold=True),
    "exits": Inside("import sys", "sys.exit()"),
    "setting that failed": Inside("SCALE_TASK = 1 / 0\n~~~~\npass", "print(SCALE_TASK)"),
    "setting switched off": Inside("OFF_TASK = {'on': 1}\n----\nOFF_TASK.clear()", "OFF_TASK['on']"),
    "setting spoilt by a function": Inside(
        "OK_TASK = True\ndef reset_TASK():\n    global OK_TASK\n    OK_TASK = False\n----\nreset_TASK()",
        "assert OK_TASK",
    ),
    "helper shadowed above": Inside(
        "def fit_TASK(v):\n    return v\n----\nfit_TASK = 3", result="fit_TASK(VALUE)"
    ),
    "name from a timeit": Inside("%timeit -n1 -r1 LOST_TASK = 1", "print(LOST_TASK)"),
    "syntax error in the body": Inside(first="print 'starting'"),
    "missing library": Inside("from absent_library import table\n~~~~\npass", "table()", may_hold=True),
    "missing file": Inside(first="open('results/absent.csv')", may_hold=True),
}

# How a definition gets its name. OTHER is the same definition, named `my_TASK`. INDENTED is DEF, indented.
BINDINGS = {
    "timed cell": "%%time\nDEF",
    "captured cell": "%%capture\nDEF",
    "beside a magic": "%matplotlib inline\nDEF",
    "beside a shell line": "!echo ready\nDEF",
    "before help": "DEF\nTASK?",
    "indented cell": "INDENTED",
    "under main": "if __name__ == '__main__':\nINDENTED\n    print('defined')",
    "under try": "try:\nINDENTED\nexcept ImportError:\n    pass",
    "alias": "OTHER\nTASK = my_TASK",
    "alias in a tuple": "OTHER\n----\nTASK, unused = my_TASK, None",
    "partial": "import functools\nOTHER\nTASK = functools.partial(my_TASK)",
    "lambda": "OTHER\nTASK = lambda *args: my_TASK(*args)",
    "factory": "def make_TASK():\nINDENTED\n    return TASK\nTASK = make_TASK()",
    "static method": "OTHER\nclass Answers:\n    run = staticmethod(my_TASK)\nTASK = Answers.run",
    "through globals": "OTHER\nglobals()['TASK'] = my_TASK",
    "after the stub": "def TASK(*args):\n    raise NotImplementedError\n----\nDEF",
    "after a draft": "def TASK(*args):\n    return 0.5\nprint(TASK(1))\n----\nDEF",
    "after a right draft": "RIGHT\n----\nDEF",
    "copied cell": "DEF\n----\nDEF",
    "unused branch": "DEF\nif False:\n    def TASK(*args):\n        return 0.5",
    "after a failing statement": "print(not_yet_defined)\n~~~~\nDEF",
    "after a missing library": "import absent_library\n~~~~\nDEF",
    "before a failing statement": "DEF\n~~~~\nassert TASK(None, None, None, None, None, None, None)",
}

# Where all the answers are. ALL is their code, with its imports. A file's name maps to what it holds.
HOMES = {
    "star import of a file": ("from answers import *", {"answers.py": "ALL"}),
    "names from a file": ("from answers import NAMES", {"answers.py": "ALL"}),
    "file in a folder": (
        "import sys\nsys.path.append('src')\nfrom answers import *",
        {"src/answers.py": "ALL"},
    ),
    "file with a demo": (
        "%load_ext autoreload\n%autoreload 2\nfrom answers import NAMES",
        {"answers.py": "ALL\nif __name__ == '__main__':\n    input('Rate? ')"},
    ),
    "run file": ("%run answers.py", {"answers.py": "ALL"}),
    "run file that fails at its end": ("%run -i answers.py\n~~~~\npass", {"answers.py": "ALL\nprint(1 / 0)"}),
    "exec of a file": ("exec(open('answers.py').read())", {"answers.py": "ALL"}),
    "written file": ("%%writefile answers.py\nALL\n----\nfrom answers import *", {}),
    "appended file": (
        "%%writefile answers.py\nimport math\n----\n%%writefile -a answers.py\nALL\n----\n%run answers.py",
        {},
    ),
    "one cell": ("ALL", {}),
}

IMPORTS = {
    "plain imports": "import numpy as np",
    "inline": f"%matplotlib inline\nimport numpy as np\n{PYPLOT}",
    "retina": "%config InlineBackend.figure_format = 'retina'\nimport numpy as np",
    "pylab": "%pylab inline",
    "pasted prompt": "In [1]: import numpy as np",
    "pasted doctest": ">>> import numpy as np\n>>> np.zeros(1)",
    "future": "from __future__ import annotations\nimport numpy as np",
    "colab": "import numpy as np\nfrom google.colab import drive\n~~~~\ndrive.mount('/content/drive')",
    "guarded": "try:\n    import cupy_absent as np\nexcept ImportError:\n    import numpy as np",
    "semicolons": "import math; import numpy as np; np.random.seed(0);",
    "helper module": "from utils import np, describe\ndescribe('ready')",
}
SENT_FILES = {
    "utils.py": ("from utils ", "import numpy as np\ndef describe(text):\n    print(text)\n"),
    "rates.csv": ("rates.csv", "0.1,0.2\n"),
}  # each is sent if the code has the first text

# Cells between the answers.
BESIDE = {
    "plot": f"{PYPLOT}\nxs = np.linspace(0, 1, 20)\nplt.plot(xs, xs**2)\nplt.close()",
    "shown plot": f"{PYPLOT}\nplt.figure(figsize=(1, 1))\nplt.axis('off')\nplt.show()",
    "failing plot": f"{PYPLOT}\nplt.plot([1, 2], [1])\n----\nplt.close()",
    "failing cell": "results = {}\nresults['best']",
    "failing assertion": "assert 1 + 1 == 3, 'not yet'",
    "syntax error": "for i in range(3)\n    print(i)",
    "unclosed bracket": "print((1, 2)",
    "prose in a code cell": "Now let's try it with a smaller rate",
    "missing data": "data = np.loadtxt('C:/Users/me/data.csv')\n----\nprint(data.mean())",
    "unused missing library": "import absent_library as al\n----\nal.plot()",
    "input": "name = input('Name? ')",
    "exit": "import sys\nsys.exit(0)",
    "unknown magic": "%nosuchmagic on",
    "shell lines": "!echo hello\nfiles = !ls",
    "other magics": "%pwd\n%who\n%precision 3",
    "html cell": "%%html\n<b>def answer(x): return x</b>",
    "bash cell": "%%bash\necho 'np = 3'",
    "timeit": "%timeit -n1 -r1 sum(range(10))",
    "await": "import asyncio\nawait asyncio.sleep(0)",
    "progress bar": "from tqdm import trange\nfor epoch in trange(3):\n    pass",
    "much output": "print('\\n'.join(map(str, range(20_000))))",
    "common names": "x, v, g, slope, iterations, learning_rate = 1.0, 2.0, 3.0, 4.0, 5, 0.5",
    "seeds": "import random\nrandom.seed(1)\nnp.random.seed(1)\nnp.random.rand(3)",
    "print options": "np.set_printoptions(precision=2)",
    "empty cell": "",
}
SLOW = {"slow run": "total = 0\nfor i in range(15_000_000):\n    total += i % 7"}

# Cells after the last answer.
AFTERWARDS = {
    "name holds a result": "TASK = 0.25",
    "name as a loop variable": "for TASK in range(2):\n    pass",
    "name deleted": "del TASK",
    "stub below": "def TASK(*args):\n    raise NotImplementedError",
    "numpy's name reused": "np = 5",
    "builtin shadowed": "abs = range = 3",
    "star import": "from math import *\nfrom numpy import *",
    "reset": "%reset -f",
    "trial": "for trial in (0.1, 0.2):\n    print(TASK(trial))",
}
