"""The Upload form promises only what publishing will do."""

from leaderboard.pages import upload_notices
from submissions.service import Service
from tests.leaderboard.entries import change
from tests.support.evidence import words
from tests.support.results import results_bytes
from tests.support.stores import settings_in


def preview(service, *files, submitter="ann"):
    return [
        words(notice) for notice in upload_notices.previewed(service, [service.preview(f, submitter) for f in files])
    ]


def publish(service, *files, submitter="ann"):
    accepted = [service.submit(data, submitter) for data in files]
    return [words(upload_notices.published(service, one, submitter)) for one in accepted]


def test_an_upload_says_who_will_hold_the_place(service):
    first, second, third = (results_bytes("org/a", wrong=share) for share in (0.25, 0.5, 0.75))
    assert "will enter the standard division" in preview(service, first)[0]
    assert all("only the one that is stored last" in notice for notice in preview(service, first, second))
    earlier, later = publish(service, first, second)
    assert "not ranked, because your other file (50.0%)" in earlier and "It is number 1" in later
    assert "take the place of your other file (50.0%)" in preview(service, third)[0]
    assert "take the place" not in preview(service, third, submitter="bob")[0]
    assert publish(service, second)[0].startswith("Published")
    assert "already holds" in publish(service, second, submitter="bob")[0]
    change(service, service.submit(first).row, trust="evaluated")
    assert "without a rank, because the evaluated row (75.0%)" in preview(service, third)[0]


def test_an_upload_beyond_the_quota_is_promised_nothing(tmp_path):
    service = Service.open(settings_in(tmp_path, uploads_per_day=2))
    held, within, beyond = (results_bytes(f"org/{name}") for name in "abc")
    service.submit(held, "ann")
    notices = preview(service, held, within, beyond)
    assert "already holds" in notices[0] and "will enter" in notices[1] and "limit of 2 uploads" in notices[2]
    service.close()
