"""Time warpseek and its peers, check that their answers agree, and hold the figures against the targets."""

import argparse
import contextlib
import datetime
import functools
import importlib
import pkgutil
import sys
import time
import traceback
from pathlib import Path

from . import groups
from .environments import CPUS, ROOT, hardware
from .harness import Bench
from .results import Group, Run

GROUPS = [module.name for module in pkgutil.iter_modules(groups.__path__)]


def parse():
    # Without AVX-512, the native code already is the AVX2 code, or else the machine cannot run it.
    cpus = [cpu for cpu in CPUS if cpu != "avx2" or hardware()["vectors"] == "AVX-512"]
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)} (default: all)")
    parser.add_argument("--quick", action="store_true", help="a few small cases of each group, on the native CPU")
    parser.add_argument("--seed", type=int, default=0, help="picks the generated data and the queries (default: 0)")
    parser.add_argument("--cpu", action="append", choices=cpus, help="compile for this CPU; may be repeated")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data", help="the real data's folder")
    parser.add_argument("--further", type=Path, metavar="FOLDER", help="data that nothing was tuned on")
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "bench.json", help="where to save the run")
    options = parser.parse_args()
    if unknown := [name for name in options.groups if name not in GROUPS]:
        parser.error(f"no group is called {unknown[0]}; choose from {', '.join(GROUPS)}")
    if options.further and not [*options.further.glob("*/*_TRAIN.*"), *options.further.glob("signals/*.npy")]:
        parser.error(f"{options.further} has nothing such as ucr/NAME_TRAIN.tsv, uea/NAME_TRAIN.ts or signals/ECG.npy")
    options.cpu = options.cpu or (["native"] if options.quick else cpus)
    return options


def run_group(run, name, options):
    module = importlib.import_module(f"{groups.__name__}.{name}")
    group = run.groups[name] = Group(module.__doc__.splitlines()[0].rstrip("."))
    print(f"\n{name}: {group.title}", flush=True)
    save = functools.partial(run.save, options.out)
    start = time.perf_counter()
    bench = Bench(run, group, data=options.data.resolve(), further=options.further, cpus=options.cpu, save=save)
    with contextlib.closing(bench):
        try:
            module.run(bench)
        except Exception:  # The other groups are still worth their time.
            bench.check(False, traceback.format_exc())
    group.seconds = time.perf_counter() - start
    save()


def print_summary(run):
    print("\nTargets" + (" (from the quick subset, so only a hint)" if run.quick else ""))
    for name, group in run.groups.items():
        print(f"\n{name} ({group.seconds:.0f} s)")
        for target, cpus in group.by_target().items():
            for cpu, cases in cpus.items():
                figure = target.figure(cases)
                basis = f" ({target.summary} of {len(cases)})" if len(cases) > 1 else ""
                columns = f"{target.verdict(figure):<6} {target.show(figure):>14} {target.goal():>14}  {cpu:<7}"
                print(f"  {columns}  {target.name}{basis}")
        for what in group.skipped:
            print(f"  Skipped: {what}")
        for failure in group.failures:
            print(f"  FAILED: {failure.splitlines()[-1]}")


def main():
    options = parse()
    run = Run(datetime.date.today().isoformat(), options.seed, options.quick, hardware())
    print(", ".join(f"{name}: {value}" for name, value in run.hardware.items()))
    for name in options.groups or GROUPS:
        run_group(run, name, options)
    print_summary(run)
    print(f"\nSaved in {options.out}")
    return int(any(group.failures for group in run.groups.values()))


if __name__ == "__main__":
    sys.exit(main())
