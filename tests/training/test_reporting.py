import time

from latentmt.training import reporting


def test_the_time_left_is_shown_when_updates_are_minutes_apart(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    monkeypatch.setattr(reporting._console, "get_time", lambda: now[0])
    with reporting.progress_bar("distilled", shown=True) as show:
        for done in (2000, 4000):
            now[0] += 120
            show(done, 10_000)
    assert capsys.readouterr().err.splitlines()[-1] == "distilled: 4,000 of 10,000, 6.0 min left"
