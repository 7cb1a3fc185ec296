"""`python -m hsent_cli` is `hsent`, for launchers such as torchrun that start a module."""

from .hsent import main

if __name__ == "__main__":
    main(prog_name="hsent")
