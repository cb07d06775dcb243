import pytest

import netembed as ne


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("output", "linear"),
        ("start", "warm"),
        ("selection", "elbow"),
        ("hidden", ()),
        ("hidden", (8, 0)),
        ("max_dim", 0),
        ("max_dim", 2.5),
        ("chains", -1),
        ("group_penalty", -0.1),
        ("temperature", float("nan")),
        ("step_size", 0),
    ],
)
def test_an_impossible_setting_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        ne.Config(**{name: value})


def test_equal_settings_hash_alike_so_that_they_compile_once():
    assert len({ne.Config.published(hidden=[8, 8]), ne.Config.published(hidden=(8, 8))}) == 1
