"""The experiment's figures, as SVG."""

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

# Blue and orange stay apart for colour-blind readers.
OUTCOME_COLOURS = {"right": "#0072b2", "undecided": "#c8ccd0", "wrong": "#d55e00"}
SERIES_STYLES = [("#0072b2", "o"), ("#d55e00", "s"), ("#009e73", "^")]
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "kbedit",  # the same figures give the same file
    "font.size": 9,
    "figure.constrained_layout.w_pad": 0.15,  # the reader's font may be wider
    "axes.spines.top": False,
    "axes.spines.right": False,
}


@matplotlib.rc_context(STYLE)
def plot_answers(results, path):
    """`results` holds, for each problem, each system's result."""
    figure = Figure(figsize=(10, 6), layout="constrained")
    grid = figure.subplots(3, 2, sharex=True).T.flat
    for axes, (problem, by_system) in zip(grid, results.items(), strict=True):
        left = [0] * len(by_system)
        for outcome, colour in OUTCOME_COLOURS.items():
            shares = [getattr(result, outcome) for result in by_system.values()]
            bars = axes.barh(list(by_system), shares, left=left, color=colour, label=outcome)
            labels = [f"{share:.0%}" if share >= 0.07 else "" for share in shares]
            ink = "black" if outcome == "undecided" else "white"
            axes.bar_label(bars, labels, label_type="center", color=ink)
            left = [start + share for start, share in zip(left, shares, strict=True)]
        axes.set(title=problem, xlim=(0, 1))
        axes.invert_yaxis()
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, metadata={"Date": None})


@matplotlib.rc_context(STYLE)
def plot_cutoffs(sweeps, path):
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    grid = figure.subplots(1, len(sweeps), sharex=True, sharey=True)
    for axes, (title, points) in zip(grid, sweeps.items(), strict=True):
        names = dict.fromkeys(point.series for point in points)
        for name, (colour, marker) in zip(names, SERIES_STYLES, strict=True):
            line = [(0, 0), *((p.work_saved, p.error) for p in points if p.series == name)]
            axes.plot(*zip(*line, strict=True), color=colour, marker=marker, label=name)
        axes.set(title=title, xlabel="work saved")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    grid[0].set_ylabel("mean error in the ends of a range")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, metadata={"Date": None})
