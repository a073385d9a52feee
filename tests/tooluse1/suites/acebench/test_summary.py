import json

from tests.tooluse1.suites.acebench import scripted
from tooluse1.cli.summary import print_summary
from tooluse1.results.grading import grade_results
from tooluse1.results.reading import read_results


def test_the_printed_report_has_process_accuracy_for_each_category(english, reference, capsys):
    gold, category = scripted.records(reference, "en"), "normal_multi_turn_user_adjust"
    _, second, *_ = steps = english.select([category], limit=1)
    records = {case: gold[case] for case in steps} | {second: {"case": second, "outputs": ["No."]}}
    print_summary(grade_results(read_results(json.dumps(scripted.results(english, records)).encode()).results))
    lines = capsys.readouterr().out.splitlines()
    header, row = (next(line for line in lines if word in line) for word in ("Breakdown", category))
    end = header.index("Process") + len("Process")
    assert row[:end].split()[-1] == f"{1 - 1 / len(steps):.1%}"
