"""`betahat lsp`, as an editor meets it."""

import sys

import pytest
import pytest_lsp
from lsprotocol import types as t

URI = "untitled:homework"
MEAN = "In a regression, 𝛽 aside,\r\n$E[\\hat\\beta] = (X'X)^{-1}X'E[y] = %s$.\r\n"
UNKNOWN = "In a regression, we find that $W = X'y$.\n"
pytestmark = pytest.mark.asyncio


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "betahat", "lsp"]))
async def editor(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(t.InitializeParams(capabilities=t.ClientCapabilities()))
    yield
    await lsp_client.shutdown_session()


async def opened(editor, text):
    editor.text_document_did_open(t.DidOpenTextDocumentParams(t.TextDocumentItem(URI, "markdown", 1, text)))
    return (await editor.wait_for_notification(t.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)).diagnostics


async def changed(editor, *texts):
    for version, text in enumerate(texts, 2):
        document = t.VersionedTextDocumentIdentifier(version, URI)
        change = t.TextDocumentContentChangeWholeDocument(text)
        editor.text_document_did_change(t.DidChangeTextDocumentParams(document, [change]))
    while (sent := await editor.wait_for_notification(t.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)).version != version:
        pass
    return sent.diagnostics


async def actions(editor, diagnostic):
    asked = t.CodeActionParams(t.TextDocumentIdentifier(URI), diagnostic.range, t.CodeActionContext([diagnostic]))
    return await editor.text_document_code_action_async(asked)


def applied(text, edit):
    lines = text.splitlines(keepends=True)
    start, end = (len("".join(lines[: at.line])) + at.character for at in (edit.range.start, edit.range.end))
    return text[:start] + edit.new_text + text[end:]


async def test_a_wrong_step_is_an_error_until_it_is_mended(editor):
    (error,) = await opened(editor, text := MEAN % "2\\beta")
    assert error.severity == t.DiagnosticSeverity.Error and error.range.start.line == 1
    assert text.splitlines()[1][error.range.start.character : error.range.end.character] == "= 2\\beta"
    assert not await changed(editor, MEAN % "3\\beta", MEAN % "\\be", MEAN % "\\beta")


async def test_a_hover_gives_a_symbols_meaning_and_shape(editor):
    await opened(editor, MEAN % "\\beta")
    hover = await editor.text_document_hover_async(t.HoverParams(t.TextDocumentIdentifier(URI), t.Position(1, 5)))
    assert hover.contents.value.startswith("β̂") and "×" in hover.contents.value


async def test_a_code_action_writes_its_declaration(editor):
    (doubt,) = await opened(editor, UNKNOWN)
    assert doubt.severity == t.DiagnosticSeverity.Information
    (edit,) = next(own for own in await actions(editor, doubt) if "skip" in own.title.lower()).edit.changes[URI]
    assert "betahat: skip" in edit.new_text and not await changed(editor, applied(UNKNOWN, edit))


async def test_the_repair_waits_until_it_is_asked_for(editor):
    (error,) = await opened(editor, "For square matrices $A$ and $B$, $(AB)' = A'B'$.")
    (repair,) = (own for own in await actions(editor, error) if isinstance(own, t.Command))
    assert "(AB)' = B'A'" in repair.arguments[0] and "(AB)' = B'A'" not in error.message
