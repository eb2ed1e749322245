"""`python -m g2lc`."""

from g2lc.cli.main import program

if __name__ == "__main__":
    program()
