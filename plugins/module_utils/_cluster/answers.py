"""What the API server answers, refusals included."""

from __future__ import annotations

import re
from typing import Any

from .._core.errors import KubeplanError
from .._core.values import Json, dig
from .._wire.messages import Response

# The server answers 500 to these, though the input is at fault.
_BAD_INPUT = re.compile(r"failed to create typed (patch|live) object|failed to create manager for existing fields")


class UnreachableError(KubeplanError):
    """No answer came, even after retries."""


class ApiError(KubeplanError):
    """The server's refusal. `uncertain` says that an earlier try of this request may have been carried out."""

    def __init__(self, status: int, body: Any, uncertain: bool = False) -> None:
        self.status = status
        self.uncertain = uncertain
        self.reason: str = dig(body, "reason") or ""
        self.message: str = dig(body, "message") or (body if isinstance(body, str) else "") or f"HTTP {status}"
        self.subject: Json = dig(body, "details") or {}
        self.causes: list[Json] = self.subject.get("causes") or []
        remedy = " The server did not accept the credentials. Check or renew them." if status == 401 else ""
        super().__init__(
            f"{self.message.rstrip('.')} (HTTP {status}).{remedy}", status=status, error=status, reason=self.reason
        )

    @classmethod
    def of(cls, answer: Response, uncertain: bool = False) -> ApiError:
        try:
            return cls(answer.status, answer.json(), uncertain)
        except KubeplanError:
            return cls(answer.status, answer.data[:300].decode(errors="replace").strip(), uncertain)

    def is_race_on(self, name: str) -> bool:
        """Whether someone has changed, created or deleted the named object since it was read."""
        gone = self.status == 404 and self.subject.get("name") == name and not self.is_unknown_path
        return (gone or self.status == 409) and not self.is_from_admission

    @property
    def is_bad_input(self) -> bool:
        return self.status in (400, 413, 422) or bool(_BAD_INPUT.search(self.message))

    @property
    def is_transient(self) -> bool:
        return self.status == 429 or (self.status >= 500 and self.status != 501 and not self.is_bad_input)

    @property
    def is_from_admission(self) -> bool:
        return "admission webhook" in self.message or "ValidatingAdmissionPolicy" in self.message

    @property
    def is_webhook_down(self) -> bool:
        return self.status >= 500 and bool(re.search("failed calling webhook|conversion webhook", self.message))

    @property
    def is_dry_run_refused(self) -> bool:
        return self.is_from_admission and bool(re.search(r"(?i)\bdry[ -]?runs?\b", self.message))

    @property
    def is_not_permitted(self) -> bool:
        """Authorization said no, as opposed to a quota or a policy."""
        return self.status == 403 and bool(re.search(r'cannot \w+ resource "|does not have access', self.message))

    @property
    def is_unknown_path(self) -> bool:
        """A 404 for the resource type, not for one object of it."""
        return self.status == 404 and (not self.subject.get("name") or "could not find the requested" in self.message)
