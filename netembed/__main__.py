"""`python -m netembed` is the `netembed` command."""

from netembed.surfaces.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
