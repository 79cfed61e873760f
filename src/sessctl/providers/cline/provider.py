"""Cline's stores: the sessions of its CLI, and the tasks of the editor extensions."""

from sessctl.providers.cline.sessions import ClineSessions
from sessctl.providers.cline.tasks import ClineTasks
from sessctl.providers.shared.combined import Combined


class Cline(Combined):
    formats = {r"/tasks/[^/]+/[^/]+$": ClineTasks, "": ClineSessions}
