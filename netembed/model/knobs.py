import os

_K = dict(x.split("=") for x in os.environ.get("K", "").split(",") if x)


def K(name, default):
    return type(default)(_K.get(name, default))
