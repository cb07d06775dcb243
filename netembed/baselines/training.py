"""What every trained method shares."""

_PADDED_UP_TO = 4096
LARGEST_WEIGHT = 100.0  # no sound fit has a parameter this large


def padded_size(size: int) -> int:
    """A small size rounded up to a power of two, so that small graphs share compiled programs."""
    return size if size > _PADDED_UP_TO else max(64, 1 << (size - 1).bit_length())


def diverged(step: int, learning_rate: float) -> ValueError:
    return ValueError(f"Training diverged by step {step:,}: lower learning_rate={learning_rate:g}.")
