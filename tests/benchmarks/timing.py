"""The clocks that the benchmarks share."""

import statistics
import time

GAMES = {
    "Maze": "adairl_lite/Maze-v0",
    "Car": "adairl_lite/Car-v0",
    "Flappy Bird": "adairl_lite/FlappyBird-v0",
}

# Moves one control of a widget through some positions, five a second. Returns the seconds from the
# last move until the busy sign is painted, and until the answer is.
MOVE = """async (widget, [c, positions]) => {
    const frame = () => new Promise(requestAnimationFrame);
    const controls = widget.querySelector(".irl-controls");
    const control = controls.querySelectorAll("[type=range], [role=radiogroup]")[c];
    let began;
    for (const position of positions) {
        if (began) await new Promise(done => setTimeout(done, 200));
        began = performance.now();
        if (control.type === "range") {
            control.value = position;
            control.dispatchEvent(new Event("input"));
        } else control.querySelectorAll("input")[position].click();
    }
    const until = async done => {
        while (!done()) {
            const problem = widget.querySelector(".irl-error").textContent;
            if (problem) throw new Error(problem);
            await frame();
        }
        await frame();
        await frame();
        return (performance.now() - began) / 1000;
    };
    const drawn = () => widget.dataset.setting.split(",")[c] == positions.at(-1);
    return [await until(() => widget.ariaBusy === "true" || drawn()), await until(drawn)];
}"""


def timed(work, clock=time.process_time):
    """What ``work()`` returns, and the seconds that it took."""
    began = clock()
    return work(), clock() - began


def seconds(work, repeats=5, clock=time.process_time):
    return statistics.median(timed(work, clock)[1] for _ in range(repeats))


def in_browser(file):
    """The rows that a file's ``measure`` functions record, run by pytest with its fixtures."""
    import pytest  # only here, or it would count in other benchmarks' memory

    rows = []

    class Collector:
        def pytest_runtest_logreport(self, report):
            if report.when == "call":
                rows.extend(row for _, row in report.user_properties)

    options = ["-q", "-p", "tests.book.conftest", "-o", "python_functions=measure*"]
    assert pytest.main([file, *options], plugins=[Collector()]) == 0 and rows
    return rows
