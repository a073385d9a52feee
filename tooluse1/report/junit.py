"""JUnit XML, which CI services show as test results."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tooluse1.report.formatting import printable
from tooluse1.report.saving import save_page
from tooluse1.results.gate import GateCheck, unfinished
from tooluse1.results.grading import Graded, describe

_MAX_OUTPUT = 4000


def write_junit(path: Path, gates: Mapping[str, Iterable[GateCheck]], graded: Graded | None = None) -> None:
    """A test for each evaluation of `graded`, and one for each check of each named gate."""
    root = Element("testsuites", name="tooluse1")
    if graded:
        suite = SubElement(root, "testsuite", name=printable(f"{graded.results.model.id} on {graded.suite.name}"))
        for unit, verdict in graded.verdicts.items():
            case = _case(suite, graded.suite.name, describe(unit, graded.suite))
            if not verdict.passed:
                outputs = "\n\n".join(output or "" for output in graded.records[unit].outputs)
                failure = SubElement(case, "failure", type=verdict.reason, message=printable(verdict.explanation))
                failure.text = printable(outputs[:_MAX_OUTPUT])
        for unit in unfinished(graded):
            case = _case(suite, graded.suite.name, describe(unit, graded.suite))
            SubElement(case, "error", type="unfinished", message="The run has no answer for this case.")
    for name, checks in gates.items():
        suite = SubElement(root, "testsuite", name=printable(name))
        for check in checks:
            case = _case(suite, name, check.name)
            if not check.passed:
                SubElement(case, "failure", type="gate", message=printable(check.message))
            SubElement(case, "system-out").text = printable(check.message)
    for element in (root, *root):
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(count, str(len(element.findall(f".//{tag}"))))
    indent(root)
    save_page(path, tostring(root, encoding="utf-8", xml_declaration=True), "--junit", ".xml")


def _case(suite: Element, group: str, name: str) -> Element:
    return SubElement(suite, "testcase", classname=printable(group), name=printable(name))
