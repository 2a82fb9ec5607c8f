"""What the API server answers, refusals included."""

from __future__ import annotations

import html
import re
from typing import Any

from .._core.errors import KubeplanError
from .._core.values import Json, dig
from .._wire.messages import Response

# The server answers 500 to these, though the input is at fault.
_BAD_INPUT = re.compile(r"failed to create typed (patch|live) object|failed to create manager for existing fields")
_MOST_READ = 1 << 14
_LONGEST_LINE = 200


class UnreachableError(KubeplanError):
    """No answer came, even after retries."""


class ApiError(KubeplanError):
    """The server's refusal. `uncertain` says that an earlier try of this request may have been carried out."""

    def __init__(self, status: int, body: Any, uncertain: bool = False, from_server: bool = True) -> None:
        self.status = status
        self.from_server = from_server
        self.uncertain = uncertain
        self.reason: str = dig(body, "reason") or ""
        self.message: str = dig(body, "message") or (body if isinstance(body, str) else "") or f"HTTP {status}"
        self.subject: Json = dig(body, "details") or {}
        self.causes: list[Json] = self.subject.get("causes") or []
        remedy = "" if from_server else " This is not the API server's own answer. Check host and any proxy or gateway."
        if status == 401:
            remedy = " The server did not accept the credentials. Check or renew them."
        super().__init__(
            f"{self.message.rstrip('.')} (HTTP {status}).{remedy}", status=status, error=status, reason=self.reason
        )

    @classmethod
    def of(cls, answer: Response, uncertain: bool = False, has_audit_ids: bool = True) -> ApiError:
        """`has_audit_ids` says that the server's answers are known to arrive with their Audit-Id header."""
        try:
            body = answer.json()
        except KubeplanError:
            body = {}
        if body.get("kind") == "Status":
            return cls(answer.status, body, uncertain)
        said = _one_line(str(body.get("message") or answer.data[:_MOST_READ].decode(errors="replace")))
        # The server has these words and no Status for an unknown API group. Traefik has them for an unknown route.
        from_server = said == "404 page not found" and ("audit-id" in answer.headers or not has_audit_ids)
        return cls(
            answer.status, said, uncertain, from_server or (answer.status != 404 and "audit-id" in answer.headers)
        )

    def is_race_on(self, name: str) -> bool:
        """Whether someone has changed, created or deleted the named object since it was read."""
        gone = self.is_not_found and self.subject["name"] == name
        return (gone or self.status == 409) and not self.is_from_admission

    @property
    def is_bad_input(self) -> bool:
        return self.status in (400, 413, 422) or bool(_BAD_INPUT.search(self.message)) or self.refuses_resource_version

    @property
    def refuses_resource_version(self) -> bool:
        """An aggregated API with storage of its own, such as Calico's, takes no new object that has one."""
        return self.status != 409 and bool(re.search(r"(?i)resourceVersion.*\bnot be (set|specified)", self.message))

    @property
    def is_transient(self) -> bool:
        return self.status == 429 or (self.status >= 500 and self.status != 501 and not self.is_bad_input)

    @property
    def is_held_by_budget(self) -> bool:
        """An eviction that a PodDisruptionBudget does not allow just now."""
        return self.status == 429 and any(cause.get("reason") == "DisruptionBudget" for cause in self.causes)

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
    def is_not_found(self) -> bool:
        """The server itself says that the object named in `subject` does not exist."""
        named = bool(self.subject.get("name")) and "could not find the requested" not in self.message
        return self.status == 404 and named

    @property
    def is_unknown_path(self) -> bool:
        """The server's own 404 for the resource type, not for one object of it."""
        return self.status == 404 and self.from_server and not self.is_not_found


class NoDryRunError(ApiError):
    """Stands for the answer to a dry run that was not sent, since the server might carry it out."""

    def __init__(self) -> None:
        super().__init__(405, "its API has no dry run")

    @property
    def is_dry_run_refused(self) -> bool:
        return True


def _one_line(page: str) -> str:
    """A web page's title, or else the start of its words."""
    title = re.search(r"(?is)<title[^>]*>([^<]*\w[^<]*)", page)
    text = title[1] if title else re.sub(r"(?is)<(script|style)\b.*?(</\1>|$)|<[^<>]*>", " ", page)
    line = " ".join("".join(c if c.isprintable() else " " for c in html.unescape(text)).split())
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]} [cut]"
