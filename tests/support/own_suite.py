"""A small suite of a user's own, and a model that answers it from a script."""

from tests.support.paths import ROOT
from tooluse1 import Call, Reply, SequentialBackend, suites
from tooluse1.calls import NativeFormat

SHOP = ROOT / "examples" / "shop" / "suite.yaml"


def tool(name, required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": f"Use {name}.", "inputSchema": schema}


TOOLS = [
    tool("refund", ["order_id"], order_id={"type": "integer"}, note={"type": "string"}, value={}),
    tool("orders"),
    tool("wipe"),
]


def definition(**changes):
    refund = {"calls": [{"name": "refund", "arguments": {"order_id": 7}}]}
    cases = [
        {"id": "refund", "user": "Refund 7.", "tags": {"area": "orders"}, "expect": refund},
        {"id": "thanks", "user": "Thanks!", "tags": {"area": "chat"}, "expect": {"calls": []}},
        {
            "id": "last",
            "user": "Refund the last one.",
            "tags": {"area": ["orders", "history"]},
            "results": {"orders": [{"order_id": 7}]},
            "expect": {"calls": [{"name": "orders"}, *refund["calls"]], "ordered": True, "never": ["wipe"]},
        },
    ]
    return {"name": "desk", "tools": TOOLS, "system": "You work at a desk.", "cases": cases} | changes


def one_case(expect, tools=TOOLS, **fields):
    """A suite whose only case has the id `c`."""
    return suites.load({"tools": tools, "cases": [{"id": "c", "user": "Hi.", "expect": expect, **fields}]})


def calls(*made):
    """One native output. Each call is a name, or a name and its arguments."""
    return NativeFormat().render_calls([Call(call, {}) if isinstance(call, str) else Call(*call) for call in made])


class Clerk(SequentialBackend):
    """Passes each case of `definition()`, natively, if it is to refund order 7."""

    def __init__(self, order_id=7):
        super().__init__("example/clerk")
        self.order_id, self.requests = order_id, []

    def reply(self, request):
        self.requests.append(request)
        said = request.messages[-1]["content"]
        refund = calls(("refund", {"order_id": self.order_id}))
        return Reply({"Thanks!": "Any time.", "Refund the last one.": calls("orders")}.get(said, refund), "stop")
