import pytest
from samples import MODEL, ONE_UNIT, SIGMOID, SOFTMAX, TRAIN

import headlint


def test_check_returns_plain_data_and_prints_nothing(project, capfd):
    steps = []
    project.write({"a.py": SIGMOID, "b.py": ONE_UNIT})
    options = headlint.Options(ignore=["HL102"])
    result = headlint.check([project.path], options, progress=lambda *step: steps.append(step))
    [finding] = result.findings
    assert (finding.code, finding.location.path, finding.location.line) == ("HL101", str(project.path / "a.py"), 3)
    assert [site.codes for site in result.sites] == [("HL101",), ()]
    assert (result.failed, len(result.files), result.crashes) == (True, 2, ())
    assert steps == [(1, 2), (2, 2)]
    assert capfd.readouterr() == ("", "")


def test_contents_stand_in_for_imported_files_too(project, monkeypatch):
    monkeypatch.chdir(project.write({"train.py": TRAIN}).path)
    assert headlint.check("train.py").findings == ()
    assert [finding.code for finding in headlint.check("train.py", contents={"model.py": MODEL}).findings] == ["HL101"]


def test_fix_can_preview(project):
    outcome = headlint.fix(project.write({"a.py": SIGMOID}).path, write=False)
    assert [change.content.decode() for change in outcome.changes] == [SOFTMAX]
    assert (outcome.fixed, outcome.after.findings, project.read("a.py")) == (1, (), SIGMOID)


def test_bad_input_raises(project):
    with pytest.raises(headlint.UsageError, match="does not exist"):
        headlint.check(project.path / "absent.py")
    with pytest.raises(headlint.UsageError, match="did you mean `HL101`"):
        headlint.check(project.path, headlint.Options(select=["HL1011"]))
