from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.store_data import small_file
from submissions.intake import admission
from submissions.settings import ServiceSettings
from submissions.store import open_store
from submissions.store.records import LOCAL
from submissions.store.table import StoreTable

REPO = "org/board"
LOCATION = f"hf://datasets/{REPO}"


@dataclass
class Place:
    """A store of either kind, and a way to reach behind it."""

    settings: ServiceSettings
    hub: object

    @property
    def remote(self):
        return self.settings.store.startswith("hf://")

    def store(self):
        return open_store(self.settings.store, self.settings)

    def table(self):
        return StoreTable.open(self.store())

    def files(self):
        if self.remote:
            return self.hub.repo(REPO).files()
        root = Path(self.settings.store)
        return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    def edit(self, path, data):
        """By hand, as an operator would."""
        if self.remote:
            self.hub.add_repo(REPO).commit({path: data})
        elif data is None:
            Path(self.settings.store, path).unlink()
        else:
            Path(self.settings.store, path).parent.mkdir(parents=True, exist_ok=True)
            Path(self.settings.store, path).write_bytes(data)


@cache
def candidate(model):
    return admission.validate(small_file(model), admission.STORED_LIMITS)


def add(table, model, **options):
    """An upload, without grading the same file in every test."""
    return table.update("Add", lambda edit: admission.publish(table, edit, candidate(model), LOCAL), **options)


def count(table, **options):
    """A change that shows if it is applied twice, or not at all."""

    def change(edit):
        edit.files["state/count.json"] = b"%d" % (number := int(edit.base.state.get("state/count.json", 0)) + 1)
        return number

    return table.update("Count", change, **options)
