"""The named Gradio endpoints, as `gradio_client` calls them."""

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from leaderboard.settings import SiteSettings
from tests.leaderboard.clients import free_port
from tests.leaderboard.pages.test_browser_submitting import serving
from tests.support.hub.models import fake_model_files
from tests.support.stores import results_file

TOKEN = "the-token-for-writers"


def test_anyone_reads_and_only_a_writer_writes(service, hub, tmp_path):
    hub.add("org/by-client", fake_model_files())
    (file := tmp_path / "results.json").write_bytes(results_file("org/model"))
    with serving(service, SiteSettings(port=free_port(), write_token=TOKEN)) as url:
        quiet = {"verbose": False, "analytics_enabled": False}
        reader, writer = Client(url, **quiet), Client(url, headers={"Authorization": f"Bearer {TOKEN}"}, **quiet)
        offered = reader.view_api(return_format="dict")["named_endpoints"]
        assert set(offered) == {"/browse", "/audit", "/upload", "/request"}

        for name, argument in (("/upload", handle_file(file)), ("/request", "org/by-client")):
            with pytest.raises(httpx.HTTPStatusError, match="401"):
                reader.predict(argument, api_name=name)
        assert not service.rows() and not service.requests()

        row = writer.predict(handle_file(file), api_name="/upload")
        assert writer.predict("org/by-client", api_name="/request")["state"] == "pending"
        assert [found["id"] for found in reader.predict(api_name="/browse")["rows"]] == [row["id"]]
        audited = reader.predict(row["id"], limit=2, api_name="/audit")
        assert (audited["submission"]["model"], len(audited["cases"]), audited["total"]) == ("org/model", 2, 564)
        with pytest.raises(AppError, match="no suite"):
            reader.predict("nothing", api_name="/browse")

        with httpx.Client(base_url=f"{url}gradio_api/", trust_env=False) as plain:
            assert plain.post("call/audit", json={"data": [row["id"], 1, 0]}).status_code == 200
            assert plain.post("call/v2/browse", json={"suite": "tooluse1"}).status_code == 200
            (private := tmp_path / "private.json").write_bytes(results_file("org/private"))
            as_writer = {"headers": {"Authorization": f"Bearer {TOKEN}"}, "json": {"data": [{"path": str(private)}]}}
            event = plain.post("call/upload", **as_writer).json()["event_id"]
            assert "event: error" in plain.get(f"call/upload/{event}").text and len(service.rows()) == 1
            as_file = {"path": f"{url}healthz", "meta": {"_type": "gradio.FileData"}}
            for body in ({"data": [as_file, 1, 0]}, {"data": ["org/by-client"], "fn_index": 3}):
                assert plain.post("call/audit", json=body).status_code == 401
