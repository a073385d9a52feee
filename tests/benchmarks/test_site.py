from benchmarks import site


def test_readers_meet_no_error_while_a_job_runs_and_publishes():
    with site.served(200, job_seconds=0.2) as (served, settings):
        found = site.read(served, settings, readers=5, seconds=0)
    assert found.errors == 0 and found.answers >= 5 and found.rows_published >= 1
