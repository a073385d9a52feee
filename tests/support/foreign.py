"""Result folders as other harnesses write them."""

import json


def write_rows(path, results):
    """`results` by case id, each a result or a whole row."""
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = (one if isinstance(one, dict) else {"result": one} for one in results.values())
    path.write_text("".join(json.dumps({"id": c} | row) + "\n" for c, row in zip(results, rows, strict=True)), "utf-8")
    return path


def bfcl_folder(folder, results):
    by_category = {}
    for case, result in results.items():
        by_category.setdefault(case.rpartition("_")[0], {})[case] = result
    for category, own in by_category.items():
        group = next((name for name in ("live", "multi_turn") if category.startswith(name)), "non_live")
        write_rows(folder / group / f"BFCL_v4_{category}_result.json", own)
    return folder
