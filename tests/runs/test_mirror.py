from contextlib import closing
from pathlib import Path

from ttk_mcp.runs.cluster.luggage import Code
from ttk_mcp.runs.cluster.mirror import Mirror


def test_runs_share_a_root_only_while_their_code_is_the_same(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    old, new = Code({"/u/a.py": b"1", "/u/gone/b.py": b""}, {}, "/u"), Code({"/u/a.py": b"2"}, {}, "/u")
    with closing(Mirror(old)) as first, closing(Mirror(old)) as same, closing(Mirror(new)) as other:
        assert first.root == same.root != other.root
        assert Path(first.place("/u/a.py")).read_bytes() == b"1"
    with closing(Mirror(new)) as later:  # The same root again, so that the builds of what is unchanged are found.
        assert later.root == first.root
        assert {path.name: path.read_bytes() for path in (later.root / "u").iterdir()} == {"a.py": b"2"}
