"""A fit gives the process's settings back as it found them."""

import gc

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import netembed as ne
from netembed.toolbox.parallel import serial_blas


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def two_threads():
    with serial_blas():  # loads every BLAS that it limits
        pass
    with threadpool_limits(2, "blas"):
        yield blas_threads()


def test_a_fit_lifts_its_limits_even_if_it_fails(two_threads):
    ne.fit(ne.datasets.karate(), effort="quick")
    with pytest.raises(ValueError, match="seed=-1"):
        ne.fit(ne.datasets.karate(), seed=-1)
    assert blas_threads() == two_threads and gc.get_freeze_count() == 0


def test_objects_that_the_caller_froze_stay_frozen():
    gc.freeze()
    try:
        ne.fit(ne.datasets.karate(), effort="quick")
        assert gc.get_freeze_count() > 10_000
    finally:
        gc.unfreeze()


def test_the_last_of_two_overlapping_callers_lifts_the_limit(two_threads):
    first, second = serial_blas(), serial_blas()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    during = blas_threads()
    second.__exit__(None, None, None)
    assert during <= {1} and blas_threads() == two_threads
