import functools
import itertools
import subprocess
import sys
import threading
import time

import pytest

from warpseek.inputs.options import as_threads
from warpseek.runners.progress import Progress
from warpseek.runners.threads import chain_in_order, map_in_order


def workers():
    return [thread for thread in threading.enumerate() if thread.name.startswith("warpseek")]


@pytest.fixture(params=[False, True], ids=["caller reads", "caller works"])
def chain(request):
    return functools.partial(chain_in_order, caller_works=request.param)


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("count", [0, 1, 2, 40])
def test_results_keep_the_order_of_items(threads, count):
    def square(item):
        time.sleep(0.001 * (item % 3))
        return item * item

    assert list(map_in_order(square, range(count), threads=threads)) == [item * item for item in range(count)]


@pytest.mark.parametrize(("threads", "count"), [(1, 5), (4, 1)])
def test_one_thread_or_one_item_runs_inline(threads, count):
    assert set(map_in_order(lambda _: threading.get_ident(), range(count), threads=threads)) == {threading.get_ident()}


def test_items_run_at_once():
    meeting = threading.Barrier(3, timeout=10)
    assert sorted(map_in_order(lambda _: meeting.wait(), range(3), threads=3)) == [0, 1, 2]


@pytest.mark.parametrize("threads", [2, 5])
@pytest.mark.parametrize("size", [0, 1 << 19, 1 << 30])
def test_many_results_of_each_item_keep_their_order(chain, threads, size):
    def count_up(item):
        for step in range(item % 7):
            time.sleep(0.0002 * (item % 3))
            yield item, step

    expected = [(item, step) for item in range(40) for step in range(item % 7)]
    assert list(chain(count_up, range(40), threads=threads, size=lambda _: size)) == expected


def test_a_caller_that_works_is_one_of_the_threads():
    meeting = threading.Barrier(3, timeout=10)

    def meet(_):
        meeting.wait()
        yield threading.get_ident()

    met = set(chain_in_order(meet, range(3), threads=3, caller_works=True))
    assert len(met) == 3
    assert threading.get_ident() in met


def test_an_error_comes_after_the_results_before_it(chain):
    def invert(item):
        time.sleep(0.02 * (item < 0))
        yield 1 / item

    results = chain(invert, [-1, 0, 1], threads=2)
    assert next(results) == -1
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_a_ctrl_c_in_the_caller_s_own_item_stops_the_other_threads():
    def endless(_):
        while threading.current_thread() is not threading.main_thread():
            yield time.sleep(0.001)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(chain_in_order(endless, range(4), threads=2, caller_works=True))
    assert not workers()


INTERRUPTED_OFTEN = """
import itertools, random, signal
from warpseek.runners.threads import chain_in_order

signal.signal(signal.SIGALRM, signal.default_int_handler)
for trial in range(600):
    steps, works = range(3000 if trial % 2 else 1), trial % 4 < 2
    results = chain_in_order(lambda _: steps, range(500), threads=2, size=lambda _: 1 << 18, caller_works=works)
    list(itertools.islice(results, 3))  # Past Thread.start, in which a Ctrl-C may come out as a RuntimeError.
    try:
        signal.setitimer(signal.ITIMER_REAL, random.Random(trial).uniform(1e-4, 2e-3))
        list(results)
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        results.close()
"""
NEVER_CLOSED = """
import itertools
from warpseek.runners.threads import chain_in_order

results = chain_in_order(itertools.count, range(4), threads=2, size=lambda _: 1 << 30)
next(results)
"""


@pytest.mark.parametrize("script", [INTERRUPTED_OFTEN, NEVER_CLOSED], ids=["interrupted often", "never closed"])
def test_no_thread_keeps_the_process_from_ending(script):
    assert subprocess.run([sys.executable, "-c", script], timeout=120, check=False).returncode == 0


def test_items_are_drawn_only_a_few_ahead():
    items = itertools.count()
    results = map_in_order(abs, items, threads=2)
    assert list(itertools.islice(results, 10)) == list(range(10))
    results.close()
    assert next(items) <= 14


def test_unread_results_pause_their_thread_and_closing_stops_it(chain):
    made = itertools.count()
    results = chain(lambda _: made, range(4), threads=2, size=lambda _: 1 << 30)
    next(results)
    time.sleep(0.05)
    results.close()
    assert next(made) <= 3
    assert not workers()


@pytest.mark.parametrize("threads", [1, 3])
def test_an_error_in_the_function_or_the_items_reaches_the_caller(threads):
    with pytest.raises(ZeroDivisionError):
        list(map_in_order(lambda item: 1 / item, range(-9, 99), threads=threads))
    with pytest.raises(ZeroDivisionError):
        list(map_in_order(abs, (1 / item for item in range(-9, 99)), threads=threads))
    assert not workers()


@pytest.mark.parametrize("shown", [False, True])
def test_progress_goes_to_standard_error_only_when_asked_for(shown, capsys):
    with Progress(shown, total=200, unit="pairs") as bar:
        time.sleep(0.3 * shown)
        bar.advance(100)
    out, err = capsys.readouterr()
    assert not out
    assert ("50%" in err and "pairs/s" in err) if shown else not err


def test_negative_threads_count_back_from_every_core(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "6")
    assert [as_threads(threads) for threads in (None, -1, -2, -9, 3)] == [6, 6, 5, 1, 3]
