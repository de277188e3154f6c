"""What a session keeps while a slider makes one model after another."""

import gc
import weakref

from tests.app.driver import App


def models_alive_after_a_drag():
    app, made = App("regularization", tab="Rows"), []
    for step in range(20):
        app.set(alpha=0.1 + step / 10)
        newest = (result for result in reversed(app.state.cache.values()) if hasattr(result, "solution"))
        made.append(weakref.ref(next(newest)))
    gc.collect()  # as the app does after a run, which the driver skips
    return [model() is not None for model in made]


def test_large_models_are_let_go_and_small_ones_kept(monkeypatch):
    assert all(models_alive_after_a_drag()[-10:])
    monkeypatch.setattr("ui.state.results._MOST_MODEL_BYTES", 70_000)
    alive = models_alive_after_a_drag()
    assert alive[-1]
    assert sum(alive) <= 6
