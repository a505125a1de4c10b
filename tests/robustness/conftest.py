import signal

import pytest

HANG_SECONDS = 60  # of processor time: no measure of speed, only a way out of an endless loop


@pytest.fixture(autouse=True)
def hang_fails_the_test():
    if not hasattr(signal, "setitimer"):
        yield
        return
    previous = signal.signal(signal.SIGPROF, lambda *_: pytest.fail("the analysis does not end"))
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, previous)
