"""kbedit and its peers behind one small interface.

Making one imports the system and writes its program. `load` then goes from that text to every
conclusion, and `conclusions` gives {arguments: evidence for} for the workload's goal.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.workloads import DEFAULT_RULE


class Kbedit:
    def __init__(self, workload):
        from kbedit import loads

        self._loads, self._goal = loads, workload.goal
        facts = [atom if p == 1 else f"{atom} [{p}, 1]" for atom, p in workload.atoms()]
        self._text = "\n".join([workload.rules["kbedit"], *facts, ""])

    def load(self):
        self._base = self._loads(self._text)
        self._base.belief("anything")  # forward chaining waits for the first question

    def goal_beliefs(self):
        beliefs = self._base.reasoner.beliefs()
        return {atom.args: b for atom, b in beliefs.items() if atom.predicate == self._goal}

    def conclusions(self):
        return {args: belief.low for args, belief in self.goal_beliefs().items()}

    def add(self, predicate, individual):
        return self._base.tell(f"{predicate}({individual})")

    def retract(self, predicate, individual):
        return self._base.retract(f"{predicate}({individual})")

    def log_trial(self):
        return self._base.log_trial(DEFAULT_RULE, success=False)

    def change_g(self):
        return self._base.set(g=0.2)


class Clips:
    def __init__(self, workload):
        import clips

        self._environment, self._goal = clips.Environment(), workload.goal
        self._rules = workload.rules["clips"].splitlines()
        # CLIPS reads facts from a file several times faster than from a string.
        self._folder = TemporaryDirectory()
        self._facts = Path(self._folder.name, "facts.clp")
        self._facts.write_text("".join(f"({p} {' '.join(a)})\n" for p, a, _ in workload.facts))
        self._added = {}

    def load(self):
        for rule in self._rules:
            self._environment.build(rule)
        self._environment.load_facts(str(self._facts))
        self._environment.run()

    def conclusions(self):
        facts = self._environment.find_template(self._goal).facts()
        return {tuple(map(str, fact)): 1 for fact in facts}

    def add(self, predicate, individual):
        fact = self._environment.assert_string(f"({predicate} {individual})")
        self._added[predicate, individual] = fact
        self._environment.run()

    def retract(self, predicate, individual):
        self._added.pop((predicate, individual)).retract()
        self._environment.run()


class Clingo:
    def __init__(self, workload):
        import clingo

        self._control = clingo.Control()
        facts = [f"{atom}." for atom, _ in workload.atoms()]
        show = f"#show {workload.goal}/{workload.arity}."
        self._text = "\n".join([workload.rules["clingo"], show, *facts])

    def load(self):
        self._control.add(self._text)
        self._control.ground()
        with self._control.solve(yield_=True) as models:
            self._shown = models.model().symbols(shown=True)

    def conclusions(self):
        return {tuple(map(str, symbol.arguments)): 1 for symbol in self._shown}


class Problog:
    def __init__(self, workload):
        from problog import get_evaluatable
        from problog.program import PrologString

        self._compiler, self._read = get_evaluatable(), PrologString
        facts = [f"{atom}." if p == 1 else f"{p}::{atom}." for atom, p in workload.atoms()]
        query = f"query({workload.goal}({','.join('_' * workload.arity)}))."
        self._text = "\n".join([workload.rules["problog"], query, *facts])

    def load(self):
        self._results = self._compiler.create_from(self._read(self._text)).evaluate()

    def conclusions(self):
        return {tuple(map(str, term.args)): p for term, p in self._results.items()}


SYSTEMS = {"kbedit": Kbedit, "clips": Clips, "clingo": Clingo, "problog": Problog}
