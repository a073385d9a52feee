"""The stand-in Hub's discussion and Space routes, written from what `huggingface_hub` sends and reads."""

from collections import defaultdict
from dataclasses import dataclass, field

from tests.support.hub import Reply, error

_WHEN = "2026-01-01T00:00:00.000Z"


def serve_discussions(hub, page_size=3):
    """Returns the comments that each pull request gets, by its number."""
    comments = defaultdict(list)

    def listed(call):
        repo, query = hub.repo(call.match[1]), call.query
        pulls = [
            {"num": number, "title": pull.title, "status": pull.status, "author": {"name": pull.author}}
            | {"createdAt": _WHEN, "isPullRequest": True, "repo": {"name": repo.id, "type": "dataset"}}
            for number, pull in sorted(repo.pulls.items(), reverse=True)
            if query.get("author", pull.author) == pull.author
            and (query.get("status") != "open" or pull.status in ("open", "draft"))
        ]
        start = int(query["p"]) * page_size
        return Reply(200, {"count": len(pulls), "start": start, "discussions": pulls[start : start + page_size]})

    def change_status(call):
        repo, number, body = hub.repo(call.match[1]), int(call.match[2]), call.json()
        if not hub.may_write(call.user, repo.id):
            return error(403)
        repo.pulls[number].status = body["status"]
        comments[number].append(body["comment"])
        event = {"id": "1", "type": "status-change", "createdAt": _WHEN, "data": {"status": body["status"]}}
        return Reply(200, {"newStatus": event})

    hub.route("GET", r"/api/datasets/([^/]+/[^/]+)/discussions", listed)
    hub.route("POST", r"/api/datasets/([^/]+/[^/]+)/discussions/(\d+)/status", change_status)
    return comments


@dataclass
class Space:
    variables: dict = field(default_factory=dict)
    secrets: dict = field(default_factory=dict)
    hardware: str = "cpu-basic"


def serve_spaces(hub):
    """Returns each Space's settings, by its id."""
    spaces = defaultdict(Space)

    def route(method, name, handler):
        def allowed(call):
            if ("space", call.match[1]) not in hub.hosted:
                return error(404, "RepoNotFound")
            return (
                Reply(200, handler(spaces[call.match[1]], call))
                if hub.may_write(call.user, call.match[1])
                else error(403)
            )

        hub.route(method, rf"/api/spaces/([^/]+/[^/]+)/{name}", allowed)

    def runtime(space, call):
        if call.method == "POST":
            space.hardware = call.json()["flavor"]
        return {"stage": "BUILDING", "hardware": {"current": None, "requested": space.hardware}}

    def variables(space, call):
        if call.method == "POST":
            space.variables[call.json()["key"]] = call.json()["value"]
        return {key: {"value": value} for key, value in space.variables.items()}

    def secrets(space, call):
        if call.method == "POST":
            space.secrets[call.json()["key"]] = call.json()["value"]
        return {key: {} for key in space.secrets}

    route("GET", "runtime", runtime)
    route("POST", "hardware", runtime)
    for method in ("GET", "POST"):
        route(method, "variables", variables)
        route(method, "secrets", secrets)
    prices = {"cpu-basic": 0, "cpu-upgrade": 500, "l4x1": 13_333, "zero-a10g": 0}
    offers = [
        {"name": name, "prettyName": name, "cpu": "2 vCPU", "ram": "16 GB", "unitLabel": "minute"}
        | {"unitCostMicroUSD": micro, "unitCostUSD": micro / 1e6}
        for name, micro in prices.items()
    ]
    hub.route("GET", "/api/spaces/hardware", lambda call: Reply(200, offers))
    return spaces
