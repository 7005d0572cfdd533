"""The compile cache, through a small kernel in fresh processes."""

SCRIPT = """
import logging
from pursuit_env.compiling import kernel
logging.basicConfig(level=logging.INFO)

@kernel
def answer(x):
    return x + {}

print("answer", answer(1))
"""


def test_the_cache_survives_races_damage_edits_and_having_no_folder(python, tmp_path):
    def run(count=1, folder="cache"):
        processes = [python("script.py", NUMBA_CACHE_DIR=folder) for _ in range(count)]
        return {
            (out.split()[-1], "compiling" in out)
            for out, _ in (process.communicate() for process in processes)
        }

    (tmp_path / "script.py").write_text(SCRIPT.format(1))
    assert {answer for answer, _ in run(3)} == {"2"}
    assert run() == {("2", False)}
    (entry,) = (tmp_path / "cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:-40] + bytes(40))
    assert run() == {("2", True)}
    (tmp_path / "script.py").write_text(SCRIPT.format(5))
    assert run() == {("6", True)}
    assert run(folder="script.py/not-a-folder") == {("6", True)}
