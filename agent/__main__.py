"""`python -m agent`: the command, for callers that know the interpreter but not the PATH."""

from agent.cli import main

main()
