"""Compare many random bases with the reasoner, and print the least base that shows each fault.

python -m tests.oracle rates groups --seeds 1000
"""

import argparse
from contextlib import suppress

from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import parse
from tests.oracle.families import FAMILIES
from tests.oracle.worlds import TooManyWorlds, Worlds

_MOST_WORLDS = 2_000  # past this, one base would take as long as a thousand others


def disagreements(lines):
    """{atom: (the reasoner's answer, the enumerator's)}, forward or else backward."""
    statements = parse(lines)
    worlds, reasoner = Worlds(statements, _MOST_WORLDS), Reasoner(statements)
    try:
        return worlds.differences(reasoner.beliefs()) or {
            f"backward {atom}": pair
            for atom, pair in worlds.differences(
                {atom: reasoner.ask(Literal(atom))[0].belief for atom in worlds.verdicts}
            ).items()
        }
    except ReasoningError:
        assert "forbidden loop" in worlds.seen
        return {}


def _is_needed(line, others):
    """Without a score, or a rule that another line names, the base would be in error."""
    name, colon, _ = line.partition(":")
    return line.startswith("score ") or (colon and any(name in each.split() for each in others))


def shrunk(lines):
    for index, line in enumerate(lines):
        fewer = lines[:index] + lines[index + 1 :]
        with suppress(TooManyWorlds):
            if not _is_needed(line, fewer) and disagreements(fewer):
                return shrunk(fewer)
    return lines


def main():
    families = {generate.__name__: generate for generate in FAMILIES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=families, help=", ".join(families))
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--show", type=int, default=3, help="how many faults of a family to print")
    args = parser.parse_args()
    for name in args.families:
        seeds = range(args.first, args.first + args.seeds)
        failing, unlisted = [], 0
        for seed in seeds:
            try:
                failing += [seed] * bool(disagreements(families[name](seed)))
            except TooManyWorlds:
                unlisted += 1
        note = f" ({unlisted} more had too many worlds)" * bool(unlisted)
        print(
            f"{name}: {len(failing)} of {args.seeds - unlisted} disagree{note}",
            *failing[:20],
            flush=True,
        )
        for seed in failing[: args.show]:
            lines = shrunk(families[name](seed))
            print(f"\n# seed {seed}", *lines, sep="\n")
            for atom, pair in disagreements(lines).items():
                found, expected = ([round(x, 6) for x in side] for side in pair)
                print(f"# {atom}: {found}, but by worlds {expected}")


if __name__ == "__main__":
    main()
