"""Turns, duplicates, size limits, the wait, liveness and the GPU budget."""

import pytest

from submissions.queue import lifecycle
from submissions.queue.capacity import Capacity
from submissions.queue.heartbeats import HeartbeatWriter
from submissions.store.records import Progress
from submissions.worker.jobs import Worker
from tests.support.hub.models import fake_model_files
from tests.support.jobs import Scripted, ask, drain, names
from tooluse1.core.errors import InputError

BILLION = 10**9


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr("submissions.queue.heartbeats.executor_capacity", lambda _: Capacity(24, True))


def add_worker(service, machine="m", slots=1, capacity=None):
    (register := HeartbeatWriter(service.settings, service.table, machine)).register(slots, capacity)
    return register


def waits(service):
    return [q.wait_seconds and round(q.wait_seconds) for q in service.requests() if q.position]


def test_submitters_take_turns_in_the_order_that_is_shown(service, hub):
    for name in ("a1", "a2", "a3", "b1", "b2", "c1"):
        ask(service, hub, name, submitter=name[0])
    assert names(queued.request for queued in service.requests()) == "a1 b1 c1 a2 b2 a3"
    assert [queued.position for queued in service.requests()] == [1, 2, 3, 4, 5, 6]
    assert names(drain(service)) == "a1 b1 c1 a2 b2 a3"


def test_a_stream_of_newcomers_starves_nobody(service, hub):
    def newcomer(*_):
        if len(scripted.ran) < 5:
            ask(service, hub, f"n{len(scripted.ran)}", submitter=f"n{len(scripted.ran)}")

    ask(service, hub, "a1"), ask(service, hub, "a2")
    scripted = Scripted(newcomer)
    assert names(drain(service, scripted)) == "a1 n1 a2 n2 n3 n4"


def test_auto_and_the_dtype_that_it_came_to_are_one_request(service, open_service, hub, monkeypatch):
    first = ask(service, hub, "m")
    drain(service)
    assert ask(service, hub, "m", dtype="float32").id == first.id
    assert ask(service, hub, "m", dtype="bfloat16").id != first.id
    monkeypatch.setattr("submissions.queue.heartbeats.executor_capacity", lambda _: Capacity(16, False))
    assert ask(service, hub, "n", dtype="float32").id == ask(service, hub, "n").id


@pytest.mark.parametrize(
    ("has_gpu", "dtype", "fits"),
    [(False, "auto", False), (False, "bfloat16", True), (True, "auto", True), (True, "float32", False)],
)
def test_size_is_judged_in_the_dtype_that_the_worker_will_use(service, hub, monkeypatch, has_gpu, dtype, fits):
    monkeypatch.setattr("submissions.queue.heartbeats.executor_capacity", lambda _: Capacity(16, has_gpu))
    if fits:
        assert ask(service, hub, "m", parameters=7 * BILLION, dtype=dtype).state == "pending"
    else:
        with pytest.raises(InputError, match=r"26\.1 GB of memory in float32, and the worker has 16 GB"):
            ask(service, hub, "m", parameters=7 * BILLION, dtype=dtype)


def test_a_server_without_a_worker_judges_by_the_workers_memory(service, open_service, hub):
    assert ask(service, hub, "32b", parameters=32 * BILLION).state == "pending"
    with pytest.raises(InputError, match="has 80 GB"):
        ask(service, hub, "70b", parameters=70 * BILLION)
    add_worker(service, "small", capacity=Capacity(16, True))
    large = add_worker(service, "large", capacity=Capacity(140, True))
    assert ask(service, hub, "70b", parameters=70 * BILLION).state == "pending"
    large.deregister()
    with pytest.raises(InputError, match="has 16 GB"):
        ask(service, hub, "14b", parameters=14 * BILLION)
    assert ask(open_service(executor="hf-jobs", jobs_flavor="a100-large"), hub, "14b").state == "pending"


def test_a_small_worker_leaves_a_large_model_to_another_or_says_why_it_ends(service, open_service, hub):
    ask(service, hub, "large", parameters=30 * BILLION), ask(service, hub, "small", parameters=BILLION)
    other, small = add_worker(service, capacity=Capacity(80, True)), open_service(worker_memory_gb=8)
    assert names(drain(small)) == "small"
    other.deregister()
    [failed] = drain(small, scripted := Scripted())
    assert (failed.state, failed.failure.code, scripted.ran) == ("failed", "model_too_large", [])
    assert "16-bit" in failed.failure.next_step


def test_an_encoder_decoder_is_refused(service, hub):
    hub.add("org/t5", fake_model_files() | {"config.json": b'{"is_encoder_decoder": true}'})
    with pytest.raises(InputError, match="encoder-decoder"):
        service.request("org/t5")


def test_a_gated_model_is_taken_once_the_operators_token_may_read_it(service, hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    monkeypatch.setenv("HF_TOKEN", hub.add_user("operator"))
    hub.add("org/gated", fake_model_files(), gated="manual")
    with pytest.raises(InputError, match="is gated"):
        ask(service, hub, "gated")
    hub.repos["org/gated"].readers.add("operator")
    assert ask(service, hub, "gated").state == "pending"


def test_the_wait_follows_from_jobs_of_a_like_size_and_from_the_slots(clock, service, hub):
    ask(service, hub, "s0", parameters=BILLION), ask(service, hub, "l0", parameters=8 * BILLION)
    assert waits(service) == [None, None]
    register = add_worker(service)
    assert waits(service) == [0, None]
    drain(service, Scripted(lambda request, *_: clock.advance(request.parameters / BILLION * 100)))
    for name, billions in (("l1", 7), ("s1", 1), ("s2", 1), ("s3", 1)):
        ask(service, hub, name, submitter="(local)", parameters=billions * BILLION)
    register.register(1, None)
    assert waits(service) == [0, 800, 900, 1000]
    register.register(2, None)
    assert waits(service) == [0, 0, 100, 200]


def test_the_first_job_of_all_is_timed_by_its_own_progress(clock, service, hub):
    def act(_, __, report):
        clock.advance(100)
        report(Progress(stage="evaluating", done=141, total=564))
        seen.append(waits(service))

    seen = []
    ask(service, hub, "a"), ask(service, hub, "b")
    drain(service, Scripted(act))
    assert seen[0] == [300]


def test_an_idle_worker_on_the_hub_spends_no_commits_and_is_dead_once_it_ignores_work(clock, open_service, hub):
    service = open_service(store="hf://datasets/org/board")
    assert "No worker is alive" in service.queue_status().notice
    register, repo = add_worker(service), hub.repo("org/board")
    commits = len(repo.log)
    for _ in range(50):
        clock.advance(360)
        register.register(1, None)
    assert (len(repo.log), service.health().workers_alive) == (commits, 1)
    ask(service, hub, "m")
    clock.advance(60)
    assert service.queue_status().notice == "1 worker is alive."
    clock.advance(120)
    assert (service.health().workers_alive, waits(service)) == (0, [None])


def test_a_busy_worker_is_alive_until_it_misses_a_renewal(clock, service, hub):
    lifecycle.claim(service.table, service.settings, ask(service, hub, "m").id, "elsewhere")
    clock.advance(700)
    assert service.queue_status().workers_alive == 1
    clock.advance(300)
    assert service.queue_status().workers_alive == 0


def test_the_gpu_budget_holds_jobs_until_midnight(clock, gpu, open_service, hub):
    service, hourly = open_service(gpu_hours_per_day=1.5), Scripted(lambda *_: clock.advance(3600))
    for name in "abc":
        ask(service, hub, name)
    assert names(drain(service, hourly)) == "a b"
    add_worker(service, capacity=Capacity(24, True))
    status = service.queue_status()
    assert (round(status.gpu_hours_used, 2), waits(service)) == (2, [21 * 3600])
    assert "1.5 GPU hours are spent" in status.notice
    clock.advance(21 * 3600)
    assert names(drain(service, hourly)) == "c"
    assert round(service.health().gpu_hours_used, 2) == 1


def test_a_processor_spends_no_gpu_hours(clock, open_service, hub):
    service = open_service(gpu_hours_per_day=0)
    ask(service, hub, "m")
    assert names(drain(service, Scripted(lambda *_: clock.advance(60)))) == "m"
    assert service.queue_status().gpu_hours_used == 0


def test_a_dead_worker_is_not_charged_for_the_hours_until_it_was_noticed(clock, gpu, service, hub):
    lifecycle.claim(service.table, service.settings, ask(service, hub, "m").id, "elsewhere", gpu=True)
    clock.advance(10 * 3600)
    assert Worker(service.settings, service.table, Scripted()).run_next().restarts == 1
    assert round(service.queue_status().gpu_hours_used * 3600) == 600
