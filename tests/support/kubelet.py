"""Does the kubelet's part: a Pod becomes ready, or a Job's Pod ends, unless its image is `broken`."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from .workshop import Json, Workshop


def _status(pod: Json) -> Json | None:
    broken = any(container["image"].startswith("broken") for container in pod["spec"]["containers"])
    if pod["spec"]["restartPolicy"] == "Never":
        return {"phase": "Failed" if broken else "Succeeded"}
    return None if broken else {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}


@contextmanager
def kubelet(shop: Workshop) -> Iterator[None]:
    """It acts as the controllers' account, which the audit log leaves out."""
    stop, pods = threading.Event(), f"/api/v1/namespaces/{shop.namespace}/pods"

    def serve() -> None:
        while not stop.wait(0.1):
            _code, pending = shop.plane.request(
                "GET", f"{pods}?fieldSelector=status.phase%3DPending", user="controllers"
            )
            for pod in pending["items"]:
                if status := _status(pod):
                    url = f"{pods}/{pod['metadata']['name']}/status"
                    shop.plane.request("PATCH", url, {"status": status}, user="controllers")

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
