"""A fault that these tests look for must fail one test, and not stall the run or take the machine's memory."""

import signal
import sys

import pytest

HANG_SECONDS = 60  # of processor time: no measure of speed, only a way out of an endless loop
MEMORY = 4 * 2**30


@pytest.fixture(autouse=True)
def runaway_fails_the_test():
    if sys.platform != "linux":
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY if soft == resource.RLIM_INFINITY else soft, hard))
    previous = signal.signal(signal.SIGPROF, lambda *_: pytest.fail("the analysis does not end"))
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, previous)
    resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
