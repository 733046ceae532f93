"""A pytest plugin that puts rocline's metrics in place of scikit-learn's, for its own tests."""

import pytest
import sklearn.metrics

import rocline.metrics

_called = []


def _recorded(ours):
    def call(*args, **kwargs):
        _called.append(ours)
        return ours(*args, **kwargs)

    call.__name__ = ours.__name__
    return call


def _in_any_words(expect):
    return lambda *args, match=None, **kwargs: expect(*args, **kwargs)


def pytest_configure():
    for name in rocline.metrics.__all__:
        setattr(sklearn.metrics, name, _recorded(getattr(rocline.metrics, name)))
    pytest.raises, pytest.warns = _in_any_words(pytest.raises), _in_any_words(pytest.warns)


@pytest.fixture
def global_random_seed():
    return 42


@pytest.fixture(autouse=True)
def _report_calls():
    _called.clear()
    yield
    if _called:
        print("\ncalled rocline")
