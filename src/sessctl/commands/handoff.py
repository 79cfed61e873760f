"""Write a page from which anyone can continue a session.

It quotes the transcript: the goal, what is done, what is next, the constraints, the commands that
stayed failed, the files changed and where it stopped. No model is called. Secrets are masked,
the home folder is written as ~, and rewound turns are left out.

Examples:
  sessctl handoff @here
  sessctl handoff 3f9a1c2e -o .handoffs/current.md --force
  sessctl handoff @last --copy --max-chars 4000
  sessctl handoff @last | sessctl save
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from sessctl.base.text import one_line
from sessctl.commands.choosing import one_session
from sessctl.commands.options import Common, OneSession
from sessctl.export.destination import require_free, write_document
from sessctl.handoff.page import write_handoff
from sessctl.history import History
from sessctl.views.json import print_json
from sessctl.views.output import Output

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Option


class Options(OneSession, Common):
    output: Annotated[str | None, Option("-o", "--output", metavar="PATH", help="A file, or a folder.")] = None
    force: Annotated[bool, Option("--force", help="Overwrite a file that exists.")] = False
    copy: Annotated[bool, Option("--copy", help="Copy it to the clipboard.")] = False
    max_chars: Annotated[
        int | None, Option("--max-chars", metavar="N", min=500, help="At most N characters; by default 8000.")
    ] = None
    no_redact: Annotated[bool, Option("--no-redact", help="Leave secrets and paths as they are.")] = False
    json: Annotated[bool, Option("--json", help="Print the page, and where it went, as JSON.")] = False


def run(options: Options, history: History) -> None:
    transcript = one_session(history, options)
    session = transcript.session
    path = None if options.output in (None, "-") else os.path.expanduser(options.output or ".")
    if path and (path.endswith("/") or os.path.isdir(path)):
        path = os.path.join(path, f"handoff-{session.short}.md")
    if path:
        require_free(path, force=options.force, sources=[session.path])
    is_only_json = options.json and not (path or options.copy)
    handoff = write_handoff(
        transcript, history, max_chars=options.max_chars, redact=not options.no_redact, exact_paths=is_only_json
    )
    if path:
        write_document(path, [handoff.text.encode()])
    if options.copy:
        from sessctl.launch.clipboard import copy

        copy(handoff.text, "the handoff", may_print=not (path or options.json))
    if options.json:
        print_json({"id": session.id, "provider": session.provider, **handoff._asdict(), "wrote": path})
    elif path:
        print(one_line(path))
    elif not options.copy:
        with Output(options.color, page=not options.no_pager) as output:
            output.write(handoff.text)
    handoff.tell_what_was_masked()
