"""What was done in an episode, read from its tool calls rather than from what was claimed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from brain.episodes.drafts import Phase
from connectors.base import Passage, ToolUse

MAX_FILES = 50
MAX_COMMANDS = 20

_TESTS = re.compile(
    r"(?:^|[;&|(]\s*|\b(?:run|exec|npx|-m|env|time) |=\S* )(?:\S*/)?(?:pytest|tox|nox|jest|vitest|rspec|phpunit"
    r"|ctest|unittest"
    r"|(?:go|cargo|npm|pnpm|yarn|bun|make|just|mise|mvn|gradlew?|dotnet|swift|mix|rake)(?: run)? test)\b",
    re.MULTILINE,
)
# A pipe into `tail` hides the exit code, so the output is read too.
_FAILURES = re.compile(r"^(?:--- )?FAIL(?:ED)?\b|\b[1-9]\d* (?:failed|failing|failures?)\b", re.MULTILINE)
_CONCLUDES = re.compile(r"\bgit (?:commit|push|tag)\b|\bgh (?:pr|release) (?:create|merge)\b")
_COMMITTED = re.compile(r"^\[[\w./-]+(?: \(root-commit\))? ([0-9a-f]{7})[0-9a-f]*\] (.+)", re.MULTILINE)
_SUBJECT = re.compile(
    r"""\bgit commit\b[^\n"']*-[a-z]*m\s*(?:"\$\(cat <<-?'?\w+'?\n(.+)\n|(["'])(?!\$)(.+?)(?:\2|\n))"""
)
_PROGRAM = re.compile(r"(?:\w+=\S*\s+)*([\w./-]+(?: +[\w./:-]+(?!\S)){0,4})")
_BROWSES = re.compile(
    r"(?:cd|ls|cat|head|tail|sed|nl|rg|grep|find|echo|printf|pwd|wc|sleep|export|git (?:status|diff|log|show))\b"
)


@dataclass(frozen=True, slots=True)
class Step:
    """A tool call with its result. `output` is None until the result arrives."""

    call: ToolUse
    output: str | None
    failed: bool

    @property
    def command(self) -> str:
        return self.call.command or ""

    @property
    def is_test(self) -> bool:
        return bool(_TESTS.search(self.command))


class Activity:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.steps = list(_pair_calls(passages))

    @property
    def tests_pass(self) -> bool | None:
        """The result of the last test run, if there was one."""
        runs = [step for step in self.steps if step.is_test and step.output is not None]
        return not (runs[-1].failed or _FAILURES.search(runs[-1].output or "")) if runs else None

    @property
    def edited(self) -> tuple[str, ...]:
        return _dedupe(file for step in self.steps if step.call.edits and not step.failed for file in step.call.files)

    @property
    def files(self) -> tuple[str, ...]:
        """Those that were changed come first."""
        return _dedupe([*self.edited, *(file for step in self.steps for file in step.call.files)])

    @property
    def commands(self) -> tuple[str, ...]:
        """Programs with their first plain arguments. Quoted text, which may be anything, is left out."""
        lines = (re.split(r"[\"'\n]|<<", step.command, maxsplit=1)[0] for step in self.steps)
        programs = (_PROGRAM.match(part.strip()) for line in lines for part in re.split(r"&&|;", line))
        return _dedupe((found[1][:60] for found in programs if found and not _BROWSES.match(found[1])), MAX_COMMANDS)

    @property
    def commits(self) -> tuple[str, ...]:
        return _dedupe(found[1] for step in self._committing for found in _COMMITTED.finditer(step.output or ""))

    @property
    def commit_subject(self) -> str | None:
        """That of the first commit, which is nearest to what was asked for."""
        for step in self._committing[:1]:
            if found := _SUBJECT.search(step.command):
                return (found[1] or found[3]).strip()
            if found := _COMMITTED.search(step.output or ""):
                return found[2].strip()
        return None

    @property
    def phases(self) -> Iterator[Phase]:
        has_edited = has_tested = False
        for step in self.steps:
            if step.call.edits:
                yield Phase.REVISE if has_tested else Phase.IMPLEMENT
                has_edited = True
            elif step.is_test:
                yield Phase.TEST
                has_tested = has_edited
            elif _CONCLUDES.search(step.command):
                yield Phase.CONCLUDE
            elif re.search(r"plan|todo", step.call.name, re.IGNORECASE):
                yield Phase.PLAN

    @property
    def _committing(self) -> list[Step]:
        return [step for step in self.steps if "git commit" in step.command and not step.failed]


def _pair_calls(passages: Sequence[Passage]) -> Iterator[Step]:
    calls: dict[str, ToolUse] = {}
    outputs: dict[str, list[str]] = {}
    failures = set()
    for passage in passages:
        if tool := passage.turn and passage.turn.tool:
            if tool.is_result:
                outputs.setdefault(tool.call_id, []).append(passage.text)
            else:
                calls.setdefault(tool.call_id, tool)
            if tool.failed:
                failures.add(tool.call_id)
    for key, call in calls.items():
        yield Step(call, "\n".join(outputs[key]) if key in outputs else None, key in failures)


def _dedupe(names: Iterable[str], limit: int = MAX_FILES) -> tuple[str, ...]:
    return tuple(islice(dict.fromkeys(names), limit))
