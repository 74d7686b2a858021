"""The `brain` command. A hook runs before every prompt, so it is spared the import of all the other commands."""

import sys

from brain.garbage import collect_seldom

HOOK = ["hook", "claude-code"]


def main() -> None:
    collect_seldom()
    if sys.argv[1:3] == HOOK:
        from brain.agents import hook

        hook.main(sys.argv[3:])
    else:
        from brain import cli

        cli.main()


if __name__ == "__main__":
    main()
