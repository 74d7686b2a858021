"""Describe a tool call or its result in one passage, whatever its size."""

import re
import shlex

from connectors.base import Role, ToolUse
from connectors.chunking import PASSAGE_CHARS
from connectors.cleaning import clean
from connectors.conversations.json_values import embedded, first_string, render, string
from connectors.conversations.logs.dialect import Message
from connectors.conversations.records import Record
from connectors.text.echoes import LEFT_OUT, is_our_output, without_packs
from connectors.text.markup import cut

_EDITORS = {
    *("edit", "multiedit", "write", "notebookedit", "apply_patch", "write_file", "edit_file", "create_file"),
    *("replace", "create", "strreplace"),
}
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit [Cc]ode:?) (-?\d{1,10})$", re.MULTILINE)
_FAILURES = (
    "<tool_use_error>",
    "apply_patch verification failed",
    "exec_command failed",
    "failed in sandbox",
    "aborted by user",
)
_RUN_HEADER = re.compile(
    r"\A(?:(?:Command:|Chunk ID:|Wall time:|Original token count:|Exit code:|Total output|Process) .*\n)+Output:"
)
_HEAD, _TAIL, _WINDOW = 800, 350, 8000


def call(call_id: object, name: object, arguments: object) -> Message:
    tool = string(name) or "tool"
    given = embedded(arguments) or {"": arguments}
    command = _command(given)
    details = render(given)
    patched = _PATCHED_FILE.findall(details.replace("\\n", "\n")) if "*** Begin Patch" in details else []
    files = patched or filter(None, [first_string(given, "file_path", "filePath", "notebook_path", "path")])
    use = ToolUse(
        string(call_id) or "",
        name=tool,
        command=_excerpt(command) if command else None,
        files=tuple(dict.fromkeys(path.strip() for path in files)),
        edits=bool(patched) or tool.lower() in _EDITORS,
    )
    return Message(Role.TOOL, _excerpt(without_packs(f"{tool}: {command or details}")), tool=use)


def result(call_id: object, output: str, *, failed: bool | None = None) -> Message:
    """Unless the log says whether the call `failed`, the exit code at the top of the output does."""
    if failed is None:
        code = _EXIT_CODE.search(output[:2000].partition("\nOutput:")[0])
        failed = int(code[1]) != 0 if code else output.startswith(_FAILURES)
    use = ToolUse(string(call_id) or "", is_result=True, failed=failed)
    if is_our_output(output):
        return Message(Role.TOOL, LEFT_OUT, tool=use)
    text = _excerpt(cut(_RUN_HEADER.sub("", output), "system-reminder"))
    return Message(Role.TOOL, text or "(no output)", tool=use)


def _command(arguments: Record) -> str | None:
    match arguments.get("command") or arguments.get("cmd"):
        case str(command) | [str(), "-c" | "-lc", str(command)]:
            return command
        case list(words):
            return shlex.join(map(str, words))
    return None


def _excerpt(text: str) -> str:
    """The start, and the end, where a run says how it went.

    Far more is cleaned than is kept, and the word at each raw cut is dropped, so no secret is seen by halves.
    """
    if len(text) > 2 * _WINDOW:
        start, end = text[:_WINDOW], text[-_WINDOW:]
        text = f"{start.rpartition(' ')[0] or start}\n…\n{end.partition(' ')[2] or end}"
    text = clean(text).strip()
    return text if len(text) <= PASSAGE_CHARS else f"{text[:_HEAD].rstrip()}\n…\n{text[-_TAIL:].lstrip()}"
