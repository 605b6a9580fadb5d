"""The view of each open document, as diagnostics, hovers and code actions.

Invariant: a view is used only with the very text that it was made from. All that is sent is plain text.
"""

from __future__ import annotations

import asyncio
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from lsprotocol import types as t
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from betahat import __version__
from betahat.live.places import Range, units
from betahat.live.worker import Json, Worker
from betahat.reader import FORMATS

SHOW_REPAIR = "betahat.showRepair"
_MOST_STEPS = 5  # Of a selection, for which actions are offered.
_SEVERITIES = {
    "wrong": t.DiagnosticSeverity.Error,
    "unreadable": t.DiagnosticSeverity.Warning,
    "carried": t.DiagnosticSeverity.Information,
    "undecided": t.DiagnosticSeverity.Information,
}


class _Lines:
    """Between the view's offsets and the editor's positions. Unlike pygls, editors end no line at a form feed."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self.lines, self.codec = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text), codec
        self.starts = [0, *accumulate(map(units, self.lines[:-1]))]

    def position(self, offset: int) -> t.Position:
        line = bisect_right(self.starts, offset) - 1
        before = self.lines[line].encode("utf-16-le", "surrogatepass")[: 2 * (offset - self.starts[line])]
        return t.Position(line, self.codec.client_num_units(before.decode("utf-16-le", "surrogatepass")))

    def range(self, stretch: Range) -> t.Range:
        return t.Range(*map(self.position, stretch))

    def offset(self, position: t.Position) -> int:
        line = min(position.line, len(self.lines) - 1)
        columns = accumulate(map(self.codec.client_num_units, self.lines[line]))
        return self.starts[line] + units(self.lines[line][: bisect_right(list(columns), position.character)])


@dataclass
class _Version:
    request: Json
    number: int | None
    lines: _Lines
    view: asyncio.Future[Json | None]


server = LanguageServer("betahat", __version__, t.TextDocumentSyncKind.Full)
_worker, _options, _versions = Worker(), dict[str, Any](), dict[str, _Version]()


def _holds(stretch: Range, offset: int) -> bool:
    return stretch[0] <= offset < stretch[1]


def _underlined(step: Json) -> Range:
    """The left side is as a rule the line before, which is not at fault."""
    return step["status"] == "unreadable" and step["fault"] or [step["sign"][0], step["range"][1]]


def _said(step: Json, *more: str) -> str:
    where = f"{step['file']}:{step['line']}: " if step["file"] else ""
    details = [f"{key.replace('_', ' ')}: {step[key]}" for key in (*more, "counterexample", "needs") if step[key]]
    return "\n".join([f"{where}{step['status']}: {step['message']}", *details])


def _diagnostic(step: Json, lines: _Lines) -> t.Diagnostic:
    return t.Diagnostic(lines.range(_underlined(step)), _said(step), _SEVERITIES[step["status"]], source="betahat")


def _publish(uri: str, diagnostics: Sequence[t.Diagnostic], version: int | None = None) -> None:
    server.text_document_publish_diagnostics(t.PublishDiagnosticsParams(uri, diagnostics, version))


@server.feature(t.INITIALIZE)
def _initialize(params: t.InitializeParams) -> None:
    _options.update(params.initialization_options or {})


@server.feature(t.SHUTDOWN)
async def _shutdown(_: None) -> None:
    await _worker.close()


@server.feature(t.TEXT_DOCUMENT_DID_OPEN)
@server.feature(t.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: t.DidOpenTextDocumentParams | t.DidChangeTextDocumentParams) -> None:
    document = server.workspace.get_text_document(uri := params.text_document.uri)
    path = to_fs_path(uri)
    request = {"text": document.source, "name": path or uri, "file": bool(path), "options": _options, "uses": True}
    request["format"] = None if path else FORMATS.get(document.language_id or "")
    lines = _Lines(document.source, document.position_codec)

    async def checked() -> Json | None:
        view = await _worker.answer(request)
        if view and _versions.get(uri) is version:
            found = [_diagnostic(step, lines) for step in view["steps"] if step["status"] in _SEVERITIES]
            if cause := view["error"]:
                found.append(t.Diagnostic(lines.range([0, 0]), cause, t.DiagnosticSeverity.Warning, source="betahat"))
            _publish(uri, found, version.number)
        return view

    _versions[uri] = version = _Version(request, document.version, lines, asyncio.ensure_future(checked()))


@server.feature(t.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: t.DidCloseTextDocumentParams) -> None:
    _versions.pop(params.text_document.uri, None)
    _publish(params.text_document.uri, [])


async def _view(version: _Version) -> Json:
    """An editor may withdraw its request, and the check must go on."""
    return await asyncio.shield(version.view) or {"steps": [], "table": []}


def _meaning(row: Json) -> str:
    origin = {"guessed": f'guessed from "{row["words"]}"' if row["words"] else "guessed from its use"}
    origin |= {"usual": "its usual meaning", "written": "defined in the text", "declared": "declared"}
    return f"{row['name']}{': ' * bool(row['meaning'])}{row['meaning']}\n{row['shape']}; {origin[row['origin']]}"


@server.feature(t.TEXT_DOCUMENT_HOVER)
async def _hover(params: t.HoverParams) -> t.Hover | None:
    if not (version := _versions.get(params.text_document.uri)):
        return None
    view, at = await _view(version), version.lines.offset(params.position)
    symbols = (row for row in view["table"] if row["kind"] == "symbol")
    found = [(use, _meaning(row)) for row in symbols for use in row["uses"] if _holds(use, at)]
    found += [(step["sign"], _said(step, "read_as")) for step in view["steps"] if _holds(step["sign"], at)]
    if not found:
        return None
    stretch, text = min(found, key=lambda each: each[0][1] - each[0][0])
    return t.Hover(t.MarkupContent(t.MarkupKind.PlainText, text), version.lines.range(stretch))


@server.feature(t.TEXT_DOCUMENT_CODE_ACTION, t.CodeActionOptions([t.CodeActionKind.QuickFix]))
async def _actions(params: t.CodeActionParams) -> list[t.CodeAction | t.Command]:
    if not (version := _versions.get(uri := params.text_document.uri)):
        return []
    lines, actions = version.lines, list[t.CodeAction | t.Command]()
    start, end = map(lines.offset, (params.range.start, params.range.end))
    steps = (step for step in (await _view(version))["steps"] if step["status"] in _SEVERITIES)
    for step in [step for step in steps if step["range"][0] <= end and start <= step["range"][1]][:_MOST_STEPS]:
        own: dict[str, Any] = {"kind": t.CodeActionKind.QuickFix, "diagnostics": [_diagnostic(step, lines)]}
        for fix in step["fixes"]:
            if edit := (await _worker.answer(version.request | {"declare": fix["declare"]}) or {}).get("edit"):
                changes = {uri: [t.TextEdit(lines.range(edit["range"]), edit["text"])]}
                actions.append(t.CodeAction(fix["title"], edit=t.WorkspaceEdit(changes), **own))
        if repair := step["repair"]:
            message = f"{repair['message']}: {repair['text']}".removesuffix(": ")
            actions.append(t.Command("Show the repair", SHOW_REPAIR, arguments=[message]))
    return actions if _versions.get(uri) is version else []


@server.command(SHOW_REPAIR)
def _show(message: str) -> None:
    server.window_show_message(t.ShowMessageParams(t.MessageType.Info, message))
