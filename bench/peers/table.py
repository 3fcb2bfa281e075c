"""Figures beside their targets and beside Hermes's."""

from bench.stage import show

WIDTH = 46


class Table:
    def __init__(self):
        self.missed = []
        show("", "measured", "target", "to Hermes", width=WIDTH)

    def row(self, title, figures, targets, digits=1):
        """Both are by name. A figure that is indented belongs to the one above it."""
        show(title, width=WIDTH)
        for name, figure in figures.items():
            target, hermes = targets.get(name), figures.get("hermes")
            is_missed = target is not None and figure > target
            has_ratio = hermes and name != "hermes" and not name.startswith(" ")
            show(
                f"  {name}",
                f"{figure:.{digits}f}",
                "" if target is None else f"{target:g}",
                f"{figure / hermes:.2f}" if has_ratio else "",
                "MISSED" if is_missed else "",
                width=WIDTH,
            )
            if is_missed:
                self.missed.append(f"{title}: {name.strip()}")
