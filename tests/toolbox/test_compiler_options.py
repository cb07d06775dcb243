import subprocess
import sys

import jax
import numpy as np

from netembed.toolbox.compiler_options import REPEATABLE, repeatable_jit, supported


def test_an_unknown_option_is_left_out_and_a_gpus_are_all_known():
    assert supported(REPEATABLE | {"xla_of_another_release": True}) == REPEATABLE


def test_a_crowded_sum_is_the_same_every_time():
    rng = np.random.default_rng(0)
    terms, places = rng.standard_normal(10**5, np.float32), rng.integers(10, size=10**5)
    add_up = repeatable_jit(jax.ops.segment_sum, static_argnums=2)
    sums = np.stack([add_up(terms, places, 10) for _ in range(5)])
    assert (sums == sums[0]).all()
    np.testing.assert_allclose(sums[0], np.bincount(places, terms), atol=1e-2)


def test_importing_starts_no_device():
    # JAX refuses this setting, as it would `jax.distributed.initialize`, once a device has started.
    script = "import jax, netembed.baselines.gdl, netembed.baselines.skipgram, netembed.fitting.fit"
    script += "\njax.config.update('jax_num_cpu_devices', 2)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
