"""What `Database.evaluate` and `Database.reproduce` return."""

import os
from dataclasses import dataclass
from pathlib import Path

from training.evaluation.findings import Results


@dataclass(frozen=True, repr=False)
class Evaluation(Results):
    """`tables` holds a DataFrame for each question, and `about` the dataset's digest, the methods and any notes."""

    def __repr__(self) -> str:
        return f"<mobius.Evaluation of {', '.join(self.about['methods'])}. Tables: {', '.join(self.tables)}>"

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the report as HTML, JSON, CSV, LaTeX, SVG and PDF files, all or none. Returns the page's path."""
        from mobius.api.report_folder import check_folder, write_report  # matplotlib is slow to import
        from training.reports import evaluation_report, experiments_report

        check_folder(Path(folder))
        layout = experiments_report if "learners" in self.tables else evaluation_report
        return write_report(layout.report(self), Path(folder))
