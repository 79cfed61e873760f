"""All the checks, in the order in which they are shown."""

from sessctl.base.errors import SessctlError
from sessctl.doctor.agents import agent_findings, home_findings
from sessctl.doctor.finding import Finding
from sessctl.doctor.own_files import folder_findings, settings_finding
from sessctl.doctor.programs import clipboard_finding, fzf_finding, terminal_finding
from sessctl.history import History
from sessctl.index.index import RefreshOptions
from sessctl.settings.settings import load_settings


def examine(history: History) -> list[Finding]:
    try:
        settings = load_settings()
    except SessctlError as error:  # with the defaults in their place, agents that are turned off would be read
        broken = Finding("settings", "error", str(error), "sessctl config --edit")
        return sorted([broken, *folder_findings(), fzf_finding(), clipboard_finding()], key=_rank)
    agents = agent_findings(history.index(RefreshOptions(check_all=True)))
    programs = fzf_finding(), clipboard_finding(), terminal_finding(settings)
    return sorted([*agents, *home_findings(settings), settings_finding(), *folder_findings(), *programs], key=_rank)


def _rank(finding: Finding) -> int:
    """The sessions that were found come first, and then what is wrong."""
    return (
        0 if finding.facts.get("sessions") else 1 + ("error", "warning", "note", "ok", "absent").index(finding.status)
    )
